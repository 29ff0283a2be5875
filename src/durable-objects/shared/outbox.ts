import { type Backlog, retryDelay } from "../../domain/backlog.ts";
import { SECOND } from "../../domain/time.ts";
import { logFailure } from "../../platform/log.ts";
import { usage } from "../../platform/usage.ts";
import { type Batch, dispatch, type Handlers, type Typed, type Undelivered } from "./dispatch.ts";
import type { Sql } from "./sql.ts";

/** Keyed by due time, so adding a row and finding what is due need no second index. A row holds many events. */
export const OUTBOX_TABLE = `CREATE TABLE outbox (
  due INTEGER, id INTEGER, size INTEGER NOT NULL, attempts INTEGER NOT NULL, since INTEGER NOT NULL,
  tasks TEXT NOT NULL, PRIMARY KEY (due, id)
) WITHOUT ROWID;`;

/** A row is at most 2 MB, and a character up to three bytes. */
const MAX_ROW_LENGTH = 600_000;
/** Bounds a round's memory, and keeps its calls inside the limit on subrequests. */
const MAX_ROUND_LENGTH = 5_000_000;
/** A round's wait and its own time stay within this, which leaves readers' caches their share of five seconds. */
const ROUND_BUDGET = 3 * SECOND;
const SHORTEST_PERIOD = SECOND / 2;
/** Deferred events are due on multiples of this, so that several rounds' worth share their calls. */
const DEFERRAL = 5 * SECOND;
const WATCH_INTERVAL = 30 * SECOND;

interface Options<Event> {
  /** How long an event waits for others to share its calls. */
  gatherMs: number;
  /** Whether an event that follows from another can wait a few seconds. */
  defers?: (event: Event) => boolean;
  /** Tells cron and the status about this object. Objects cannot be listed, so one whose work lingers must speak up. */
  watch?: () => Promise<void>;
}

type Row<Event> = Batch<Event> & { due: number; id: number };

/**
 * What an object still has to tell others. An event is stored in the transaction that caused it, and the alarm delivers
 * it at least once. Each round deletes its rows only at its end, so a crash repeats work and loses none. A receiver
 * that fails is left alone until its retry is due, and holds up no other.
 */
export class Outbox<Event extends Typed> {
  readonly #sql: Sql;
  readonly #storage: DurableObjectStorage;
  readonly #options: Options<Event>;
  /** By receiver. After a restart, the next attempt fills it again. */
  readonly #failing = new Map<string, { failures: number; retryAt: number; tasks: number }>();
  /** What `addOnce` has stored since the last round began. */
  readonly #added = new Set<string>();
  #totals: { size: number; lastId: number; since: number | null } | undefined;
  #alarmAt = Infinity;
  #isRunning = false;
  #restUntil = 0;
  #watchedAt = -Infinity;

  constructor(sql: Sql, storage: DurableObjectStorage, options: Options<Event>) {
    this.#sql = sql;
    this.#storage = storage;
    this.#options = options;
    sql.onRollback(() => {
      this.#totals = undefined;
      this.#alarmAt = Infinity;
      this.#added.clear();
    });
    void this.resume();
  }

  /** How many events are waiting. */
  get size(): number {
    return this.#count().size;
  }

  /** When the oldest of them was due. */
  get oldestPendingAt(): number | null {
    return this.#count().since;
  }

  /** How many events wait for a receiver that has failed. */
  waitingFor(receiver: string): number {
    return this.#failing.get(receiver)?.tasks ?? 0;
  }

  async backlog(): Promise<Backlog> {
    await this.resume();
    const failing = [...this.#failing].map(([subject, { tasks }]) => ({ subject, tasks }));
    const lagMs = Math.max(0, Date.now() - (this.oldestPendingAt ?? Infinity));
    // Events that are scheduled for later are not behind.
    const query = "SELECT total(size) AS pending FROM outbox WHERE since <= ?";
    const { pending = 0 } =
      (this.size > 0 && this.#sql.first<Pick<Backlog, "pending">>(query, Date.now() + DEFERRAL)) || {};
    return { pending, lagMs, failing: failing.sort((a, b) => b.tasks - a.tasks).slice(0, 10) };
  }

  /** Call inside a transaction. With `due`, the events wait until then. */
  add(events: Event[], due?: number): void {
    if (events.length === 0) return;
    const now = Date.now();
    this.#insert({ events, since: due ?? now }, due ?? now, 0);
    this.#wakeBy(due ?? now + this.#options.gatherMs);
    if (due !== undefined) this.#watch();
  }

  /** For events that only say what to send: one that is already waiting is not stored again. */
  addOnce(events: Event[]): void {
    this.add(events.filter((event) => this.#added.size < this.#added.add(JSON.stringify(event)).size));
  }

  /** Sets the alarm if work is waiting and none is set. The platform drops an alarm after six failed starts. */
  async resume(): Promise<void> {
    if (this.#sql.version <= 0 || this.#nextDue() === Infinity || (await this.#storage.getAlarm()) !== null) return;
    this.#alarmAt = Infinity;
    this.#wakeBy(this.#nextDue());
  }

  /** Delivers events ahead of the alarm, which sends them again. A change then shows before it is acknowledged. */
  async deliverEarly(handlers: Handlers<Event>, events: Event[], defers = this.#options.defers): Promise<void> {
    if ((await dispatch(handlers, [{ events, since: 0 }], { defers })).failed.size > 0) this.#watch();
  }

  /** The alarm's handler: one round. It never throws, since the platform gives up on an alarm that does. */
  async run(handlers: Handlers<Event>): Promise<void> {
    if (this.#isRunning || this.#sql.version <= 0) return;
    usage.alarms++;
    this.#isRunning = true;
    const startedAt = Date.now();
    try {
      this.#added.clear();
      const rows = this.#takeDue(startedAt);
      const skips = (receiver: string): boolean => (this.#failing.get(receiver)?.retryAt ?? 0) > startedAt;
      const undelivered = await dispatch(handlers, rows, { defers: this.#options.defers, skips });
      this.#sql.transaction(() => this.#finish(rows, undelivered, startedAt));
      // A busy object rests longer, so that each call carries more. One with a backlog does not rest.
      const took = Date.now() - startedAt;
      const period = Math.min(Math.max(10 * took, SHORTEST_PERIOD), ROUND_BUDGET - took);
      this.#restUntil = this.#nextDue() < startedAt ? 0 : startedAt + period;
    } catch (error) {
      logFailure("relay_failed", error);
      this.#restUntil = Date.now() + retryDelay(Infinity);
    }
    this.#isRunning = false;
    this.#alarmAt = Infinity;
    this.#wakeBy(this.#nextDue() + (this.#restUntil === 0 || this.#failing.size > 0 ? 0 : this.#options.gatherMs));
  }

  #takeDue(now: number): Row<Event>[] {
    const rows: Row<Event>[] = [];
    const query = "SELECT due, id, since, tasks FROM outbox WHERE due <= ? ORDER BY due, id";
    let length = 0;
    for (const { tasks, ...row } of this.#sql.each<Omit<Row<Event>, "events"> & { tasks: string }>(query, now)) {
      rows.push({ ...row, events: JSON.parse(tasks) as Event[] });
      if ((length += tasks.length) > MAX_ROUND_LENGTH) break;
    }
    return rows;
  }

  /** Replaces a round's rows with what is left of them. */
  #finish(rows: Row<Event>[], { failed, deferred }: Undelivered<Event>, startedAt: number): void {
    const now = Date.now();
    for (const { due, id } of rows) this.#sql.run("DELETE FROM outbox WHERE due = ? AND id = ?", due, id);
    const due = Math.ceil(now / DEFERRAL) * DEFERRAL;
    this.#insert({ events: deferred, since: due }, due, 0);
    for (const [receiver, { retryAt }] of this.#failing) {
      if (retryAt <= startedAt && !failed.has(receiver)) this.#failing.delete(receiver);
    }
    for (const [receiver, batch] of failed) {
      const before = this.#failing.get(receiver);
      const failures = (before?.failures ?? 0) + 1;
      const wasSkipped = before && before.retryAt > startedAt;
      const state = wasSkipped ? before : { failures, retryAt: now + retryDelay(failures), tasks: 0 };
      state.tasks += batch.events.length;
      this.#failing.set(receiver, state);
      this.#insert(batch, state.retryAt, state.failures);
    }
    this.#totals = undefined;
    if (failed.size > 0) this.#watch();
  }

  #insert({ events, since }: Batch<Event>, due: number, attempts: number): void {
    if (events.length === 0) return;
    const text = JSON.stringify(events);
    if (text.length > MAX_ROW_LENGTH && events.length > 1) {
      this.#insert({ events: events.slice(0, events.length >> 1), since }, due, attempts);
      return this.#insert({ events: events.slice(events.length >> 1), since }, due, attempts);
    }
    const { size, lastId, since: oldest } = this.#count();
    this.#sql.run(
      "INSERT INTO outbox VALUES (?, ?, ?, ?, ?, ?)",
      due,
      lastId + 1,
      events.length,
      attempts,
      since,
      text,
    );
    this.#totals = { size: size + events.length, lastId: lastId + 1, since: Math.min(since, oldest ?? since) };
  }

  #nextDue(): number {
    return this.#sql.first<{ due: number }>("SELECT due FROM outbox ORDER BY due LIMIT 1")?.due ?? Infinity;
  }

  /** Each `setAlarm` is billed as a row, so it is called only to bring the alarm forward. */
  #wakeBy(time: number): void {
    if (this.#isRunning || Math.max(time, this.#restUntil) >= this.#alarmAt) return;
    // After a restart, the alarm that this replaces may have been for older rows.
    this.#alarmAt = Math.max(Math.min(time, this.#nextDue() + this.#options.gatherMs), this.#restUntil);
    usage.rowsWritten++;
    void this.#storage.setAlarm(this.#alarmAt);
  }

  #watch(): void {
    if (Date.now() - this.#watchedAt < WATCH_INTERVAL) return;
    this.#watchedAt = Date.now();
    this.#options.watch?.().catch(() => (this.#watchedAt = -Infinity));
  }

  #count(): { size: number; lastId: number; since: number | null } {
    const query = "SELECT total(size) AS size, coalesce(max(id), 0) AS lastId, min(since) AS since FROM outbox";
    return (
      (this.#totals ??= this.#sql.exists ? this.#sql.first(query) : undefined) ?? { size: 0, lastId: 0, since: null }
    );
  }
}
