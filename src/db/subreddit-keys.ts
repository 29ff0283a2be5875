import { asc, gt } from "drizzle-orm";
import { query } from "./connect.ts";
import { subreddits } from "./schema.ts";

export async function subredditKeysAfter(after: string, limit: number): Promise<string[]> {
  const { key } = subreddits;
  const rows = await query((db) =>
    db.select({ key }).from(subreddits).where(gt(key, after)).orderBy(asc(key)).limit(limit),
  );
  return rows.map((row) => row.key);
}
