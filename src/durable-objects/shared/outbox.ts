import { type Backlog, retryDelay } from "../../domain/backlog.ts";
import { SECOND } from "../../domain/time.ts";
import { logFailure } from "../../platform/log.ts";
import { usage } from "../../platform/usage.ts";
import { dispatch, type Handlers, type Typed } from "./dispatch.ts";
import { OutboxRows } from "./outbox-rows.ts";
import { DEFERRAL, type Failing, Relay, type RelayOptions } from "./relay.ts";
import type { Sql } from "./sql.ts";

const WATCH_INTERVAL = 30 * SECOND;
/** New events wait until this long after the last alarm, so a viral post hears from a shard at most twice a second. */
const REST = SECOND / 2;

interface Options<Event> extends RelayOptions<Event> {
  /** How long the alarm waits, so that other events can share the first one's calls. */
  gatherMs: number;
  /** Tells cron and the status about this object. Objects cannot be listed, so one whose work lingers must speak up. */
  watch?: () => Promise<void>;
}

/**
 * What an object still has to tell others. An event is stored in the transaction that caused it, and the alarm delivers
 * it at least once.
 */
export class Outbox<Event extends Typed> {
  readonly #sql: Sql;
  readonly #storage: DurableObjectStorage;
  readonly #options: Options<Event>;
  readonly #rows: OutboxRows<Event>;
  /** After a restart, the next attempts fill it again. */
  readonly #failing: Failing = new Map();
  /** What `addOnce` has stored since the last alarm began. */
  readonly #added = new Set<string>();
  #relay: Relay<Event> | undefined;
  #alarmAt = Infinity;
  #restsUntil = 0;
  #watchedAt = -Infinity;

  constructor(sql: Sql, storage: DurableObjectStorage, options: Options<Event>) {
    this.#sql = sql;
    this.#storage = storage;
    this.#options = options;
    this.#rows = new OutboxRows(sql);
    sql.onRollback(() => {
      this.#alarmAt = Infinity;
      this.#added.clear();
    });
    void this.resume();
  }

  /** How many events are waiting. */
  get size(): number {
    return this.#rows.totals.size;
  }

  /** When the oldest of them was due. */
  get oldestPendingAt(): number | null {
    return this.#rows.totals.since;
  }

  /** How many events wait for a receiver that has failed. */
  waitingFor(receiver: string): number {
    return this.#failing.get(receiver)?.tasks ?? 0;
  }

  /** Events that are scheduled for later are not counted. */
  async backlog(): Promise<Backlog> {
    await this.resume();
    const failing = [...this.#failing].map(([subject, { tasks }]) => ({ subject, tasks }));
    return {
      pending: this.#rows.countDueBy(Date.now() + DEFERRAL),
      lagMs: Math.max(0, Date.now() - (this.oldestPendingAt ?? Infinity)),
      failing: failing.sort((a, b) => b.tasks - a.tasks).slice(0, 10),
    };
  }

  /** Call inside a transaction. With `due`, the events wait until then. */
  add(events: Event[], due?: number): void {
    if (events.length === 0) return;
    const now = Date.now();
    this.#rows.insert({ events, since: due ?? now }, due ?? now);
    this.#wakeBy(due ?? this.#afterGathering(now));
    if (due !== undefined) this.#watch();
  }

  /** For events that only say what to send: one that is already waiting is not stored again. */
  addOnce(events: Event[]): void {
    this.add(events.filter((event) => this.#added.size < this.#added.add(JSON.stringify(event)).size));
  }

  /** Sets the alarm if work is waiting and none is set. The platform drops an alarm after six failed starts. */
  async resume(): Promise<void> {
    if (this.#sql.version <= 0 || this.#rows.nextDue === Infinity || (await this.#storage.getAlarm()) !== null) return;
    if (this.#relay) return;
    this.#alarmAt = Infinity;
    this.#wakeBy(this.#rows.nextDue);
  }

  /** Delivers events ahead of the alarm, which sends them again. A change then shows before it is acknowledged. */
  async deliverEarly(handlers: Handlers<Event>, events: Event[], defers = this.#options.defers): Promise<void> {
    if ((await dispatch(handlers, [{ events, since: 0 }], { defers })).failed.size > 0) this.#watch();
  }

  /** The alarm's handler. It never throws, since the platform gives up on an alarm that does. */
  async run(handlers: Handlers<Event>): Promise<void> {
    if (this.#relay || this.#sql.version <= 0) return;
    usage.alarms++;
    this.#added.clear();
    this.#relay = new Relay(this.#sql, this.#rows, this.#failing, handlers, this.#options);
    let notBefore = 0;
    await this.#relay.run().catch((error: unknown) => {
      logFailure("relay_failed", error);
      notBefore = Date.now() + retryDelay(Infinity);
    });
    this.#relay = undefined;
    this.#restsUntil = Date.now() + REST;
    this.#rows.rewind();
    if (this.#failing.size > 0) this.#watch();
    const next = this.#rows.nextDue + (this.#failing.size > 0 ? 0 : this.#options.gatherMs);
    this.#alarmAt = Infinity;
    if (next < Infinity) this.#setAlarm(Math.max(next, notBefore));
  }

  #afterGathering(time: number): number {
    return Math.max(time + this.#options.gatherMs, this.#restsUntil);
  }

  /** Each `setAlarm` is billed as a row, so it is called only to bring the alarm forward. */
  #wakeBy(time: number): void {
    if (this.#relay) this.#relay.notify();
    // After a restart, the alarm that this replaces may have been for older rows.
    else if (time < this.#alarmAt) this.#setAlarm(Math.min(time, this.#afterGathering(this.#rows.nextDue)));
  }

  #setAlarm(time: number): void {
    this.#alarmAt = time;
    usage.rowsWritten++;
    void this.#storage.setAlarm(time);
  }

  #watch(): void {
    if (Date.now() - this.#watchedAt < WATCH_INTERVAL) return;
    this.#watchedAt = Date.now();
    this.#options.watch?.().catch(() => (this.#watchedAt = -Infinity));
  }
}
