import { RpcTarget } from "cloudflare:workers";
import type { Row } from "../domain/backup.ts";
import { reader } from "./backup.ts";
import { listOf, marksFor, quoted, type Read } from "./tables.ts";

/** The condition that a row of `held` has the values of the JSON object `key`, in the columns that `sample` has. */
const matches = (sample: Row, key: string): string =>
  Object.keys(sample)
    .map((column) => `held.${quoted(column)} = ${key} ->> '${column}'`)
    .join(" AND ");

const join = (table: string, sample: Row): string =>
  `FROM json_each(?) AS wanted CROSS JOIN ${quoted(table)} AS held ON ${matches(sample, "wanted.value")}`;

/** What a repair needs of any SQLite database, in D1 or in an object. A key is the leading columns of an index. */
export class Rows extends RpcTarget {
  readonly #run: Read;

  constructor(run: Read) {
    super();
    this.#run = run;
  }

  /** Keys in order, starting at `from`, of the rows that have the values in `where`. */
  async keys(table: string, from: Row, limit: number, order: "ASC" | "DESC" = "ASC", where: Row = {}): Promise<Row[]> {
    const columns = Object.keys(from);
    const range = `(${listOf(columns)}) ${order === "ASC" ? ">=" : "<="} (${marksFor(columns)})`;
    const conditions = [range, ...Object.keys(where).map((column) => `${quoted(column)} = ?`)];
    const query = `SELECT ${listOf(columns)} FROM ${quoted(table)} WHERE ${conditions.join(" AND ")}
      ORDER BY ${columns.map((column) => `${quoted(column)} ${order}`).join(", ")} LIMIT ?`;
    return this.#run<Row>(query, ...Object.values(from), ...Object.values(where), limit);
  }

  /** For each key, the rows that have it. */
  async find(table: string, keys: Row[]): Promise<Row[][]> {
    if (!keys[0]) return [];
    const found: Row[][] = keys.map(() => []);
    const query = `SELECT wanted.key AS position, held.* ${join(table, keys[0])}`;
    for (const { position, ...row } of await this.#run<Row>(query, JSON.stringify(keys)))
      found[Number(position)]?.push(row);
    return found;
  }

  async update(table: string, changes: { key: Row; set: Row }[]): Promise<void> {
    if (!changes[0]) return;
    const set = Object.keys(changes[0].set).map((column) => `${quoted(column)} = change.value ->> '$.set.${column}'`);
    const query = `UPDATE ${quoted(table)} AS held SET ${set.join(", ")}
      FROM json_each(?) AS change WHERE ${matches(changes[0].key, "change.value -> 'key'")}`;
    await this.#run(query, JSON.stringify(changes));
  }

  /** Deletes those of the rows that are at version 0, so a row that has been delivered again since its reset stays. */
  async deleteReset(table: string, keys: Row[]): Promise<void> {
    if (!keys[0]) return;
    const query = `DELETE FROM ${quoted(table)} WHERE rowid IN (SELECT held.rowid ${join(table, keys[0])}) AND version = 0`;
    await this.#run(query, JSON.stringify(keys));
  }
}

export const databaseRows = (database = 0): Rows => new Rows(reader(database));
