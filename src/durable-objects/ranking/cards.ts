import type { PostTotals } from "../../db/posts.ts";
import { timeOf } from "../../domain/ids.ts";
import {
  type TrafficSample,
  type TrafficBaseline,
  USUAL_SAMPLES,
  usualTraffic,
} from "../../domain/integrity/traffic-baseline.ts";
import type { PostSnapshot } from "../../domain/messages.ts";
import { bandOf, keysOf } from "../../domain/ranking.ts";
import type { Binding, Sql } from "../shared/sql.ts";
import type { Standing } from "./moves.ts";

export interface Held extends Standing {
  version: number;
  moderationVersion: number;
  live: number;
  band: number;
  /** The site-wide ranking is sent all of its changes, however low it ranks. */
  followed: number;
}

export interface Card {
  id: number;
  card: string;
  shown: number;
  numComments: number;
}

const AMONG = "id IN (SELECT value FROM json_each(?))";

/** One row per post: its card, its totals and its key in each ordering. */
export class Cards {
  readonly #sql: Sql;
  /** The newest posts' traffic as stored, and what it makes usual. Every vote asks, and few change it. */
  #traffic: { samples: Map<number, string | null>; usual: TrafficBaseline } | undefined;

  constructor(sql: Sql) {
    this.#sql = sql;
    sql.onRollback(() => (this.#traffic = undefined));
  }

  held(ids: number[]): Map<number, Held> {
    const query = `SELECT id, version, moderation_version AS moderationVersion, live, band, followed, hot, top, controversial, shown FROM cards WHERE ${AMONG}`;
    return new Map(this.#sql.all<Held>(query, JSON.stringify(ids)).map((row) => [row.id, row]));
  }

  /** Writes only the indexed columns that differ from `held`, since each one named costs a row. */
  save(snapshot: PostSnapshot, held: Held | undefined, now: number, follows = false): void {
    const { id, version, moderationVersion, card, ups, downs, shown, numComments, traffic } = snapshot;
    const indexed = { live: Number(card !== null), ...keysOf(snapshot) };
    const columns: Record<string, Binding> = {
      version,
      moderation_version: moderationVersion,
      ups,
      downs,
      shown,
      num_comments: numComments,
    };
    columns.traffic = traffic && JSON.stringify(traffic);
    const sample = this.#traffic?.samples.get(id);
    if (!held || (sample !== undefined && sample !== columns.traffic)) this.#traffic = undefined;
    if (held?.moderationVersion !== moderationVersion) columns.card = card;
    for (const [name, value] of Object.entries(indexed))
      if (held?.[name as keyof Held] !== value) columns[name] = value;
    if (follows) columns.followed = 1;
    if (!held) columns.band = bandOf(now - timeOf(id));
    const names = Object.keys(columns);
    const statement = held
      ? `UPDATE cards SET ${names.join(" = ?, ")} = ? WHERE id = ?`
      : `INSERT INTO cards (${names.join(", ")}, id) VALUES (${"?, ".repeat(names.length)}?)`;
    this.#sql.run(statement, ...Object.values(columns), id);
  }

  live(ids: number[]): Map<number, Card> {
    const query = `SELECT id, card, shown, num_comments AS numComments FROM cards WHERE ${AMONG} AND card IS NOT NULL`;
    return new Map(this.#sql.all<Card>(query, JSON.stringify(ids)).map((row) => [row.id, row]));
  }

  totals(ids: number[]): PostTotals[] {
    const query = `SELECT id, version, live, ups, downs, shown, num_comments AS numComments FROM cards WHERE ${AMONG}`;
    return this.#sql.all<PostTotals>(query, JSON.stringify(ids));
  }

  snapshots(ids: number[], subreddit: string): PostSnapshot[] {
    const query = `SELECT id, version, moderation_version AS moderationVersion, card, ups, downs, shown, num_comments AS numComments FROM cards WHERE ${AMONG}`;
    const rows = this.#sql.all<PostSnapshot>(query, JSON.stringify(ids));
    return rows.map((row) => ({ ...row, subreddit, traffic: null, newItems: [] }));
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
