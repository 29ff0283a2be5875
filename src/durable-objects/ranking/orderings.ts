import { type FeedSort, type Position, type Window, WINDOWS } from "../../domain/ranking.ts";
import { descending } from "../shared/descending.ts";
import type { Sql } from "../shared/sql.ts";

/** Deeper than the site-wide ranking is read. Below it a reader starts from the present order instead. */
export const SNAPSHOT_DEPTH = 1200;

export type MovingSort = Exclude<FeedSort, "new">;

/** The top of each sort's lists. */
export type Snapshot = Record<MovingSort, Position[][]>;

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

export function takeSnapshot(sql: Sql): Snapshot {
  const tops = (sort: MovingSort): Position[][] =>
    listsOf(sql, { sort, window: "all" }, null, SNAPSHOT_DEPTH).map((list) => list.take(SNAPSHOT_DEPTH).toArray());
  return { hot: tops("hot"), top: tops("top"), controversial: tops("controversial") };
}
