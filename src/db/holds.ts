import { sql } from "drizzle-orm";
import { nameKey } from "../domain/community.ts";
import { idempotentQuery, selectRows } from "./connect.ts";
import { holds } from "./schema.ts";

/** The post's version orders the copies, so a repeated or late write changes nothing. */
export async function indexHolds(posts: (typeof holds.$inferSelect)[]): Promise<void> {
  const rows = selectRows(posts.map(({ post, subreddit, held, version }) => [post, nameKey(subreddit), held, version]));
  await idempotentQuery(sql`INSERT INTO ${holds} (post, subreddit, held, version) ${rows}
    ON CONFLICT DO UPDATE SET subreddit = excluded.subreddit, held = excluded.held, version = excluded.version
    WHERE excluded.version > version`);
}

/** Newest first. */
export async function findHeldPosts(subreddit: string, before: number, limit: number): Promise<number[]> {
  const rows = await idempotentQuery<{ post: number }>(sql`SELECT post FROM ${holds}
    WHERE subreddit = ${nameKey(subreddit)} AND held = 1 AND post < ${before} ORDER BY post DESC LIMIT ${limit}`);
  return rows.map(({ post }) => post);
}
