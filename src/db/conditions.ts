import { type SQL, sql } from "drizzle-orm";
import type { BatchItem } from "drizzle-orm/batch";
import { MINUTE } from "../domain/time.ts";
import { type Database, query } from "./connect.ts";
import { subreddits, usernames } from "./schema.ts";

/** A batch cannot branch, so this statement fails it, and with that undoes it, unless the condition holds. */
export function precondition(db: Database, subreddit: string, condition: SQL): BatchItem<"sqlite"> {
  return db
    .update(subreddits)
    .set({ version: sql`NULL` })
    .where(sql`key = ${subreddit} AND (${condition}) IS NOT 1`);
}

export const failedPrecondition = (error: unknown): boolean =>
  error instanceof Error &&
  (error.message.includes("NOT NULL constraint failed: subreddits.version") || failedPrecondition(error.cause));

/** Runs the statements as one transaction with the check of `condition`. Returns whether it held. */
export function writeIf(
  subreddit: string,
  condition: SQL,
  statements: (db: Database) => BatchItem<"sqlite">[],
): Promise<boolean> {
  return query(async (db) => {
    try {
      await db.batch([precondition(db, subreddit, condition), ...statements(db)]);
      return true;
    } catch (error) {
      if (failedPrecondition(error)) return false;
      throw error;
    }
  });
}

/** Longer than any request. After that the account's shard says whether the deletion went through. */
const DELETION_WINDOW = 10 * MINUTE;

export const beingDeleted = (account: number): SQL =>
  sql`EXISTS (SELECT 1 FROM ${usernames} WHERE account_id = ${account} AND deleted_at > ${Date.now() - DELETION_WINDOW})`;
