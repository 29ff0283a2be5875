import { inArray, sql } from "drizzle-orm";
import { unavailable } from "../domain/errors.ts";
import { firstIdAt, firstImportId, nextImportId } from "../domain/ids.ts";
import { db, idempotentQuery, oneOf, query, selectRows } from "./connect.ts";
import { imports } from "./schema.ts";

export type ImportRow = typeof imports.$inferSelect;

export interface Source {
  sourceId: string;
  subreddit: string;
  createdAt: number;
}

export async function findImports(sourceIds: string[]): Promise<Map<string, ImportRow>> {
  const match = inArray(imports.sourceId, oneOf(sourceIds));
  const rows = await query(db.select().from(imports).where(match));
  return new Map(rows.map((row) => [row.sourceId, row]));
}

/** The last id given to an import in each of these milliseconds, or null. */
async function lastIdsAt(times: number[]): Promise<Map<number, number | null>> {
  const rows = await idempotentQuery<{ time: number; last: number | null }>(sql`SELECT value AS time, (
      SELECT max(post_id) FROM ${imports} WHERE post_id BETWEEN value * ${firstIdAt(1)} AND (value + 1) * ${firstIdAt(1)} - 1
    ) AS last FROM json_each(${JSON.stringify(times)})`);
  return new Map(rows.map(({ time, last }) => [time, last]));
}

/** Gives each source a post id at its creation time, once and for all. Whoever loses an id to a race takes a later one. */
export async function reserveImports(sources: Source[]): Promise<Map<string, ImportRow>> {
  const sourceIds = sources.map(({ sourceId }) => sourceId);
  for (let round = 0; round < 40; round++) {
    const reserved = await findImports(sourceIds);
    const wanting = sources.filter(({ sourceId }) => !reserved.has(sourceId));
    if (wanting.length === 0) return reserved;
    const shift = round < 3 ? 0 : 2 ** (round - 3);
    const last = await lastIdsAt([...new Set(wanting.map(({ createdAt }) => createdAt + shift))]);
    const rows = wanting.map(({ sourceId, subreddit, createdAt }) => {
      const before = last.get(createdAt + shift);
      const id = before ? nextImportId(before) : firstImportId(createdAt + shift);
      last.set(createdAt + shift, id);
      return [id, sourceId, subreddit];
    });
    await idempotentQuery(sql`INSERT INTO ${imports} ${selectRows(rows)} ON CONFLICT DO NOTHING`);
  }
  throw unavailable("an id for the import");
}
