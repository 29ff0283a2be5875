import { sql } from "drizzle-orm";
import { nameKey } from "../domain/community.ts";
import { idempotentQuery, selectRows } from "./connect.ts";
import { networkExpiry, posts } from "./schema.ts";

export interface PostTotals {
  id: number;
  version: number;
  live: number;
  ups: number;
  downs: number;
  shown: number;
  numComments: number;
}

interface Home {
  name: string;
  database: number;
}

/** Gives posts their first row, which is how a rebuild or a backup finds them. It takes one query per database. */
export async function listPostsAcross(homed: { id: number; home: Home }[]): Promise<void> {
  for (const [database, group] of Map.groupBy(homed, ({ home }) => home.database)) {
    const rows = selectRows(group.map(({ id, home }) => [id, nameKey(home.name)]));
    await idempotentQuery(sql`INSERT INTO ${posts} (id, subreddit) ${rows} ON CONFLICT DO NOTHING`, database);
  }
}

export const listPosts = (home: Home, ids: number[]): Promise<void> => listPostsAcross(ids.map((id) => ({ id, home })));

/** The oldest posts below the id `before` that are past the mark. */
export async function postsToExpire(database: number, before: number, limit: number): Promise<number[]> {
  const due = sql`SELECT id FROM ${posts} WHERE id > (SELECT coalesce(max(last_post), 0) FROM ${networkExpiry})
    AND id < ${before} ORDER BY id LIMIT ${limit}`;
  return (await idempotentQuery<{ id: number }>(due, database)).map(({ id }) => id);
}

export async function markExpired(database: number, lastPost: number): Promise<void> {
  await idempotentQuery(sql`INSERT OR REPLACE INTO ${networkExpiry} VALUES (0, ${lastPost})`, database);
}

/** Totals are absolute and versioned, so a repeated or late write changes nothing. */
export async function savePostTotals({ name, database }: Home, totals: PostTotals[]): Promise<void> {
  const rows = selectRows(
    totals.map((t) => [t.id, nameKey(name), t.version, t.live, t.ups, t.downs, t.shown, t.numComments]),
  );
  await idempotentQuery(
    sql`INSERT INTO ${posts} (id, subreddit, version, live, ups, downs, score, num_comments) ${rows}
      ON CONFLICT DO UPDATE SET version = excluded.version, live = excluded.live, ups = excluded.ups,
        downs = excluded.downs, score = excluded.score, num_comments = excluded.num_comments
      WHERE excluded.version > version`,
    database,
  );
}
