import { asc, eq, inArray, sql } from "drizzle-orm";
import { type SubredditSettings, nameKey } from "../domain/community.ts";
import { databaseCount, idempotentWrite, oneOf, query, selectRows } from "./connect.ts";
import { moderators, subreddits, usernames } from "./schema.ts";

// Any number of subreddits in a fixed number of queries, since D1 allows an invocation only 1,000.

/** Creates those that do not exist, with no founder. The first spelling of a name wins. */
export async function insertMissingSubreddits(names: string[]): Promise<void> {
  if (names.length === 0) return;
  const rows = names.map((name) => [nameKey(name), name, "", Math.floor(Math.random() * databaseCount()), Date.now()]);
  await idempotentWrite(
    sql`INSERT INTO ${subreddits} (key, name, description, database, created_at) ${selectRows(rows)} ON CONFLICT DO NOTHING`,
  );
}

/** By key. A subreddit that does not exist is left out. */
export async function readManySettings(names: string[]): Promise<Map<string, SubredditSettings>> {
  const keys = oneOf([...new Set(names.map(nameKey))]);
  const [rows, appointed] = await query((db) =>
    db.batch([
      db.select().from(subreddits).where(inArray(subreddits.key, keys)),
      db
        .select({ subreddit: moderators.subreddit, id: moderators.accountId, username: usernames.username })
        .from(moderators)
        .innerJoin(usernames, eq(usernames.accountId, moderators.accountId))
        .where(inArray(moderators.subreddit, keys))
        .orderBy(asc(moderators.since)),
    ]),
  );
  const teams = Map.groupBy(appointed, ({ subreddit }) => subreddit);
  return new Map(
    rows.map(({ key, name, description, rules, posting, packs, database, createdAt, version }) => {
      const team = (teams.get(key) ?? []).map(({ id, username }) => ({ id, username }));
      return [key, { name, description, rules, posting, packs, moderators: team, database, createdAt, version }];
    }),
  );
}
