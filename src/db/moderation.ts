import { and, asc, eq, gt, sql } from "drizzle-orm";
import { nameKey } from "../domain/community.ts";
import { query } from "./connect.ts";
import { type OutboxRow, outboxRow } from "./outbox.ts";
import { bans, outbox, moderators, usernames } from "./schema.ts";
import { reviseCharter } from "./subreddits.ts";

export function setModerator(name: string, accountId: number, appointed: boolean): Promise<OutboxRow> {
  const subreddit = nameKey(name);
  // Later than every sitting moderator, even if the clock has not moved.
  const since = sql`(SELECT max(${Date.now()}, coalesce(max(since), 0) + 1) FROM ${moderators} WHERE subreddit = ${subreddit})`;
  return reviseCharter(name, {}, (db) => [
    appointed
      ? db.insert(moderators).values({ subreddit, accountId, since }).onConflictDoNothing()
      : db.delete(moderators).where(and(eq(moderators.subreddit, subreddit), eq(moderators.accountId, accountId))),
  ]);
}

export async function moderatedBy(accountId: number): Promise<string[]> {
  const rows = await query((db) => db.select().from(moderators).where(eq(moderators.accountId, accountId)));
  return rows.map(({ subreddit }) => subreddit);
}

export async function setBan(name: string, accountId: number, active: boolean): Promise<OutboxRow> {
  const subreddit = nameKey(name);
  const due = outboxRow({ kind: "ban", subreddit, account: accountId });
  const since = Date.now();
  await query((db) =>
    db.batch([
      db
        .insert(bans)
        .values({ subreddit, accountId, active, since })
        .onConflictDoUpdate({
          target: [bans.subreddit, bans.accountId],
          set: { active, since, version: sql`version + 1` },
        }),
      db.insert(outbox).values(due),
    ]),
  );
  return due;
}

export function readBan(name: string, accountId: number): Promise<typeof bans.$inferSelect | undefined> {
  const match = and(eq(bans.subreddit, nameKey(name)), eq(bans.accountId, accountId));
  return query((db) => db.select().from(bans).where(match).get());
}

export function activeBans(
  name: string,
  afterAccount: number,
  limit: number,
): Promise<{ id: number; username: string; since: number }[]> {
  return query((db) =>
    db
      .select({ id: bans.accountId, username: usernames.username, since: bans.since })
      .from(bans)
      .innerJoin(usernames, eq(usernames.accountId, bans.accountId))
      .where(and(eq(bans.subreddit, nameKey(name)), eq(bans.active, true), gt(bans.accountId, afterAccount)))
      .orderBy(asc(bans.accountId))
      .limit(limit),
  );
}
