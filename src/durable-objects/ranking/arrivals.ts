import { formatRef, type ItemRef, kindOf, shardOf, timeOf } from "../../domain/ids.ts";
import { STREAM_LENGTH } from "../../domain/repair.ts";
import type { Sql } from "../shared/sql.ts";

const FIRST_SLOT = { post: 0, comment: STREAM_LENGTH };

export type ArrivalKind = keyof typeof FIRST_SLOT;

export interface Arrival extends ItemRef {
  /** In microseconds. It rises with every arrival of a kind. */
  at: number;
}

export interface ArrivalLog {
  /** Oldest first. */
  arrivals: Arrival[];
  /** Whatever arrives later has an `at` of at least this. */
  readAt: number;
}

interface Ring {
  /** By id, oldest first. */
  held: Map<string, Arrival>;
  last: { slot: number; at: number };
}

/**
 * The latest posts and comments in the order that they got here. Ids from several shards arrive out of order, so a
 * stream that followed ids would skip some. The rows form two rings, so an arrival writes one row and deletes none.
 */
export class Arrivals {
  readonly #sql: Sql;
  #rings: Partial<Record<ArrivalKind, Ring>> = {};

  constructor(sql: Sql) {
    this.#sql = sql;
    sql.onRollback(() => (this.#rings = {}));
  }

  /** Ignores repeats. Call inside a transaction. */
  note(refs: ItemRef[], now: number): void {
    for (const { post, item } of refs) {
      const [kind, id] = [kindOf({ post, item }), formatRef({ post, item })];
      const { held, last } = this.#ring(kind);
      if (held.has(id)) continue;
      last.slot = FIRST_SLOT[kind] + ((last.slot + 1) % STREAM_LENGTH);
      last.at = Math.max(now * 1000, last.at + 1);
      this.#sql.run("INSERT OR REPLACE INTO arrivals VALUES (?, ?, ?, ?)", last.slot, last.at, post, item);
      held.set(id, { post, item, at: last.at });
      if (held.size > STREAM_LENGTH) held.delete(held.keys().next().value as string);
    }
  }

  /**
   * For a rebuild: of `posts`, the log is to hold only `refs`. Those that it lacks enter at their creation times, so
   * that no reader takes them for news. Call inside a transaction.
   */
  refill(posts: number[], refs: ItemRef[]): void {
    const [visited, known] = [new Set(posts), new Set(refs.map(formatRef))];
    for (const kind of ["post", "comment"] as const) {
      const { held } = this.#ring(kind);
      const kept = [...held.values()].filter((ref) => !visited.has(ref.post) || known.has(formatRef(ref)));
      const lacking = refs
        .filter((ref) => kindOf(ref) === kind && !held.has(formatRef(ref)))
        .map((ref) => ({ ...ref, at: timeOf(ref.item || ref.post) * 1000 + shardOf(ref.item || ref.post) }));
      const ring = [...kept, ...lacking].sort((a, b) => a.at - b.at).slice(-STREAM_LENGTH);
      if (ring.length === held.size && ring.every((ref) => held.has(formatRef(ref)))) continue;
      const first = FIRST_SLOT[kind];
      this.#sql.run("DELETE FROM arrivals WHERE slot >= ? AND slot < ?", first, first + STREAM_LENGTH);
      for (const [i, { at, post, item }] of ring.entries())
        this.#sql.run("INSERT INTO arrivals VALUES (?, ?, ?, ?)", first + i, at, post, item);
      delete this.#rings[kind];
    }
  }

  read(kind: ArrivalKind, now: number): ArrivalLog {
    return { arrivals: this.#sql.exists ? [...this.#ring(kind).held.values()] : [], readAt: now * 1000 };
  }

  #ring(kind: ArrivalKind): Ring {
    return (this.#rings[kind] ??= this.#load(FIRST_SLOT[kind]));
  }

  #load(first: number): Ring {
    const query = "SELECT * FROM arrivals WHERE slot >= ? AND slot < ? ORDER BY at";
    const rows = this.#sql.all<Arrival & { slot: number }>(query, first, first + STREAM_LENGTH);
    const { slot = first, at = 0 } = rows.at(-1) ?? {};
    return { held: new Map(rows.map(({ slot: _, ...arrival }) => [formatRef(arrival), arrival])), last: { slot, at } };
  }
}
