import * as shipped from "../../../src/worker.ts";
import { clock } from "./clock.ts";
import { actors, faultOn } from "./network.ts";

/** When each object, such as `Post:123`, last asked to be woken. */
export const alarms = new Map<string, number>();
/** The objects that have started since they last crashed. */
export const awake = new Set<string>();

/** The shipped class, with each method run as a named actor, and handles for the rig to ring, crash and inspect it. */
function rigged(Shipped, kind: string) {
  class Rigged extends Shipped {
    #armings = 0;

    constructor(ctx, env) {
      super(ctx, env);
      const { storage } = ctx;
      const [name, setAlarm, exec] = [`${kind}:${ctx.id.name}`, storage.setAlarm, storage.sql.exec];
      awake.add(name);
      storage.setAlarm = (time) => {
        this.#armings++;
        // The write may yet be rolled back, so the earlier time is kept. `ring` goes by what is stored.
        alarms.set(name, Math.min(Number(time), alarms.get(name) ?? Infinity));
        return setAlarm.call(storage, time);
      };
      storage.sql.exec = (query, ...bindings) => {
        const writes = /^\s*(INSERT|UPDATE|DELETE)/.test(query);
        if (writes && faultOn(`Disk.${query.slice(0, 40).split(" WHERE")[0]}`))
          throw new Error("database or disk is full");
        return exec.call(storage.sql, query, ...bindings);
      };
    }

    /** As on the platform, an alarm that throws or crashes stays set. Returns when the next one is due. */
    async ring(): Promise<number | null> {
      const { storage } = this.ctx;
      if (((await storage.getAlarm()) ?? Infinity) <= clock.now) {
        const armings = this.#armings;
        await this.alarm();
        if (armings === this.#armings) await storage.deleteAlarm();
      }
      return storage.getAlarm();
    }

    wake(): Promise<void> {
      return this.ctx.storage.setAlarm(clock.now);
    }

    dropAlarm(): Promise<void> {
      return this.ctx.storage.deleteAlarm();
    }

    crash(): void {
      this.ctx.abort("crashed by the test");
    }

    inspect(query: string, bindings: unknown[]) {
      return this.ctx.storage.sql.exec(query, ...bindings).toArray();
    }
  }
  for (const method of Object.getOwnPropertyNames(Shipped.prototype).filter((name) => name !== "constructor")) {
    Rigged.prototype[method] = function (...args) {
      const actor = {
        name: `${kind}:${this.ctx.id.name} ${method}`,
        abort: () => this.crash(),
        commit: () => this.ctx.storage.sync(),
      };
      return actors.run(actor, () => Shipped.prototype[method].apply(this, args));
    };
  }
  return Rigged;
}

export const AccountShard = rigged(shipped.AccountShard, "AccountShard");
export const Post = rigged(shipped.Post, "Post");
export const Ranking = rigged(shipped.Ranking, "Ranking");
