import TinyQueue from "tinyqueue";
import { type CommentSort, inOrder, type Position } from "../../../domain/ranking.ts";
import type { ReplyRange } from "../../../domain/reply-ranges.ts";
import type { Sibling, Start } from "../../../domain/tree.ts";
import { descending } from "../../shared/descending.ts";
import type { Sql } from "../../shared/sql.ts";
import type { Move } from "../state.ts";

const KEY_IN_MOVE = { best: 2, top: 3, controversial: 4 } as const;
const LISTED = "FROM comments WHERE parent = ? AND hidden = 0";

/** A `Sibling`, less its key. */
const SIBLING = "item AS id, replies, coalesce(length(body), 0) AS length";

export function oldestFirst(sql: Sql, { parent, above, upTo }: Omit<ReplyRange, "except">, count: number): Sibling[] {
  const query = `SELECT ${SIBLING}, -item AS key ${LISTED} AND item > ? AND item <= ? ORDER BY item LIMIT ?`;
  return sql.all(query, parent, above, upTo, count);
}

/** These comments, whatever their parents: the shallowest first, and otherwise in the order given. */
export function anywhere(sql: Sql, items: number[]): (Omit<Sibling, "key"> & { parent: number })[] {
  const query = `SELECT ${SIBLING}, c.parent FROM json_each(?) AS asked CROSS JOIN comments c ON item = value
    ORDER BY depth, asked.key`;
  return sql.all(query, JSON.stringify(items));
}

/** Replies in the order of one sort, as it was before some moves. */
export class SiblingOrder {
  readonly #sql: Sql;
  readonly #column: string;
  /** By parent and then by item: the earlier key of each comment that has moved. */
  readonly #moved = new Map<number, Map<number, number>>();

  constructor(sql: Sql, sort: CommentSort, moves: Move[] = []) {
    this.#sql = sql;
    this.#column = sort === "new" ? "item" : sort;
    if (sort === "new") return;
    for (const move of moves) {
      const [parent, item] = move;
      const keys = this.#moved.get(parent) ?? new Map<number, number>();
      if (keys.size === 0) this.#moved.set(parent, keys);
      if (!keys.has(item)) keys.set(item, move[KEY_IN_MOVE[sort]]);
    }
  }

  /** Merges the index with the comments that have moved. Their entries in the index are stale. */
  *siblings({ parent, after }: Start, expected: number): Generator<Sibling, void> {
    const select = `SELECT ${SIBLING}, ${this.#column} AS key ${LISTED}`;
    const range = { select, bindings: [parent], keyColumn: this.#column, idColumn: "item" };
    const index = descending<Sibling>(this.#sql, range, after, expected);
    const keys = this.#moved.get(parent);
    if (!keys) return yield* index;

    const earlier = Array.from(keys, ([id, key]) => ({ id, key })).filter((at) => !after || inOrder(after, at) < 0);
    const moved = new TinyQueue(earlier, inOrder);
    let row = index.next().value;
    while (row || moved.length > 0) {
      const first = moved.peek();
      const lead = row && first ? inOrder(row, first) : row ? -1 : 1;
      if (lead >= 0) moved.pop();
      if (lead > 0 && first) {
        const listed = this.#sql.first<Sibling>(`SELECT ${SIBLING} ${LISTED} AND item = ?`, parent, first.id);
        yield { ...(listed ?? { replies: 0, length: 0, stale: true }), ...first };
      } else if (row) {
        yield lead < 0 && keys.has(row.id) ? { ...row, stale: true } : row;
        row = index.next().value;
      }
    }
  }

  /** Where a depth-first walk goes on when this comment's replies are done: after it, after its parent, and so on. */
  above(item: number): Start[] {
    const line = this.#sql.each<Position & { parent: number }>(
      `WITH RECURSIVE line (id, key, parent) AS (
        SELECT item, ${this.#column}, parent FROM comments WHERE item = ?
        UNION ALL SELECT c.item, c.${this.#column}, c.parent FROM line JOIN comments c ON c.item = line.parent
      ) SELECT * FROM line`,
      item,
    );
    return Array.from(line, ({ id, key, parent }) => ({
      parent,
      after: { id, key: this.#moved.get(parent)?.get(id) ?? key },
    }));
  }
}
