import { and, asc, desc, eq, inArray, lte, type SQL, sql } from "drizzle-orm";
import type { BatchItem } from "drizzle-orm/batch";
import { type SubredditSettings, nameKey } from "../domain/community.ts";
import { Refusal } from "../domain/errors.ts";
import type { Position } from "../domain/ranking.ts";
import { beingDeleted, failedPrecondition, precondition, writeIf } from "./conditions.ts";
import { type Database, databaseCount, isUniqueViolation, oneOf, query, write } from "./connect.ts";
import { type OutboxRow, outboxRow } from "./outbox.ts";
import { outbox, moderators, subreddits, usernames } from "./schema.ts";

export type SubredditRow = typeof subreddits.$inferSelect;
export type SettingsChanges = Partial<Pick<SubredditSettings, "description" | "rules" | "posting" | "packs">>;

export async function readSubredditSettings(name: string): Promise<SubredditSettings | null> {
  const key = nameKey(name);
  const [[row], team] = await query((db) =>
    db.batch([
      db.select().from(subreddits).where(eq(subreddits.key, key)),
      db
        .select({ id: moderators.accountId, username: usernames.username })
        .from(moderators)
        .innerJoin(usernames, eq(usernames.accountId, moderators.accountId))
        .where(eq(moderators.subreddit, key))
        .orderBy(asc(moderators.since)),
    ]),
  );
  if (!row) return null;
  const { description, rules, posting, packs, database, createdAt, version } = row;
  return { name: row.name, description, rules, posting, packs, moderators: team, database, createdAt, version };
}

/** Returns the jobs that follow, or null if the name is taken. An imported subreddit has no founder. */
export function insertSubreddit(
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
  return query(async (db) => {
    try {
      await db.batch([
        db.insert(subreddits).values({ key, name, description, database, createdAt }),
        db.insert(outbox).values(due),
        ...(founder === null
          ? []
          : [
              precondition(db, key, sql`NOT ${beingDeleted(founder)}`),
              db.insert(moderators).values({ subreddit: key, accountId: founder, since: createdAt }),
            ]),
      ]);
      return due;
    } catch (error) {
      if (isUniqueViolation(error)) return null;
      if (failedPrecondition(error)) throw new Refusal("conflict", "your account is being deleted");
      throw error;
    }
  });
}

/** If `condition` holds, raises the settings's version in one transaction with the change and the statements alongside. */
export async function reviseSettings(
  name: string,
  changes: SettingsChanges,
  condition: SQL,
  alongside: (db: Database) => BatchItem<"sqlite">[] = () => [],
): Promise<OutboxRow | null> {
  const subreddit = nameKey(name);
  const due = outboxRow({ kind: "settings", subreddit });
  const written = await writeIf(subreddit, condition, (db) => [
    db
      .update(subreddits)
      .set({ ...changes, version: sql`version + 1` })
      .where(eq(subreddits.key, subreddit)),
    db.insert(outbox).values(due),
    ...alongside(db),
  ]);
  return written ? due : null;
}

export function findSubreddits(names: string[]): Promise<SubredditRow[]> {
  return query((db) =>
    db
      .select()
      .from(subreddits)
      .where(inArray(subreddits.key, oneOf(names.map(nameKey)))),
  );
}

/** Largest first. A position's key is the number of subscribers. */
export async function subredditsBySize(after: Position | null, limit: number): Promise<SubredditRow[]> {
  const { key, id } = after ?? { key: Number.MAX_SAFE_INTEGER, id: 0 };
  const ranges = [sql`subscribers = ${key} AND id < ${id}`, sql`subscribers < ${key}`] as const;
  const order = [desc(subreddits.subscribers), desc(subreddits.id)];
  const [tied, smaller] = await query((db) =>
    db.batch([
      db.select().from(subreddits).where(ranges[0]).orderBy(desc(subreddits.id)).limit(limit),
      db
        .select()
        .from(subreddits)
        .where(ranges[1])
        .orderBy(...order)
        .limit(limit),
    ]),
  );
  return [...tied, ...smaller].slice(0, limit);
}

export async function subredditsToPrune(now: number, limit: number): Promise<string[]> {
  const due = and(sql`prune_at IS NOT NULL`, lte(subreddits.pruneAt, now));
  const rows = await query((db) =>
    db.select({ key: subreddits.key }).from(subreddits).where(due).orderBy(asc(subreddits.pruneAt)).limit(limit),
  );
  return rows.map(({ key }) => key);
}

/** A write that arrives late changes nothing. Time orders them, since a restore or a repair starts the counts' versions anew. */
export function saveSubredditTotals(name: string, subscribers: number, pruneAt: number | null): Promise<void> {
  const now = Date.now();
  return write(
    sql`UPDATE ${subreddits} SET subscribers = ${subscribers}, prune_at = ${pruneAt}, totals_at = ${now}
      WHERE key = ${nameKey(name)} AND totals_at <= ${now}`,
  );
}

export function saveSubscribers(name: string, subscribers: number): Promise<void> {
  return write(sql`UPDATE ${subreddits} SET subscribers = ${subscribers} WHERE key = ${nameKey(name)}`);
}
