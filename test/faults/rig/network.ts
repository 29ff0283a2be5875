import { AsyncLocalStorage } from "node:async_hooks";
import { clock, moveClockTo, until } from "./clock.ts";

export type Fault =
  /** The call goes through, and is noted in the trace. */
  | "none"
  /** The call never arrives. */
  | "fail"
  | "overload"
  | "hang"
  /** It arrives, and the caller is told that it failed. */
  | "lose-reply"
  /** The caller is told that it failed, and it arrives on the next `release`. */
  | "delay"
  /** It arrives now, and again on the next `release`. */
  | "repeat"
  /** The alarm that makes the call waits until the next `release`, while other requests come in. */
  | "pause-before"
  | "pause-after"
  /** The caller dies. */
  | "crash-before"
  | "crash-after";

/** `hop` is a pattern for text such as `AccountShard:0 alarm > Post:123.receive` or `worker > D1.insert into …`. */
export interface Rule {
  hop: string;
  faults: Fault[];
  chance?: number;
  times?: number;
}

/** The request, or the call to an object, that is running. */
export interface Actor {
  name: string;
  dead?: boolean;
  abort?: () => void;
  commit?: () => Promise<void>;
}

export const actors = new AsyncLocalStorage<Actor>();

export const network = {
  rules: [] as (Rule & { pattern: RegExp })[],
  /** Every fault so far. */
  trace: [] as string[],
  /** The hops of the rules that have yet to strike. */
  unused: new Set<string>(),
  delayed: [] as (() => Promise<unknown>)[],
  pauses: 0,
  releases: 0,
};

/** Longer than a cache waits for a load that died with its caller. */
export const RESTART = 3100;

export function faultOn(target: string): Fault | undefined {
  const actor = actors.getStore();
  if (!actor) return undefined;
  if (actor.dead) return "fail";
  const hop = `${actor.name} > ${target}`;
  const rule = network.rules.find(
    ({ pattern, chance = 1, times = 1 }) => times > 0 && pattern.test(hop) && Math.random() < chance,
  );
  if (!rule) return undefined;
  network.unused.delete(rule.hop);
  if (rule.times) rule.times--;
  const fault = rule.faults[Math.floor(Math.random() * rule.faults.length)];
  network.trace.push(`${fault}: ${hop}`);
  return fault;
}

const broken = (traits = {}) => Object.assign(new Error("Network connection lost."), traits);

function crash(): never {
  const actor = actors.getStore();
  actor.dead = true;
  moveClockTo(clock.now + RESTART);
  actor.abort?.();
  throw broken();
}

function pause(): Promise<void> {
  const { releases } = network;
  network.pauses++;
  return until(() => network.releases > releases);
}

/** Makes one call, with the fault that the rules choose for it. */
export async function hop<Reply>(target: string, send: () => Promise<Reply>): Promise<Reply> {
  const fault = faultOn(target);
  if (fault === "overload") throw broken({ overloaded: true, retryable: true });
  if (fault === "hang") return new Promise(() => {});
  if (fault === "crash-before") crash();
  if (fault === "delay" || fault === "repeat") {
    // The runtime lets no call leave an object before its writes are durable, so neither may the rig.
    await actors.getStore().commit?.();
    network.delayed.push(send);
  }
  if (fault === "fail" || fault === "delay") throw broken({ retryable: Math.random() < 0.3 });
  if (fault === "pause-before") await pause();
  const reply = await send();
  if (fault === "pause-after") await pause();
  if (fault === "crash-after") crash();
  if (fault === "lose-reply") throw broken({ retryable: Math.random() < 0.3 });
  return reply;
}

export function takeAtRandom<Item>(items: Item[]): Item {
  return items.splice(Math.floor(Math.random() * items.length), 1)[0];
}
