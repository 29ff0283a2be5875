import { timeOf } from "../../domain/ids.ts";
import {
  type TrafficSample,
  type TrafficBaseline,
  USUAL_SAMPLES,
  usualTraffic,
} from "../../domain/integrity/traffic-baseline.ts";
import type { PostSnapshot } from "../../domain/messages.ts";
import { bandOf, type Keys, keysOf } from "../../domain/ranking.ts";
import type { Binding, Sql } from "../shared/sql.ts";

export interface Card extends Omit<PostSnapshot, "subreddit" | "traffic" | "newItems">, Keys {
  live: number;
  /** The site-wide ranking is sent all of its changes, however low it ranks. */
  followed: number;
}

/** One row per post: its card, its totals and its key in each ordering. */
export class Cards {
  readonly #sql: Sql;
  /** The newest posts' traffic as stored, and the baseline that it gives. Every vote asks, and few change it. */
  #traffic: { samples: Map<number, string | null>; usual: TrafficBaseline } | undefined;

  constructor(sql: Sql) {
    this.#sql = sql;
    sql.onRollback(() => (this.#traffic = undefined));
  }

  find(ids: number[]): Map<number, Card> {
    const query = `SELECT id, version, moderation_version AS moderationVersion, live, followed, hot, top, controversial,
      ups, downs, shown, num_comments AS numComments, card FROM cards WHERE id IN (SELECT value FROM json_each(?))`;
    return new Map(this.#sql.all<Card>(query, JSON.stringify(ids)).map((row) => [row.id, row]));
  }

  /** Writes only the indexed columns that differ from `stored`, since each one named costs a row. */
  save(snapshot: PostSnapshot, stored: Card | undefined, now: number, follows = false): void {
    const { id, version, moderationVersion, card, ups, downs, shown, numComments, traffic } = snapshot;
    const indexed = { live: Number(card !== null), ...keysOf(snapshot) };
    const columns: Record<string, Binding> = { version, ups, downs, shown, num_comments: numComments };
    columns.traffic = traffic && JSON.stringify(traffic);
    const sample = this.#traffic?.samples.get(id);
    if (!stored || (sample !== undefined && sample !== columns.traffic)) this.#traffic = undefined;
    if (stored?.moderationVersion !== moderationVersion)
      Object.assign(columns, { card, moderation_version: moderationVersion });
    for (const [name, value] of Object.entries(indexed))
      if (stored?.[name as keyof Card] !== value) columns[name] = value;
    if (follows) columns.followed = 1;
    if (!stored) columns.band = bandOf(now - timeOf(id));
    const names = Object.keys(columns);
    const statement = stored
      ? `UPDATE cards SET ${names.join(" = ?, ")} = ? WHERE id = ?`
      : `INSERT INTO cards (${names.join(", ")}, id) VALUES (${"?, ".repeat(names.length)}?)`;
    this.#sql.run(statement, ...Object.values(columns), id);
  }

  get usualTraffic(): TrafficBaseline {
    if (!this.#traffic) {
      const query = "SELECT id, traffic FROM cards ORDER BY id DESC LIMIT ?";
      const rows = this.#sql.all<{ id: number; traffic: string | null }>(query, USUAL_SAMPLES);
      const parsed = rows.flatMap(({ traffic }) => (traffic === null ? [] : [JSON.parse(traffic) as TrafficSample]));
      this.#traffic = { samples: new Map(rows.map(({ id, traffic }) => [id, traffic])), usual: usualTraffic(parsed) };
    }
    return this.#traffic.usual;
  }
}
