import { formatRef, type ItemRef, kindOf, shardOf, timeOf } from "../../domain/ids.ts";
import { STREAM_LENGTH } from "../../domain/repair.ts";
import type { Sql } from "../shared/sql.ts";
import type { Arrival, ArrivalKind } from "./messages.ts";

const FIRST_SLOT = { post: 0, comment: STREAM_LENGTH };

/** The arrivals by id, oldest first, and the slot and time of the last. */
type Ring = { entries: Map<string, Arrival>; slot: number; at: number };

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
    // The rings would overwrite any earlier ones at once.
    for (const ref of [...Map.groupBy(refs, kindOf).values()].flatMap((ofKind) => ofKind.slice(-STREAM_LENGTH))) {
      const { entries, at } = this.#ring(kindOf(ref));
      if (!entries.has(formatRef(ref))) this.#append(ref, Math.max(now * 1000, at + 1));
    }
  }

  /**
   * For a rebuild: of `posts`, the log is to hold only `refs`. Those that it lacks enter at their creation times, so
   * that no reader takes them for news. Call inside a transaction.
   */
  refill(posts: number[], refs: ItemRef[]): void {
    const [visited, known] = [new Set(posts), new Set(refs.map(formatRef))];
    for (const kind of ["post", "comment"] as const) {
      const { entries } = this.#ring(kind);
      const kept = this.read(kind).filter((ref) => !visited.has(ref.post) || known.has(formatRef(ref)));
      const lacking = refs
        .filter((ref) => kindOf(ref) === kind && !entries.has(formatRef(ref)))
        .map((ref) => ({ ...ref, at: timeOf(ref.item || ref.post) * 1000 + shardOf(ref.item || ref.post) }));
      const wanted = [...kept, ...lacking].sort((a, b) => a.at - b.at).slice(-STREAM_LENGTH);
      if (wanted.length === entries.size && wanted.every((ref) => entries.has(formatRef(ref)))) continue;
      this.#sql.run("DELETE FROM arrivals WHERE slot >= ?1 AND slot < ?1 + ?2", FIRST_SLOT[kind], STREAM_LENGTH);
      delete this.#rings[kind];
      for (const arrival of wanted) this.#append(arrival, arrival.at);
    }
  }

  read(kind: ArrivalKind): Arrival[] {
    return this.#sql.exists ? [...this.#ring(kind).entries.values()] : [];
  }

  #append({ post, item }: ItemRef, at: number): void {
    const kind = kindOf({ post, item });
    const ring = this.#ring(kind);
    Object.assign(ring, { slot: FIRST_SLOT[kind] + ((ring.slot + 1) % STREAM_LENGTH), at });
    this.#sql.run("INSERT OR REPLACE INTO arrivals VALUES (?, ?, ?, ?)", ring.slot, at, post, item);
    ring.entries.set(formatRef({ post, item }), { post, item, at });
    if (ring.entries.size > STREAM_LENGTH) ring.entries.delete(ring.entries.keys().next().value as string);
  }

  #ring(kind: ArrivalKind): Ring {
    if (this.#rings[kind]) return this.#rings[kind];
    const query = "SELECT * FROM arrivals WHERE slot >= ?1 AND slot < ?1 + ?2 ORDER BY at";
    const rows = this.#sql.all<Arrival & { slot: number }>(query, FIRST_SLOT[kind], STREAM_LENGTH);
    const { slot = 0, at = 0 } = rows.at(-1) ?? {};
    const entries = new Map(rows.map(({ slot: _, ...arrival }) => [formatRef(arrival), arrival]));
    return (this.#rings[kind] = { entries, slot, at });
  }
}
