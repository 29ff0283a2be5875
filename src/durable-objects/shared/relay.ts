import { retryDelay } from "../../domain/backlog.ts";
import { SECOND } from "../../domain/time.ts";
import { type Batch, dispatch, type Handlers, type Typed } from "./dispatch.ts";
import { type Lane, Lanes } from "./lanes.ts";
import type { OutboxRows, Row } from "./outbox-rows.ts";
import type { Sql } from "./sql.ts";

/** Bounds the memory that taken rows use. Past it, no lane is held. */
const MAX_TAKEN_LENGTH = 5_000_000;
/** Keeps one alarm inside the limit on subrequests. */
const CALLS_PER_ALARM = 50_000;
const LONGEST_ALARM = 600 * SECOND;
const COMMIT_INTERVAL = SECOND;
/** While lanes wait, new rows are taken at least this often. */
const TICK = 100;
/** Deferred events are due on multiples of this, so that many share their calls. */
export const DEFERRAL = 5 * SECOND;

export interface RelayOptions<Event> {
  /** With lanes, the relay streams: it takes new rows for as long as they come. Without, it delivers what is due. */
  laneOf?: (event: Event) => string;
  /** Whether an event that follows from another can wait a few seconds. */
  defers?: (event: Event) => boolean;
  /** Whether an event may stay in storage once it is delivered. Users' text and networks may not. */
  mayLinger?: (event: Event) => boolean;
}

/** By receiver. */
export type Failing = Map<string, { failures: number; retryAt: number; tasks: number }>;

/**
 * One alarm's delivery of an outbox. A row is finished only when its events, and all that followed from them, have been
 * delivered or stored again, so a crash repeats work and loses none. A receiver that fails is left alone until its
 * retry is due, and holds up no other.
 */
export class Relay<Event extends Typed> {
  readonly #sql: Sql;
  readonly #rows: OutboxRows<Event>;
  readonly #failing: Failing;
  readonly #handlers: Handlers<Event>;
  readonly #options: RelayOptions<Event>;
  readonly #lanes = new Lanes<Event>();
  /** Rows that are not finished, oldest first, and how many came before them. */
  readonly #taken: Row<Event>[] = [];
  #finished = 0;
  #retries: { batch: Batch<Event>; due: number; attempts: number }[] = [];
  #deferred: Event[] = [];
  #calls = 0;
  #sleep: { resolve: () => void; hasTimer: boolean } | undefined;
  /** The clock may not move without I/O, so it is known to have passed the last timer. */
  #sleptUntil = 0;

  constructor(
    sql: Sql,
    rows: OutboxRows<Event>,
    failing: Failing,
    handlers: Handlers<Event>,
    options: RelayOptions<Event>,
  ) {
    this.#sql = sql;
    this.#rows = rows;
    this.#failing = failing;
    this.#handlers = handlers;
    this.#options = options;
  }

  async run(): Promise<void> {
    const startedAt = Date.now();
    let committedAt = startedAt;
    let isFull = this.#take(false);
    while (!this.#lanes.isIdle) {
      const isLast = this.#calls > CALLS_PER_ALARM || Date.now() - startedAt > LONGEST_ALARM;
      for (const lane of this.#lanes.start(isFull || isLast ? Infinity : this.#now)) void this.#deliver(lane);
      await this.#sleepUntil(isFull || isLast ? Infinity : this.#lanes.nextDue);
      if (this.#lanes.isIdle || Date.now() - committedAt >= COMMIT_INTERVAL) {
        this.#commit();
        committedAt = Date.now();
      }
      if (this.#options.laneOf && !isLast) isFull = this.#take(true);
    }
  }

  /** Says that a row has been added. */
  notify(): void {
    if (this.#options.laneOf && !this.#sleep?.hasTimer) this.#sleep?.resolve();
  }

  get #now(): number {
    return Math.max(Date.now(), this.#sleptUntil);
  }

  /** Returns whether it left rows behind. The alarm has done the waiting for the first rows, so only later ones are held. */
  #take(holds: boolean): boolean {
    const room = this.#taken.reduce((left, { length }) => left - length, MAX_TAKEN_LENGTH);
    const rows = this.#rows.take(Date.now(), room);
    for (const row of rows) {
      const firstRow = this.#finished + this.#taken.push(row) - 1;
      this.#route(row, { firstRow, isFollowUp: false }, holds);
    }
    return rows.reduce((left, { length }) => left - length, room) <= 0;
  }

  #route({ events, since }: Batch<Event>, from: Pick<Lane<Event>, "firstRow" | "isFollowUp">, holds: boolean): void {
    const load = holds ? this.#load() : 0;
    for (const [name, inLane] of Map.groupBy(events, this.#options.laneOf ?? (() => "")))
      this.#lanes.add(name, { events: inLane, since }, from, load, this.#now);
  }

  /** About how many events are waiting. Past a few dozen the number makes no difference. */
  #load(): number {
    return this.#taken.slice(-50).reduce((sum, { events }) => sum + events.length, 0);
  }

  async #deliver(lane: Lane<Event>): Promise<void> {
    const { laneOf, defers } = this.#options;
    const startedAt = Date.now();
    const isResting = (receiver: string): boolean => (this.#failing.get(receiver)?.retryAt ?? 0) > startedAt;
    const { delivered, failed, deferred } = await dispatch(this.#handlers, lane.batches, {
      defers: (event) => Boolean(defers?.(event) || (laneOf && laneOf(event) !== lane.name)),
      skips: isResting,
    });
    this.#calls += delivered.length + failed.size;
    for (const receiver of delivered) this.#failing.delete(receiver);
    for (const [receiver, batch] of failed) {
      const before = this.#failing.get(receiver);
      const failures = (before?.failures ?? 0) + 1;
      const state =
        before && isResting(receiver) ? before : { failures, retryAt: Date.now() + retryDelay(failures), tasks: 0 };
      state.tasks += batch.events.length;
      this.#failing.set(receiver, state);
      this.#retries.push({ batch, due: state.retryAt, attempts: state.failures });
    }
    const { later = [], next = [] } = Object.groupBy(deferred, (event) => (defers?.(event) ? "later" : "next"));
    this.#deferred = this.#deferred.concat(later);
    const since = lane.batches.reduce((oldest, batch) => Math.min(oldest, batch.since), Infinity);
    this.#route({ events: next, since }, { firstRow: lane.firstRow, isFollowUp: true }, true);
    this.#lanes.end(lane);
    this.#sleep?.resolve();
  }

  /** Ends sooner when a lane ends. */
  async #sleepUntil(time: number): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    const until = Math.min(time, this.#now + TICK);
    const ring = (): void => {
      this.#sleptUntil = until;
      resolve();
    };
    const timer = time < Infinity ? setTimeout(ring, Math.max(0, until - this.#now)) : null;
    this.#sleep = { resolve, hasTimer: timer !== null };
    await promise;
    if (timer) clearTimeout(timer);
  }

  #commit(): void {
    const done = this.#taken.splice(0, this.#lanes.firstRow - this.#finished);
    this.#finished += done.length;
    // Deferred events can wait in memory for as long as the rows that they came from are stored.
    if (done.length === 0 && this.#retries.length === 0) return;
    const due = Math.ceil(Date.now() / DEFERRAL) * DEFERRAL;
    this.#sql.transaction(() => {
      this.#rows.finish(done, this.#options.mayLinger ?? (() => false));
      this.#rows.insert({ events: this.#deferred.splice(0), since: due }, due);
      for (const retry of this.#retries.splice(0)) this.#rows.insert(retry.batch, retry.due, retry.attempts);
    });
  }
}
