import { type KeyedPost, keysOf, type Position, type ScoredSort } from "../../domain/ranking.ts";
import { MINUTE, tickOf } from "../../domain/time.ts";
import type { Sql } from "../shared/sql.ts";

/** How long past orders are kept: the ten minutes that a cursor promises, and a margin. */
export const HISTORY = 12 * MINUTE;
/** A row's id is the tick at which it was begun times this, plus a serial number. */
const IDS_PER_TICK = 100_000;
/** Small batches are appended to the last row until it holds this many entries. */
const FULL_ROW = 100;
const MOST_PER_ROW = 2000;
const MOVES_PER_SNAPSHOT = 2000;

/** Where a post stood before a move. */
export interface PastState extends KeyedPost {
  shown: number;
  /** The post was not listed before, and this is where it entered. */
  isNew?: boolean;
  /** Its latest move took it out of the listings. */
  isGone?: boolean;
}

/** A post's counts, which are newer than its row's. They arrived at `tick`. */
export type Totals = KeyedPost &
  Record<"tick" | "version" | "ups" | "siteUps" | "downs" | "shown" | "numComments", number> & {
    traffic: string | null;
  };

const [MOVED, ENTERED, LEFT] = [0, 1, 2];

/** Site-wide keys that are left out equal those at home. */
type Move = [
  id: number,
  hot: number,
  top: number,
  controversial: number,
  shown: number,
  kind?: number,
  ...site: number[],
];
/** An id alone says that the post's row is up to date again. */
type Change =
  | number
  | [
      id: number,
      tick: number,
      version: number,
      ups: number,
      siteUps: number,
      downs: number,
      shown: number,
      numComments: number,
      traffic: string | null,
    ];

/** The last row. `checkpoint` is the row that a replay starts from, and `backlog` counts the moves since the last snapshot. */
type Tail = Record<"id" | "tick" | "size" | "checkpoint" | "backlog", number>;

function encodeMove(past: PastState): Move {
  const { id, hot, top, controversial, shown, site_hot, site_top, site_controversial } = past;
  const kind = past.isNew ? ENTERED : past.isGone ? LEFT : MOVED;
  if (site_top === top && site_controversial === controversial) return [id, hot, top, controversial, shown, kind];
  return [id, hot, top, controversial, shown, kind, site_hot, site_top, site_controversial];
}

function decodeMove(move: Move): PastState {
  const [id, hot, top, controversial, shown, kind, site_hot = hot, site_top = top, site_controversial = controversial] =
    move;
  return { id, hot, top, controversial, site_hot, site_top, site_controversial, shown, isNew: kind === ENTERED };
}

function decodeChange(change: Change): Totals | number {
  if (typeof change === "number") return change;
  const [id, tick, version, ups, siteUps, downs, shown, numComments, traffic] = change;
  return {
    id,
    tick,
    version,
    ups,
    siteUps,
    downs,
    shown,
    numComments,
    traffic,
    ...keysOf({ id, ups, siteUps, downs }),
  };
}

const encodeChange = (t: Totals | number): Change =>
  typeof t === "number" ? t : [t.id, t.tick, t.version, t.ups, t.siteUps, t.downs, t.shown, t.numComments, t.traffic];

// A column is a list of JSON values, each after a comma, so that SQLite can append to it.
const listOf = (values: unknown[]): string => (values.length > 0 ? `,${JSON.stringify(values).slice(1, -1)}` : "");
const parseList = <Value>(list: string): Value[] => JSON.parse(`[${list.slice(1)}]`) as Value[];

function applyChange(overlay: Map<number, Totals>, change: Totals | number): void {
  overlay.delete(typeof change === "number" ? change : change.id);
  if (typeof change !== "number") overlay.set(change.id, change);
}

/** Thrown by a read that was given a limit, when it would cost more. */
export class OverBudget extends Error {}

/**
 * What has happened to a ranking's posts lately. A batch of changes writes one row, which serves two purposes.
 *
 * Its `totals` are a redo log. Replayed from the last checkpoint, they give the overlay: the counts that have not yet
 * been folded into `cards` and its indexes. Readers merge the two.
 *
 * Its `moves` are an undo log, so that a reader can page through the order as it was at one tick. The top of each
 * ordering is saved now and then, and a reader starts from the first such snapshot after its tick, so it undoes few
 * moves however many have followed. Reading writes nothing.
 */
export class Journal {
  readonly #sql: Sql;
  #tail: Tail | undefined;
  #overlay: Map<number, Totals> | undefined;
  /** How many entries a replay reads. */
  #replayed = 0;
  /** The order at this tick has been shown to someone, whose clock may be ahead, and must not change. */
  #shownTick = 0;

  constructor(sql: Sql) {
    this.#sql = sql;
    sql.onRollback(() => (this.#tail = this.#overlay = undefined));
  }

  /** By post, the longest unchanged first. */
  get overlay(): ReadonlyMap<number, Totals> {
    return this.#overlay ?? this.#replay();
  }

  /** Call inside a transaction, before the cards change. `snapshot` gives the top of hot, top and controversial. */
  record(moves: PastState[], changes: (Totals | number)[], now: number, snapshot: () => Position[][][]): void {
    const [tail, overlay] = [this.#last, this.#overlay ?? this.#replay()];
    tail.tick = Math.max(tickOf(now), this.#shownTick, tail.tick);
    const isSnapshotDue = (tail.backlog += moves.length) > MOVES_PER_SNAPSHOT;
    if (isSnapshotDue && !this.#sql.first("SELECT 1 FROM snapshots WHERE id >= ?", tail.tick * IDS_PER_TICK)) {
      const columns = snapshot().map((lists) => JSON.stringify(lists));
      this.#sql.run("INSERT INTO snapshots VALUES (?, ?, ?, ?)", this.#nextId, ...columns);
      // These moves come after the snapshot, so they must begin a row.
      Object.assign(tail, { backlog: moves.length, size: FULL_ROW });
    }
    for (let from = 0; from < Math.max(moves.length, changes.length); from += MOST_PER_ROW)
      this.#append(moves.slice(from, from + MOST_PER_ROW), changes.slice(from, from + MOST_PER_ROW));
    for (const change of changes) applyChange(overlay, change);
  }

  /** Writes the whole overlay as one row, once that is much quicker to replay. Call inside a transaction. */
  compact(): void {
    const totals = this.overlay;
    if (this.#replayed < 2 * totals.size + FULL_ROW) return;
    Object.assign(this.#last, { checkpoint: this.#nextId, size: FULL_ROW + 1 });
    this.#append([], [...totals.values()]);
    this.#replayed = totals.size;
  }

  /** The first snapshot of a sort after `tick`. */
  snapshotAfter(tick: number, sort: ScoredSort): { id: number; lists: Position[][] } | undefined {
    const query = `SELECT id, ${sort} AS lists FROM snapshots WHERE id >= ? ORDER BY id LIMIT 1`;
    const row = this.#sql.first<{ id: number; lists: string }>(query, (tick + 1) * IDS_PER_TICK);
    return row && { id: row.id, lists: JSON.parse(row.lists) as Position[][] };
  }

  /** Where posts stood at the start of `tick`, if they have moved between then and a snapshot, or the present. */
  since(tick: number, { snapshot = Number.MAX_SAFE_INTEGER, mostMoves = Infinity } = {}): Map<number, PastState> {
    this.#shownTick = Math.max(this.#shownTick, tick);
    const stood = new Map<number, PastState>();
    if (this.#last.tick < tick) return stood;
    const query = "SELECT moves FROM journal WHERE id >= ? AND id < ? AND tick >= ? ORDER BY id";
    for (const row of this.#sql.each<{ moves: string }>(query, this.#firstRowAt(tick), snapshot, tick)) {
      const moves = parseList<[number, Move[]]>(row.moves).flatMap(([at, batch]) => (at >= tick ? batch : []));
      if ((mostMoves -= moves.length) < 0) throw new OverBudget();
      for (const move of moves) {
        const first = stood.get(move[0]) ?? decodeMove(move);
        first.isGone = move[5] === LEFT;
        stood.set(first.id, first);
      }
    }
    return stood;
  }

  get #last(): Tail {
    const query = "SELECT id, tick, size, checkpoint, backlog FROM journal ORDER BY id DESC LIMIT 1";
    return (this.#tail ??= this.#sql.first(query) ?? { id: 0, tick: 0, size: FULL_ROW, checkpoint: 0, backlog: 0 });
  }

  get #nextId(): number {
    return Math.max(this.#last.tick * IDS_PER_TICK, this.#last.id + 1);
  }

  #append(moves: PastState[], changes: (Totals | number)[]): void {
    const [sql, tail] = [this.#sql, this.#last];
    const size = Math.max(moves.length, changes.length);
    const lists = [moves.length > 0 ? [[tail.tick, moves.map(encodeMove)]] : [], changes.map(encodeChange)].map(listOf);
    this.#replayed += size;
    if ((tail.size += size) <= FULL_ROW) {
      const set = "tick = ?, size = ?, backlog = ?, moves = moves || ?, totals = totals || ?";
      return sql.run(`UPDATE journal SET ${set} WHERE id = ?`, tail.tick, tail.size, tail.backlog, ...lists, tail.id);
    }
    const { id, tick, checkpoint, backlog } = Object.assign(tail, { id: this.#nextId, size });
    sql.run("INSERT INTO journal VALUES (?, ?, ?, ?, ?, ?, ?)", id, tick, size, checkpoint, backlog, ...lists);
    const expired = tick - tickOf(HISTORY);
    sql.run("DELETE FROM journal WHERE id < ?", Math.min(checkpoint, this.#firstRowAt(expired)));
    sql.run("DELETE FROM snapshots WHERE id < ?", expired * IDS_PER_TICK);
  }

  #replay(): Map<number, Totals> {
    const overlay = new Map<number, Totals>();
    const query = "SELECT size, totals FROM journal WHERE id >= ? ORDER BY id";
    const rows = this.#sql.all<{ size: number; totals: string }>(query, this.#last.checkpoint);
    this.#replayed = rows.reduce((sum, { size }) => sum + size, 0);
    for (const change of rows.flatMap(({ totals }) => parseList<Change>(totals))) {
      applyChange(overlay, decodeChange(change));
    }
    return (this.#overlay = overlay);
  }

  /** The last row begun before a tick may have had that tick's moves appended. */
  #firstRowAt(tick: number): number {
    const query = "SELECT id FROM journal WHERE id < ? ORDER BY id DESC LIMIT 1";
    return this.#sql.first<{ id: number }>(query, tick * IDS_PER_TICK)?.id ?? 0;
  }
}
