import { desc } from "drizzle-orm";
import { query } from "./connect.ts";
import { posts, subreddits } from "./schema.ts";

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
