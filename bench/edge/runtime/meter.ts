import { AsyncLocalStorage } from "node:async_hooks";
import { NOTHING } from "../counts.ts";
import { pause } from "./clock.ts";

export const used = { ...NOTHING };

/** Cloudflare drops the memory of an object that has been idle this long. */
const HIBERNATION_MS = 10_000;

/** Times one object as Cloudflare bills it: once, however much it has pending. */
export class Activity {
  static readonly current = new AsyncLocalStorage<Activity>();
  static awake = 0;
  #pending = 0;
  #since = -Infinity;

  get hasHibernated(): boolean {
    return this.#pending === 0 && Date.now() - this.#since >= HIBERNATION_MS;
  }

  /** Holds the object awake until the result is called. */
  hold(): () => void {
    this.#change(1);
    return () => this.#change(-1);
  }

  #change(by: number): void {
    const [now, wasAwake] = [Date.now(), this.#pending > 0];
    if (wasAwake) used.awakeMs += now - this.#since;
    this.#since = now;
    this.#pending += by;
    Activity.awake += Number(this.#pending > 0) - Number(wasAwake);
  }
}

/** If an object is the caller, it stays awake until `work` is done. */
export async function holding<Result>(work: () => Result): Promise<Awaited<Result>> {
  const release = Activity.current.getStore()?.hold();
  try {
    return await work();
  } finally {
    release?.();
  }
}

export const network = {
  roundTripMs: 0,
  /** A Worker's waiting is not billed, so it is left out while time is being skipped. */
  delaysWorkers: true,
  /** The longest chain of one-way trips in which each began after the one before had ended. */
  longestChain: 0,
};

async function travel(): Promise<void> {
  const length = network.longestChain + 1;
  const isDelayed = network.roundTripMs > 0 && (network.delaysWorkers || Activity.current.getStore());
  if (isDelayed) await pause(network.roundTripMs / 2);
  network.longestChain = Math.max(network.longestChain, length);
}

/** Counts a call, and sends it there and back over the network. */
export function remote<Reply>(counter: "calls" | "queries", call: () => Reply): Promise<Awaited<Reply>> {
  used[counter]++;
  return holding(async () => {
    await travel();
    try {
      return await call();
    } finally {
      await travel();
    }
  });
}

export type Methods = Record<string, (...args: unknown[]) => unknown>;

/** Replaces each named method of `owner` with `around`, which is given the original call. */
export function intercept(owner: object, names: string[], around: (call: () => unknown) => unknown): void {
  const methods = owner as Methods;
  for (const name of names) {
    const original = methods[name]!;
    methods[name] = function (...args) {
      return around(() => original.apply(this, args));
    };
  }
}

/** Statements are metered at the session beneath them, since `raw` and `first` drop the counts of rows. */
export function meterDatabases(sample: D1Database): void {
  intercept(Object.getPrototypeOf(sample.withSession()) as object, ["_sendOrThrow"], async (call) => {
    const reply = (await remote("queries", call)) as D1Response | D1Response[];
    for (const { meta } of [reply].flat()) {
      used.rowsWritten += meta.rows_written;
      used.rowsRead += meta.rows_read;
    }
    return reply;
  });
}

export function meterStorage(storage: DurableObjectStorage): void {
  intercept(storage.sql, ["exec"], (call) => {
    const cursor = call() as SqlStorageCursor<never>;
    // A cursor's counts grow as the caller reads it.
    queueMicrotask(() => {
      used.rowsWritten += cursor.rowsWritten;
      used.rowsRead += cursor.rowsRead;
    });
    return cursor;
  });
  for (const owner of [storage, storage.kv]) {
    intercept(owner, ["put", "delete"], (call) => {
      used.rowsWritten++;
      return call();
    });
  }
}

/** A pending timer keeps its object from hibernating, and so is billed. */
export function meterTimers(): void {
  const [start, cancel] = [setTimeout, clearTimeout];
  const releases = new Map<unknown, (() => void) | undefined>();
  const end = (timer: unknown): void => {
    releases.get(timer)?.();
    releases.delete(timer);
  };
  Object.assign(globalThis, {
    setTimeout(callback: () => void, delay?: number) {
      const activity = Activity.current.getStore();
      if (!activity) return start(callback, delay);
      const timer = start(() => {
        queueMicrotask(() => end(timer));
        callback();
      }, delay);
      releases.set(timer, activity.hold());
      return timer;
    },
    clearTimeout(timer: number) {
      end(timer);
      cancel(timer);
    },
  });
  intercept(scheduler, ["wait"], holding);
}
