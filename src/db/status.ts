import { count, desc, isNotNull, isNull, min, type SQL } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import type { Backlog } from "../domain/verdict.ts";
import { query } from "./connect.ts";
import { checksDue, copiesDue, posts, subreddits } from "./schema.ts";

export async function newestPostIds(database: number, limit: number): Promise<number[]> {
  const { id } = posts;
  const rows = await query((db) => db.select({ id }).from(posts).orderBy(desc(id)).limit(limit), database);
  return rows.map((row) => row.id);
}

export async function largestSubreddits(limit: number): Promise<string[]> {
  const { name, subscribers } = subreddits;
  const rows = await query((db) => db.select({ name }).from(subreddits).orderBy(desc(subscribers)).limit(limit));
  return rows.map((row) => row.name);
}

export async function copyBacklog(): Promise<Backlog> {
  const pending = await query((db) => db.$count(copiesDue));
  return { pending, lagMs: pending > 0 ? null : 0, failing: [] };
}

async function checksSince(time: SQLiteColumn, which: SQL): Promise<Backlog> {
  const totals = { pending: count(), oldest: min(time).mapWith(Number) };
  const [row] = await query((db) => db.select(totals).from(checksDue).where(which));
  const now = Date.now();
  return { pending: row?.pending ?? 0, lagMs: Math.max(0, now - (row?.oldest ?? now)), failing: [] };
}

export const checkBacklog = (): Promise<Backlog> => checksSince(checksDue.dueAt, isNull(checksDue.diedAt));

export const deadLetterBacklog = (): Promise<Backlog> => checksSince(checksDue.diedAt, isNotNull(checksDue.diedAt));
