import { sql } from "drizzle-orm";
import { db, idempotentQuery, query } from "./connect.ts";
import { watchedObjects } from "./schema.ts";

export type WatchedObject = typeof watchedObjects.$inferSelect;

export async function watchObject(kind: WatchedObject["kind"], name: string): Promise<void> {
  await idempotentQuery(
    sql`INSERT OR REPLACE INTO ${watchedObjects} (kind, name, at) VALUES (${kind}, ${name}, ${Date.now()})`,
  );
}

/** Those that have been silent longest come first. */
export function listWatched(limit: number): Promise<WatchedObject[]> {
  return query(db.select().from(watchedObjects).orderBy(watchedObjects.at).limit(limit));
}

/** An object that has asked again since its row was read stays. */
export async function unwatchObject({ kind, name, at }: WatchedObject): Promise<void> {
  await idempotentQuery(sql`DELETE FROM ${watchedObjects} WHERE kind = ${kind} AND name = ${name} AND at = ${at}`);
}
