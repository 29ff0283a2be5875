import { type SQL, sql } from "drizzle-orm";
import type { BatchItem, BatchResponse } from "drizzle-orm/batch";
import { SQLiteAsyncDialect } from "drizzle-orm/sqlite-core";
import { drizzle } from "drizzle-orm/sqlite-proxy";
import { unavailable } from "../domain/errors.ts";
import { env } from "../env.ts";
import { withRetries, withTimeout } from "../platform/concurrency.ts";
import { causeOf, logFailure } from "../platform/log.ts";
import { usage } from "../platform/usage.ts";

/** The errors for which Cloudflare advises a retry. An overload or a timeout is not one: a retry would add to it. */
const TRANSIENT = [
  "Network connection lost",
  "storage caused object to be reset",
  "reset because its code was updated",
  "Replica disconnected from primary",
  "transient issue on remote node",
];

/** Writes rely on these constraints to settle races, so breaking one is no fault. */
const CONFLICTS = {
  unique: "UNIQUE constraint failed",
  precondition: "NOT NULL constraint failed: subreddits.version",
};

export const brokeConstraint = (error: unknown, kind: keyof typeof CONFLICTS): boolean =>
  causeOf(error).includes(CONFLICTS[kind]);

const binding = (number: number): D1Database | undefined => (number === 0 ? env.DB : env[`DB_${number}`]);

/** `DB`, then `DB_1`, `DB_2` and so on, for as long as they are bound. */
export function databaseCount(): number {
  let count = 1;
  while (binding(count)) count++;
  return count;
}

export interface Statement {
  sql: string;
  params: unknown[];
}

async function send<Row>(statements: Statement[], database: number): Promise<Row[][]> {
  const bound = binding(database);
  if (!bound) throw new Error(`DB_${database} holds data but is not bound`);
  const prepared = statements.map(({ sql: text, params }) => bound.prepare(text).bind(...params));
  usage.databaseQueries += prepared.length;
  const replies = prepared.length === 1 ? [await prepared[0]!.all<Row>()] : await bound.batch<Row>(prepared);
  return replies.map(({ meta, results }) => {
    usage.rowsRead += meta.rows_read;
    usage.rowsWritten += meta.rows_written;
    return results;
  });
}

/**
 * The one way into D1. It runs the statements as one transaction, and turns a hang or a failure into a 503. A write that
 * failed may have been made, so it is retried only if it is `idempotent`.
 */
export async function execute<Row>(statements: Statement[], database = 0, idempotent = false): Promise<Row[][]> {
  if (statements.length === 0) return [];
  const repeatable = idempotent || statements.every((statement) => /^\s*select\b/i.test(statement.sql));
  const isTransient = (error: unknown): boolean =>
    repeatable && TRANSIENT.some((text) => causeOf(error).includes(text));
  try {
    const replies = withRetries(() => send<Row>(statements, database), isTransient);
    return await withTimeout(replies, "the database");
  } catch (cause) {
    if (!brokeConstraint(cause, "unique") && !brokeConstraint(cause, "precondition"))
      logFailure("database_failed", cause, { database });
    throw Object.assign(unavailable("the database"), { cause });
  }
}

/** Drizzle takes each row as a list. D1 keys rows by column name, which a subquery makes unique in a join. */
async function executeBuilt(statements: Statement[]): Promise<{ rows: unknown[][] }[]> {
  const distinct = statements.map((one) =>
    /^select .* join /is.test(one.sql) ? { ...one, sql: `select * from (${one.sql})` } : one,
  );
  return (await execute<object>(distinct)).map((rows) => ({ rows: rows.map((row) => Object.values(row)) }));
}

/** Builds statements for the first database. Run them with `query` or `db.batch`: awaited alone, Drizzle would wrap the 503. */
export const db = drizzle(() => Promise.reject(new Error("run the statement with query()")), executeBuilt);

export const query = async <Built extends BatchItem<"sqlite">>(built: Built): Promise<BatchResponse<[Built]>[0]> =>
  (await db.batch([built]))[0];

const dialect = new SQLiteAsyncDialect();

/** Runs plain SQL, with retries. A write must leave the same rows when it runs twice. */
export async function idempotentQuery<Row>(statement: SQL, database = 0): Promise<Row[]> {
  return (await execute<Row>([dialect.sqlToQuery(statement)], database, true)).flat();
}

/** Any number of rows as one parameter, since a statement takes only 100. It ends in a `WHERE`, which an upsert needs. */
export function selectRows(rows: (string | number | boolean | null)[][]): SQL {
  const columns = (rows[0] ?? []).map((_, i) => `value ->> ${i}`).join(", ");
  return sql`SELECT ${sql.raw(columns)} FROM json_each(${JSON.stringify(rows)}) WHERE true`;
}

export const oneOf = (values: (string | number)[]): SQL =>
  sql`(SELECT value FROM json_each(${JSON.stringify(values)}))`;
