import { SECOND } from "../../../domain/time.ts";
import type { ShardStore } from "../store.ts";
import type { ShardEvent } from "../events.ts";

/** How long a call waits for others, in milliseconds. */
const WINDOW = 15;
/** A call with this many votes already spreads the cost of its outbox entry. */
const ENOUGH = 8;
const REST = 3 * SECOND;

type Work = (events: ShardEvent[], now: number) => void;

/**
 * Lets small calls from different isolates share one transaction and one outbox entry, which would otherwise be half of
 * the rows that a vote writes. If a call waits and no other joins it, calls stop waiting for a few seconds.
 */
export class GroupCommit {
  readonly #store: ShardStore;
  #open: { work: Work[]; committed: Promise<void> } | null = null;
  #lastCallAt = 0;
  #restUntil = 0;

  constructor(store: ShardStore) {
    this.#store = store;
  }

  async write<Result>(size: number, work: (events: ShardEvent[], now: number) => Result): Promise<Result> {
    const calledAt = Date.now();
    const isBusy = calledAt - this.#lastCallAt < WINDOW;
    this.#lastCallAt = calledAt;
    if (!this.#open && (size >= ENOUGH || !isBusy || calledAt < this.#restUntil)) return this.#store.write(work);
    const group = (this.#open ??= { work: [], committed: this.#commitSoon() });
    let result: Result | undefined;
    group.work.push((events, now) => (result = work(events, now)));
    await group.committed;
    return result as Result;
  }

  async #commitSoon(): Promise<void> {
    await scheduler.wait(WINDOW);
    const group = this.#open?.work ?? [];
    this.#open = null;
    if (group.length === 1) this.#restUntil = Date.now() + REST;
    this.#store.write((events, now) => group.forEach((work) => work(events, now)));
  }
}
