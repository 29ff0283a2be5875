import { and, asc, eq, gt, type SQL, sql } from "drizzle-orm";
import type { BatchItem } from "drizzle-orm/batch";
import { nameKey } from "../domain/community.ts";
import { type Actor, MAX_MODERATORS } from "../domain/permissions.ts";
import { db, idempotentQuery, query } from "./connect.ts";
import type { OutboxRow } from "./outbox.ts";
import { bans, moderators, subreddits, usernames } from "./schema.ts";
import { beingDeleted, type SettingsChanges, writeIf } from "./subreddits.ts";

// Each write repeats, as its condition, the rules of domain/permissions.ts that a concurrent write could break. It gives
// null if the condition no longer holds.

const appointedAt = (subreddit: string, account: number | null): SQL =>
  sql`(SELECT since FROM ${moderators} WHERE subreddit = ${subreddit} AND account_id = ${account})`;

const teamSize = (subreddit: string): SQL => sql`(SELECT count(*) FROM ${moderators} WHERE subreddit = ${subreddit})`;

const moderates = ({ role, id }: Actor, subreddit: string): SQL =>
  role === "operator" ? sql`true` : sql`${appointedAt(subreddit, id)} IS NOT NULL`;

/** Raises the version of the settings in one transaction with the changes and the statements alongside. */
function reviseSettings(
  name: string,
  changes: SettingsChanges,
  condition: SQL,
  ...alongside: BatchItem<"sqlite">[]
): Promise<OutboxRow | null> {
  const [subreddit, revised] = [nameKey(name), { ...changes, version: sql`version + 1` }];
  const update = db.update(subreddits).set(revised).where(eq(subreddits.key, subreddit));
  return writeIf(condition, { kind: "settings", subreddit }, update, ...alongside);
}

/** `expected` holds the settings that must still be as they were read. */
export function saveSettings(
  by: Actor,
  name: string,
  changes: SettingsChanges,
  expected: SettingsChanges,
): Promise<OutboxRow | null> {
  const same = Object.entries(expected).map(([key, value]) => eq(subreddits[key as keyof SettingsChanges], value));
  return reviseSettings(name, changes, sql.join([moderates(by, nameKey(name)), ...same], sql` AND `));
}

export function addModerator(by: Actor, name: string, accountId: number): Promise<OutboxRow | null> {
  const subreddit = nameKey(name);
  const allowed = sql`${moderates(by, subreddit)} AND ${teamSize(subreddit)} < ${MAX_MODERATORS}
    AND NOT ${beingDeleted(accountId)}
    AND NOT EXISTS (SELECT 1 FROM ${bans} WHERE subreddit = ${subreddit} AND account_id = ${accountId} AND active)`;
  // Later than every sitting moderator, even if the clock has not moved.
  const since = sql`(SELECT max(${Date.now()}, coalesce(max(since), 0) + 1) FROM ${moderators} WHERE subreddit = ${subreddit})`;
  const appoint = db.insert(moderators).values({ subreddit, accountId, since }).onConflictDoNothing();
  return reviseSettings(name, {}, allowed, appoint);
}

export function removeModerator(by: Actor, name: string, accountId: number): Promise<OutboxRow | null> {
  const subreddit = nameKey(name);
  const allowed =
    by.role === "operator"
      ? sql`true`
      : sql`${appointedAt(subreddit, by.id)} <= ${appointedAt(subreddit, accountId)} AND ${teamSize(subreddit)} > 1`;
  const match = and(eq(moderators.subreddit, subreddit), eq(moderators.accountId, accountId));
  return reviseSettings(name, {}, allowed, db.delete(moderators).where(match));
}

/** From now on the account cannot become a moderator. */
export const markBeingDeleted = (accountId: number): Promise<unknown> =>
  idempotentQuery(sql`UPDATE ${usernames} SET deleted_at = ${Date.now()} WHERE account_id = ${accountId}`);

export async function isBeingDeleted(accountId: number): Promise<boolean> {
  return (await idempotentQuery(sql`SELECT 1 WHERE ${beingDeleted(accountId)}`)).length > 0;
}

export async function moderatedBy(accountId: number): Promise<string[]> {
  const rows = await query(db.select().from(moderators).where(eq(moderators.accountId, accountId)));
  return rows.map(({ subreddit }) => subreddit);
}

export function setBan(by: Actor, name: string, accountId: number, active: boolean): Promise<OutboxRow | null> {
  const [subreddit, since] = [nameKey(name), Date.now()];
  const bannable = active ? sql`${appointedAt(subreddit, accountId)} IS NULL` : sql`true`;
  const set = { active, since, version: sql`version + 1` };
  const save = db
    .insert(bans)
    .values({ subreddit, accountId, active, since })
    .onConflictDoUpdate({ target: [bans.subreddit, bans.accountId], set });
  return writeIf(
    sql`${moderates(by, subreddit)} AND ${bannable}`,
    { kind: "ban", subreddit, account: accountId },
    save,
  );
}

export async function readBan(name: string, accountId: number): Promise<typeof bans.$inferSelect | undefined> {
  const match = and(eq(bans.subreddit, nameKey(name)), eq(bans.accountId, accountId));
  return (await query(db.select().from(bans).where(match)))[0];
}

export function activeBans(
  name: string,
  afterAccount: number,
  limit: number,
): Promise<{ id: number; username: string; since: number }[]> {
  return query(
    db
      .select({ id: bans.accountId, username: usernames.username, since: bans.since })
      .from(bans)
      .innerJoin(usernames, eq(usernames.accountId, bans.accountId))
      .where(and(eq(bans.subreddit, nameKey(name)), eq(bans.active, true), gt(bans.accountId, afterAccount)))
      .orderBy(asc(bans.accountId))
      .limit(limit),
  );
}
