import type { Batch } from "./dispatch.ts";
import { StoredValue } from "./stored-value.ts";
import type { Sql } from "./sql.ts";

/** Keyed by due time, so adding a row and finding what is due need no second index. A row holds many events. */
export const OUTBOX_TABLE = `CREATE TABLE outbox (
  due INTEGER, id INTEGER, size INTEGER NOT NULL, attempts INTEGER NOT NULL, since INTEGER NOT NULL,
  tasks TEXT NOT NULL, PRIMARY KEY (due, id)
) WITHOUT ROWID;`;

/** A row is at most 2 MB, and a character up to three bytes. */
const MAX_ROW_LENGTH = 600_000;
const ROWS_PER_READ = 64;

type Key = [due: number, id: number];

export interface Row<Event> extends Batch<Event> {
  key: Key;
  length: number;
}

interface Totals {
  size: number;
  since: number | null;
  lastId: number;
  spare: number;
}

/**
 * An outbox's storage. Rows are taken and finished in the order of their keys, so one stored mark can finish many.
 * Those rows are then spare, and new events overwrite them, which saves the bill for deleting each.
 */
export class OutboxRows<Event> {
  readonly #sql: Sql;
  readonly #finished: StoredValue<Key>;
  #taken: Key | undefined;
  #totals: Totals | undefined;

  constructor(sql: Sql) {
    this.#sql = sql;
    this.#finished = new StoredValue<Key>(sql, "outbox_finished", () => [-1, 0]);
    sql.onRollback(() => (this.#totals = undefined));
  }

  /** Of the rows that are not finished. */
  get totals(): Totals {
    if (!this.#sql.exists) return { size: 0, since: null, lastId: 0, spare: 0 };
    return (this.#totals ??= this.#sql.first(
      `SELECT total(size) FILTER (WHERE waits) AS size, min(since) FILTER (WHERE waits) AS since,
        coalesce(max(id), 0) AS lastId, total(NOT waits) AS spare
      FROM (SELECT size, since, id, (due, id) > (?, ?) AS waits FROM outbox)`,
      ...this.#finished.value,
    ) as Totals);
  }

  /** How many events were due by this time, and are not finished. */
  countDueBy(time: number): number {
    const query = "SELECT total(size) AS size FROM outbox WHERE (due, id) > (?, ?) AND since <= ?";
    return this.totals.size && (this.#sql.first<Totals>(query, ...this.#finished.value, time)?.size ?? 0);
  }

  /** When the first row that has not been taken is due. */
  get nextDue(): number {
    const query = "SELECT due FROM outbox WHERE (due, id) > (?, ?) ORDER BY due, id LIMIT 1";
    return this.#sql.first<{ due: number }>(query, ...this.#cursor)?.due ?? Infinity;
  }

  insert({ events, since }: Batch<Event>, due: number, attempts = 0): void {
    if (events.length === 0) return;
    const text = JSON.stringify(events);
    if (text.length > MAX_ROW_LENGTH && events.length > 1) {
      this.insert({ events: events.slice(0, events.length >> 1), since }, due, attempts);
      return this.insert({ events: events.slice(events.length >> 1), since }, due, attempts);
    }
    const { totals } = this;
    // The key must come after every row that was taken, whatever the clock does.
    totals.lastId = Math.max(totals.lastId, this.#cursor[1]) + 1;
    const row = [Math.max(due, this.#cursor[0]), totals.lastId, events.length, attempts, since, text];
    const overwrite = `UPDATE outbox SET (due, id, size, attempts, since, tasks) = (?, ?, ?, ?, ?, ?)
      WHERE (due, id) = (SELECT due, id FROM outbox ORDER BY due, id LIMIT 1)`;
    this.#sql.run(totals.spare > 0 ? overwrite : "INSERT INTO outbox VALUES (?, ?, ?, ?, ?, ?)", ...row);
    totals.spare = Math.max(0, totals.spare - 1);
    totals.size += events.length;
    totals.since = Math.min(since, totals.since ?? since);
  }

  /** The next rows that are due, until they pass `length` characters. They stay stored until they are finished. */
  take(now: number, length: number): Row<Event>[] {
    const query = "SELECT * FROM outbox WHERE (due, id) > (?, ?) AND due <= ? ORDER BY due, id LIMIT ?";
    const rows: Row<Event>[] = [];
    for (let limit = 2; length > 0; limit = Math.min(2 * limit, ROWS_PER_READ)) {
      const before = rows.length;
      type Stored = Record<"due" | "id" | "since", number> & { tasks: string };
      for (const { due, id, since, tasks } of this.#sql.each<Stored>(query, ...this.#cursor, now, limit)) {
        if (length <= 0) continue;
        this.#taken = [due, id];
        rows.push({ key: this.#taken, since, events: JSON.parse(tasks) as Event[], length: tasks.length });
        length -= tasks.length;
      }
      if (rows.length - before < limit) break;
    }
    return rows;
  }

  /** Finishes the oldest of the rows that were taken. Call inside a transaction. */
  finish(rows: Row<Event>[], mayLinger: (event: Event) => boolean): void {
    const spare = new Set(rows.filter(({ events }) => events.every(mayLinger)));
    // The mark costs a row too.
    if (spare.size < 2) spare.clear();
    else this.#finished.save(rows.at(-1)?.key);
    for (const row of rows)
      if (!spare.has(row)) this.#sql.run("DELETE FROM outbox WHERE (due, id) = (?, ?)", ...row.key);
    this.#totals = undefined;
  }

  /** Rows that were taken and not finished will be taken again. */
  rewind(): void {
    this.#taken = undefined;
  }

  get #cursor(): Key {
    return this.#taken ?? this.#finished.value;
  }
}
