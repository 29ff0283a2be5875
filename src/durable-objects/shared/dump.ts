import { insertInto, marksFor, OWN_TABLES, quoted, readTables } from "../../db/tables.ts";
import type { Page, TableCursor } from "../../domain/backup.ts";
import { FACTS_TABLE, type Sql } from "./sql.ts";

const PAGE_BYTES = 500_000;

export type Contents = Pick<Page, "schema" | "tables">;

/** One page of an object's tables, or null if it stores nothing. The tables in `last` are read last, in that order. */
export async function dumpPage(
  sql: Sql,
  from: TableCursor | null,
  last: string[],
): Promise<(Contents & { next: TableCursor | null }) | null> {
  return sql.exists ? { schema: sql.version, ...(await readTables(sql.all.bind(sql), from, PAGE_BYTES, last)) } : null;
}

/** Call inside a transaction. */
export function dropTables(sql: Sql): void {
  for (const { name } of sql.all<{ name: string }>(OWN_TABLES)) sql.run(`DROP TABLE ${quoted(name)}`);
  sql.reread();
}

/**
 * Stores a page in the schema that it was written in, and leaves the object closed. A row that is there already stays
 * as it is, so a repeat is harmless. Call inside a transaction.
 */
export function loadPage(sql: Sql, steps: readonly string[], { schema, tables }: Contents): void {
  if (sql.version >= 0) {
    dropTables(sql);
    for (const step of [FACTS_TABLE, ...steps.slice(0, schema)]) sql.run(step);
    sql.run("INSERT INTO facts VALUES ('schema', ?)", `${-schema}`);
    sql.reread();
  }
  for (const table of tables) {
    const statement = insertInto(table, `VALUES (${marksFor(table.columns)})`);
    for (const row of table.rows) sql.run(statement, ...row);
  }
}

/** Opens an object that `loadPage` filled, and migrates it. Call inside a transaction. */
export function finishLoading(sql: Sql): void {
  sql.run("UPDATE facts SET value = ? WHERE name = 'schema'", `${Math.abs(sql.version)}`);
  sql.reread();
  sql.create();
}
