import type { Cell, Migration, TableCursor, TableRows } from "../domain/backup.ts";
import { databaseCount, execute, type Statement } from "./connect.ts";
import { insertInto, marksFor, OWN_TABLES, quoted, type Read, readTables } from "./tables.ts";

/** Several rows go back in as one JSON parameter of at most 2 MB, and JSON can take six bytes for one. */
const PAGE_BYTES = 300_000;
/** A table is read before those that it refers to, so that every row it names is in the backup too. */
const READ_LAST = ["subreddits", "usernames", "shards"];

export const reader =
  (database: number): Read =>
  async <Row>(sql: string, ...params: Cell[]) =>
    (await execute<Row>([{ sql, params }], database)).flat();

export const everyDatabase = (): number[] => Array.from({ length: databaseCount() }, (_, i) => i);

/** How many migrations have run. */
export async function databaseSchema(database: number): Promise<number> {
  return (await reader(database)("SELECT 1 FROM d1_migrations")).length;
}

export function readDatabase(database: number, from: TableCursor | null): ReturnType<typeof readTables> {
  return readTables(reader(database), from, PAGE_BYTES, READ_LAST);
}

/** A row that is there already stays as it is, so a repeat is harmless. */
export async function loadDatabase(database: number, tables: TableRows[]): Promise<void> {
  const insert = (table: TableRows): Statement => {
    const { columns, rows } = table;
    if (rows.length === 1) return { sql: insertInto(table, `VALUES (${marksFor(columns)})`), params: rows.flat() };
    const values = columns.map((_, i) => `value ->> ${i}`).join(", ");
    return { sql: insertInto(table, `SELECT ${values} FROM json_each(?) WHERE true`), params: [JSON.stringify(rows)] };
  };
  await execute(tables.map(insert), database, true);
}

async function tableNames(database: number): Promise<string[]> {
  return (await reader(database)<{ name: string }>(OWN_TABLES)).map(({ name }) => name);
}

export async function tablesWithRows(database: number): Promise<string[]> {
  const filled = [];
  for (const name of await tableNames(database)) {
    if ((await reader(database)(`SELECT 1 FROM ${quoted(name)} LIMIT 1`)).length > 0) filled.push(name);
  }
  return filled;
}

/** Leaves exactly these migrations applied, in one transaction. Going back drops every table. */
export async function migrateTo(database: number, migrations: Migration[]): Promise<void> {
  const applied = await databaseSchema(database);
  const goesBack = applied > migrations.length;
  const undo = goesBack
    ? [...(await tableNames(database)).map((name) => `DROP TABLE ${quoted(name)}`), "DELETE FROM d1_migrations"]
    : [];
  const plain = (sql: string): Statement => ({ sql, params: [] });
  const steps = migrations
    .slice(goesBack ? 0 : applied)
    .flatMap(({ name, statements }) => [
      ...statements.map(plain),
      { sql: "INSERT INTO d1_migrations (name) VALUES (?)", params: [name] },
    ]);
  await execute([...undo.map(plain), ...steps], database);
}
