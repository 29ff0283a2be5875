import { MINUTE } from "../../../domain/time.ts";
import type { StoredValue } from "../../shared/stored-value.ts";
import type { Sql } from "../../shared/sql.ts";
import type { Move, MoveLog } from "../state.ts";

const KEPT_FOR = 12 * MINUTE;
/** Bounds memory. A pin that is further back than this has expired, however young it is. */
const MAX_MOVES = 200_000;
/** Fewer than this stay in the post's state, which every batch rewrites anyway. */
const MOVES_PER_ROW = 32;

/** Rows are named by the count at their end, and then the time. Like rulings, they live in the facts table. */
const rowName = (end: number): string => `moves:${`${end}`.padStart(12, "0")}:`;

/**
 * A log of changes to comments' sort keys, so that a reader can page through the order that their first page had.
 *
 * A pin is the log's length at that page. A comment's key at a pin is the one in its first move after the pin, or else
 * its present key. A pin holds no time, so a cached page's cursor is as good as a new one while the post is unchanged.
 */
export class Moves {
  readonly #sql: Sql;
  readonly #state: StoredValue<{ moves?: MoveLog }>;
  /** The newest of the moves that have rows. It is empty until a reader needs it. */
  #cached: Move[] = [];

  constructor(sql: Sql, state: StoredValue<{ moves?: MoveLog }>) {
    this.#sql = sql;
    this.#state = state;
    sql.onRollback(() => (this.#cached = []));
  }

  get #log(): MoveLog {
    return this.#state.value.moves ?? { count: 0, dropped: 0, recent: [] };
  }

  record(move: Move): void {
    const log = (this.#state.value.moves = this.#log);
    log.recent.push(move);
    log.count++;
  }

  /** Writes at most one row, reusing an expired one if it can. The caller saves the state. */
  save(now: number): void {
    const log = this.#log;
    if (log.recent.length < MOVES_PER_ROW) return;
    const row = [rowName(log.count) + now, JSON.stringify(log.recent)];
    const first = "SELECT name FROM facts WHERE name > 'moves:' AND name < 'moves;' ORDER BY name LIMIT 1";
    const oldest = this.#sql.first<{ name: string }>(first)?.name ?? "";
    const [, end = 0, writtenAt = now] = oldest.split(":").map(Number);
    if (now - writtenAt > KEPT_FOR) {
      this.#sql.run("UPDATE facts SET name = ?, value = ? WHERE name = ?", ...row, oldest);
      log.dropped = end;
    } else {
      this.#sql.run("INSERT OR REPLACE INTO facts VALUES (?, ?)", ...row);
    }
    if (this.#cached.length > 0) for (const move of log.recent) this.#cached.push(move);
    if (this.#cached.length > 1.1 * MAX_MOVES) this.#cached = this.#cached.slice(-MAX_MOVES);
    log.recent = [];
  }

  /** The pin to read at: the one asked for, or the present if there is none or it has expired. */
  pin(asked: number | undefined): number {
    const { count, dropped } = this.#log;
    return asked !== undefined && asked >= Math.max(dropped, count - MAX_MOVES) ? Math.min(asked, count) : count;
  }

  /** Oldest first. */
  since(pin: number): Move[] {
    const { count, recent } = this.#log;
    const stored = count - recent.length;
    if (pin >= stored) return recent.slice(pin - stored);
    const cachedFrom = stored - this.#cached.length;
    if (pin < cachedFrom) {
      // The cache may have been trimmed in the middle of a row, so the row that holds its start is read too.
      const query = "SELECT name, value FROM facts WHERE name > ? AND name < 'moves;' ORDER BY name";
      const older: Move[][] = [];
      for (const { name, value } of this.#sql.each<{ name: string; value: string }>(query, rowName(pin + 1))) {
        const [moves, overlap] = [JSON.parse(value) as Move[], Number(name.split(":")[1]) - cachedFrom];
        older.push(overlap > 0 ? moves.slice(0, -overlap) : moves);
        if (overlap >= 0) break;
      }
      this.#cached = older.flat().concat(this.#cached);
    }
    return this.#cached.slice(pin - stored).concat(recent);
  }
}
