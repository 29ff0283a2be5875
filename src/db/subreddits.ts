import { asc, desc, eq, inArray, sql, type SQL } from "drizzle-orm";
import type { BatchItem } from "drizzle-orm/batch";
import { nameKey, type SubredditSettings } from "../domain/community.ts";
import { noSuchSubreddit, Refusal, unwrap } from "../domain/errors.ts";
import type { Job } from "../domain/jobs.ts";
import type { Position } from "../domain/ranking.ts";
import { MINUTE } from "../domain/time.ts";
import { brokeConstraint, databaseCount, db, idempotentQuery, oneOf, query, selectRows } from "./connect.ts";
import { type OutboxRow, outboxRow } from "./outbox.ts";
import { moderators, outbox, subreddits, usernames } from "./schema.ts";

export type SubredditRow = typeof subreddits.$inferSelect;
export type SettingsChanges = Partial<Pick<SubredditSettings, "description" | "rules" | "posting" | "packs">>;

/** By key. A subreddit that does not exist is left out. It takes two queries, however many names there are. */
export async function readManySettings(names: string[]): Promise<Map<string, SubredditSettings>> {
  const keys = oneOf([...new Set(names.map(nameKey))]);
  const [rows, appointed] = await db.batch([
    db.select().from(subreddits).where(inArray(subreddits.key, keys)),
    db
      .select({ subreddit: moderators.subreddit, id: moderators.accountId, username: usernames.username })
      .from(moderators)
      .innerJoin(usernames, eq(usernames.accountId, moderators.accountId))
      .where(inArray(moderators.subreddit, keys))
      .orderBy(asc(moderators.since)),
  ]);
  const teams = Map.groupBy(appointed, ({ subreddit }) => subreddit);
  return new Map(
    rows.map(({ key, name, description, rules, posting, packs, database, createdAt, version }) => {
      const team = (teams.get(key) ?? []).map(({ id, username }) => ({ id, username }));
      return [key, { name, description, rules, posting, packs, moderators: team, database, createdAt, version }];
    }),
  );
}

export const readSubredditSettings = async (name: string): Promise<SubredditSettings | null> =>
  (await readManySettings([name])).get(nameKey(name)) ?? null;

export const requireSettings = async (name: string): Promise<SubredditSettings> =>
  unwrap((await readSubredditSettings(name)) ?? noSuchSubreddit(name.slice(0, 30)));

/** Longer than any request. After that the account's shard says whether the deletion went through. */
const DELETION_WINDOW = 10 * MINUTE;

export const beingDeleted = (account: number): SQL =>
  sql`EXISTS (SELECT 1 FROM ${usernames} WHERE account_id = ${account} AND deleted_at > ${Date.now() - DELETION_WINDOW})`;

/** A batch cannot branch, so this statement fails it, and with that undoes it, unless the condition holds. */
function precondition(subreddit: string, condition: SQL): BatchItem<"sqlite"> {
  return db
    .update(subreddits)
    .set({ version: sql`NULL` })
    .where(sql`key = ${subreddit} AND (${condition}) IS NOT 1`);
}

/** Runs the statements, and stores the job that follows from them, in one transaction. Null if `condition` does not hold. */
export async function writeIf(
  condition: SQL,
  job: Extract<Job, { subreddit: string }>,
  ...statements: BatchItem<"sqlite">[]
): Promise<OutboxRow | null> {
  const due = outboxRow(job);
  try {
    await db.batch([precondition(job.subreddit, condition), ...statements, db.insert(outbox).values(due)]);
    return due;
  } catch (error) {
    if (brokeConstraint(error, "precondition")) return null;
    throw error;
  }
}

/** Returns the jobs that follow, or null if the name is taken. An imported subreddit has no founder. */
export async function insertSubreddit(
  name: string,
  description: string,
  founder: number | null,
): Promise<OutboxRow[] | null> {
  const key = nameKey(name);
  const createdAt = Date.now();
  const database = Math.floor(Math.random() * databaseCount());
  const due = [
    outboxRow({ kind: "settings", subreddit: key }),
    ...(founder === null ? [] : [outboxRow({ kind: "founder", subreddit: key, account: founder })]),
  ];
  try {
    await db.batch([
      db.insert(subreddits).values({ key, name, description, database, createdAt }),
      db.insert(outbox).values(due),
      ...(founder === null
        ? []
        : [
            precondition(key, sql`NOT ${beingDeleted(founder)}`),
            db.insert(moderators).values({ subreddit: key, accountId: founder, since: createdAt }),
          ]),
    ]);
    return due;
  } catch (error) {
    if (brokeConstraint(error, "unique")) return null;
    if (brokeConstraint(error, "precondition")) throw new Refusal("conflict", "your account is being deleted");
    throw error;
  }
}

export function findSubreddits(names: string[]): Promise<SubredditRow[]> {
  const match = inArray(subreddits.key, oneOf(names.map(nameKey)));
  return query(db.select().from(subreddits).where(match));
}

/** Largest first. A position's key is the number of subscribers. */
export async function subredditsBySize(after: Position | null, limit: number): Promise<SubredditRow[]> {
  const { key, id } = after ?? { key: Number.MAX_SAFE_INTEGER, id: 0 };
  const [same, less] = [sql`subscribers = ${key} AND id < ${id}`, sql`subscribers < ${key}`];
  const largest = db
    .select()
    .from(subreddits)
    .where(less)
    .orderBy(desc(subreddits.subscribers), desc(subreddits.id))
    .limit(limit);
  if (!after) return query(largest);
  const ties = db.select().from(subreddits).where(same).orderBy(desc(subreddits.id)).limit(limit);
  return (await db.batch([ties, largest])).flat().slice(0, limit);
}

export async function subredditsToPrune(now: number, limit: number): Promise<string[]> {
  const rows = await idempotentQuery<{ key: string }>(
    sql`SELECT key FROM ${subreddits} WHERE prune_at IS NOT NULL AND prune_at <= ${now} ORDER BY prune_at LIMIT ${limit}`,
  );
  return rows.map(({ key }) => key);
}

/** A write that arrives late changes nothing. Time orders them, since a restore or a repair starts the counts' versions anew. */
export async function saveSubredditTotals(name: string, subscribers: number, pruneAt: number | null): Promise<void> {
  const now = Date.now();
  await idempotentQuery(
    sql`UPDATE ${subreddits} SET subscribers = ${subscribers}, prune_at = ${pruneAt}, totals_at = ${now}
      WHERE key = ${nameKey(name)} AND totals_at <= ${now}`,
  );
}

export async function saveSubscribers(name: string, subscribers: number): Promise<void> {
  await idempotentQuery(sql`UPDATE ${subreddits} SET subscribers = ${subscribers} WHERE key = ${nameKey(name)}`);
}

/** Creates those that do not exist, with no founder. The first spelling of a name wins. */
export async function insertMissingSubreddits(names: string[]): Promise<void> {
  if (names.length === 0) return;
  const rows = names.map((name) => [nameKey(name), name, "", Math.floor(Math.random() * databaseCount()), Date.now()]);
  await idempotentQuery(
    sql`INSERT INTO ${subreddits} (key, name, description, database, created_at) ${selectRows(rows)} ON CONFLICT DO NOTHING`,
  );
}
