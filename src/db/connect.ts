import { type SQL, sql } from "drizzle-orm";
import { drizzle, type DrizzleD1Database } from "drizzle-orm/d1";
import { Refusal, unavailable } from "../domain/errors.ts";
import { env } from "../env.ts";
import { withTimeout } from "../platform/concurrency.ts";
import { logFailure } from "../platform/log.ts";
import { Connection } from "./connection.ts";

export type Database = DrizzleD1Database & { $client: Connection };

const binding = (number: number): D1Database | undefined => (number === 0 ? env.DB : env[`DB_${number}`]);

/** `DB`, then `DB_1`, `DB_2` and so on, for as long as they are bound. */
export function databaseCount(): number {
  let count = 1;
  while (binding(count)) count++;
  return count;
}

type Work<Result> = (db: Database) => PromiseLike<Result>;

/** The one way into D1. A hang, or a failure that a retry did not mend, becomes a 503. */
async function run<Result>(work: Work<Result>, database: number, idempotent: boolean): Promise<Result> {
  try {
    const bound = binding(database);
    if (!bound) throw new Error(`DB_${database} holds data but is not bound`);
    const db = drizzle(new Connection(bound, idempotent) as unknown as D1Database) as unknown as Database;
    return await withTimeout(Promise.resolve(work(db)), "the database");
  } catch (error) {
    if (error instanceof Refusal) throw error;
    logFailure("database_failed", error, { database });
    throw unavailable("the database");
  }
}

/** Reads are retried after a transient error. Writes are sent once. */
export const query = <Result>(work: Work<Result>, database = 0): Promise<Result> => run(work, database, false);

/** Writes are retried too. Each must leave the same rows and give the same answer when it runs twice. */
export const idempotentQuery = <Result>(work: Work<Result>, database = 0): Promise<Result> => run(work, database, true);

export async function write(statement: SQL, database = 0): Promise<void> {
  await query((db) => db.run(statement), database);
}

export async function idempotentWrite(statement: SQL, database = 0): Promise<void> {
  await idempotentQuery((db) => db.run(statement), database);
}

/** Any number of rows as one parameter, since a statement takes only 100. It ends in a `WHERE`, which an upsert needs. */
export function selectRows(rows: (string | number | boolean | null)[][]): SQL {
  const columns = (rows[0] ?? []).map((_, i) => `value ->> ${i}`).join(", ");
  return sql`SELECT ${sql.raw(columns)} FROM json_each(${JSON.stringify(rows)}) WHERE true`;
}

export const oneOf = (values: (string | number)[]): SQL =>
  sql`(SELECT value FROM json_each(${JSON.stringify(values)}))`;

export function isUniqueViolation(error: unknown): boolean {
  return (
    error instanceof Error && (error.message.includes("UNIQUE constraint failed") || isUniqueViolation(error.cause))
  );
}
