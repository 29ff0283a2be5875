import type { Cell, TableCursor, TableRows } from "../domain/backup.ts";

// Reads any SQLite database page by page, whatever its tables. D1 and the objects both use it.

export type Read = <Row>(query: string, ...bindings: Cell[]) => Row[] | Promise<Row[]>;

const ROWS_PER_READ = 10_000;
/** Counted for each value on top of its bytes. */
const CELL_BYTES = 4;

export const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;
export const listOf = (names: string[]): string => names.map(quoted).join(", ");
export const marksFor = (values: unknown[]): string => values.map(() => "?").join(", ");

export function insertInto({ name, columns }: TableRows, source: string): string {
  return `INSERT INTO ${quoted(name)} (${listOf(columns)}) ${source} ON CONFLICT DO NOTHING`;
}

/** Leaves out the tables that SQLite, Cloudflare and wrangler keep for themselves. */
export const OWN_TABLES = `SELECT name FROM sqlite_master WHERE type = 'table'
  AND name NOT GLOB 'sqlite_*' AND name NOT GLOB '_*' AND name <> 'd1_migrations' ORDER BY name`;

function cellOf(value: unknown, table: string): Cell {
  if (value === null || typeof value === "string" || Number.isFinite(value)) return value as Cell;
  throw new Error(`${table} holds a value that JSON cannot carry`);
}

export function tableRows(name: string, records: Record<string, unknown>[]): TableRows {
  const rows = records.map((record) => Object.values(record).map((value) => cellOf(value, name)));
  return { name, columns: Object.keys(records[0] ?? {}), rows };
}

interface Stretch {
  table: TableRows;
  bytes: number;
  after: Cell[];
}

/** Measures before it reads, since any row may hold 2 MB. It takes at least one row. */
async function readStretch(read: Read, { table, after }: TableCursor, budget: number): Promise<Stretch | null> {
  if (!after && (await read(`SELECT 1 FROM ${quoted(table)} LIMIT 1`)).length === 0) return null;
  const columns = await read<{ name: string; pk: number }>(`PRAGMA table_info(${quoted(table)})`);
  const primary = columns.filter(({ pk }) => pk > 0).toSorted((a, b) => a.pk - b.pk);
  const key = primary.length > 0 ? primary.map(({ name }) => name) : ["rowid"];
  const where = after ? `WHERE (${listOf(key)}) > (${marksFor(key)})` : "";
  const range = `FROM ${quoted(table)} ${where} ORDER BY ${listOf(key)} LIMIT ?`;
  const size = columns.map(({ name }) => `coalesce(length(CAST(${quoted(name)} AS BLOB)), 0) + ${CELL_BYTES}`);
  const sizes = await read<{ size: number }>(
    `SELECT ${size.join(" + ")} AS size ${range}`,
    ...(after ?? []),
    ROWS_PER_READ,
  );
  let [count, bytes] = [0, 0];
  for (const row of sizes) {
    if (count > 0 && bytes + row.size > budget) break;
    count++;
    bytes += row.size;
  }
  const selected = primary.length > 0 ? "*" : "rowid AS rowid, *";
  const records = await read<Record<string, Cell>>(`SELECT ${selected} ${range}`, ...(after ?? []), count);
  const last = records.at(-1);
  if (!last) return null;
  return { table: tableRows(table, records), bytes, after: key.map((name) => last[name] ?? null) };
}

/**
 * About `budget` bytes of rows, and one row more at most. Tables go by name, then those in `last` in that order. Inside
 * an object nothing else runs meanwhile, so a page is one instant.
 */
export async function readTables(
  read: Read,
  from: TableCursor | null,
  budget: number,
  last: string[],
): Promise<{ tables: TableRows[]; next: TableCursor | null }> {
  const names = (await read<{ name: string }>(OWN_TABLES)).map(({ name }) => name);
  const order = names.toSorted((a, b) => last.indexOf(a) - last.indexOf(b));
  const tables: TableRows[] = [];
  let left = budget;
  for (const table of order.slice(from ? order.indexOf(from.table) : 0)) {
    // A table ends at the first read that finds nothing, so a row that moves to its end meanwhile is still seen.
    for (let after = table === from?.table ? from.after : null; ;) {
      if (left <= 0) return { tables, next: { table, after } };
      const stretch = await readStretch(read, { table, after }, left);
      if (!stretch) break;
      tables.push(stretch.table);
      left -= stretch.bytes;
      after = stretch.after;
    }
  }
  return { tables, next: null };
}
