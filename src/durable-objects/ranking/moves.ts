import { type FeedSort, type Keys, type Position, type Window, WINDOWS } from "../../domain/ranking.ts";
import { MINUTE, tickOf } from "../../domain/time.ts";
import { chunks } from "../../platform/concurrency.ts";
import { descending } from "../shared/descending.ts";
import type { Sql } from "../shared/sql.ts";

/** How long past orders are kept: the ten minutes that a cursor promises, and a margin. */
export const HISTORY = 12 * MINUTE;
/** A row's id is the tick of its first move times this, plus a serial number. */
const IDS_PER_TICK = 100_000;
/** Small batches are appended to the last row until it holds this many. */
const FULL_ROW = 200;
const MOST_PER_ROW = 2000;
const MOVES_PER_SNAPSHOT = 500;
/** Deeper than the site-wide ranking is read. Below it a reader starts from the present order instead. */
export const SNAPSHOT_DEPTH = 1200;

export interface PastState extends Keys {
  id: number;
  shown: number;
  /** The post was not listed before, and this is where it entered. */
  isNew?: boolean;
  /** Its latest move took it out of the listings. */
  isGone?: boolean;
}

const [ENTERED, LEFT] = [1, 2];

type Move = [id: number, hot: number, top: number, controversial: number, shown: number, kind?: number];
type Batch = [tick: number, moves: Move[]];

function encode({ id, hot, top, controversial, shown, isNew, isGone }: PastState): Move {
  const kind = isNew ? ENTERED : isGone && LEFT;
  return kind ? [id, hot, top, controversial, shown, kind] : [id, hot, top, controversial, shown];
}

/** The sorted lists that make up an ordering: one per age band of the window, or a single one. */
export function listsOf(
  sql: Sql,
  { sort, window }: { sort: FeedSort; window: Window },
  after: Position | null,
  expected: number,
): Generator<Position, void>[] {
  const keyColumn = sort === "new" ? "id" : sort;
  const select = `SELECT id, ${keyColumn} AS key FROM cards INDEXED BY cards_${sort} WHERE live`;
  const list = (condition: string, ...bindings: number[]): Generator<Position, void> =>
    descending(sql, { select: select + condition, bindings, keyColumn, idColumn: "id" }, after, expected);
  if (sort === "hot" || sort === "new") return [list("")];
  return WINDOWS.slice(0, WINDOWS.indexOf(window) + 1).map((_, band) => list(" AND band = ?", band));
}

/**
 * An undo log of where posts stood before they moved, so that a reader can page through the order as it was at one
 * tick. Every few hundred moves the top of each ordering is saved as a snapshot. A reader starts from the first
 * snapshot after its tick, so it undoes few moves however many have followed. Reading writes nothing.
 */
export class Moves {
  readonly #sql: Sql;
  /** The order at this tick has been shown to someone, whose clock may be ahead, and must not change. */
  #shownTick = 0;

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  /** Call inside a transaction, before the cards change. */
  record(before: PastState[], now: number): void {
    if (before.length === 0) return;
    const sql = this.#sql;
    const last = sql.first<{ id: number; last_tick: number; backlog: number; batches: string }>(
      "SELECT * FROM moves ORDER BY id DESC LIMIT 1",
    );
    const expired = tickOf(now - HISTORY);
    const batches = (JSON.parse(last?.batches ?? "[]") as Batch[]).filter(([at]) => at >= expired);
    const tick = Math.max(tickOf(now), this.#shownTick, last?.last_tick ?? 0);
    const known = new Set(batches.flatMap(([at, moves]) => (at === tick ? moves.map(([id]) => id) : [])));
    const added = before.filter(({ id, isNew, isGone }) => isNew || isGone || !known.has(id)).map(encode);
    if (added.length === 0) return;

    let id = Math.max(tick * IDS_PER_TICK, (last?.id ?? 0) + 1);
    // The backlog counts the moves since the last snapshot.
    let backlog = (last?.backlog ?? 0) + added.length;
    if (backlog > MOVES_PER_SNAPSHOT && !sql.first("SELECT 1 FROM snapshots WHERE id >= ?", tick * IDS_PER_TICK)) {
      const columns = (["hot", "top", "controversial"] as const)
        .map((sort) => listsOf(sql, { sort, window: "all" }, null, SNAPSHOT_DEPTH))
        .map((lists) => JSON.stringify(lists.map((list) => list.take(SNAPSHOT_DEPTH).toArray())));
      sql.run("INSERT INTO snapshots VALUES (?, ?, ?, ?)", id, ...columns);
      backlog = added.length;
    } else if (last && batches.reduce((sum, [, moves]) => sum + moves.length, added.length) <= FULL_ROW) {
      const update = "UPDATE moves SET last_tick = ?, backlog = ?, batches = ? WHERE id = ?";
      return sql.run(update, tick, backlog, JSON.stringify([...batches, [tick, added]]), last.id);
    }
    for (const moves of chunks(added, MOST_PER_ROW))
      sql.run("INSERT INTO moves VALUES (?, ?, ?, ?)", id++, tick, backlog, JSON.stringify([[tick, moves]]));
    sql.run("DELETE FROM moves WHERE id < ?", this.#firstRowAt(expired));
    sql.run("DELETE FROM snapshots WHERE id < ?", expired * IDS_PER_TICK);
  }

  /** The first snapshot of a sort after `tick`. */
  snapshotAfter(tick: number, sort: keyof Keys): { id: number; lists: Position[][] } | undefined {
    const query = `SELECT id, ${sort} AS lists FROM snapshots WHERE id >= ? ORDER BY id LIMIT 1`;
    const row = this.#sql.first<{ id: number; lists: string }>(query, (tick + 1) * IDS_PER_TICK);
    return row && { id: row.id, lists: JSON.parse(row.lists) as Position[][] };
  }

  /** Where posts stood at the start of `tick`, if they have moved between then and a snapshot, or the present. */
  since(tick: number, snapshot = Number.MAX_SAFE_INTEGER): Map<number, PastState> {
    this.#shownTick = Math.max(this.#shownTick, tick);
    const query = "SELECT batches FROM moves WHERE id >= ? AND id < ? AND last_tick >= ? ORDER BY id";
    const stood = new Map<number, PastState>();
    for (const row of this.#sql.each<{ batches: string }>(query, this.#firstRowAt(tick), snapshot, tick)) {
      const moves = (JSON.parse(row.batches) as Batch[]).flatMap(([at, batch]) => (at >= tick ? batch : []));
      for (const [id, hot, top, controversial, shown, kind] of moves) {
        const first: PastState = stood.get(id) ?? { id, hot, top, controversial, shown, isNew: kind === ENTERED };
        first.isGone = kind === LEFT;
        stood.set(id, first);
      }
    }
    return stood;
  }

  /** The last row begun before a tick may have had that tick's moves appended. */
  #firstRowAt(tick: number): number {
    const query = "SELECT id FROM moves WHERE id < ? ORDER BY id DESC LIMIT 1";
    return this.#sql.first<{ id: number }>(query, tick * IDS_PER_TICK)?.id ?? 0;
  }
}
