import { usage } from "../platform/usage.ts";

const ATTEMPTS = 3;

/** The errors for which Cloudflare advises a retry. An overload or a timeout is not one: a retry would add to it. */
const TRANSIENT = [
  "Network connection lost",
  "storage caused object to be reset",
  "reset because its code was updated",
  "Replica disconnected from primary",
  "transient issue on remote node",
];

function isTransient(error: unknown): boolean {
  if (!(error instanceof Error) || ("overloaded" in error && error.overloaded === true)) return false;
  return TRANSIENT.some((text) => error.message.includes(text));
}

interface Query {
  text: string;
  values: unknown[];
}

interface Statement extends Query {
  bind(...values: unknown[]): Statement;
  all<Row>(): Promise<D1Result<Row>>;
  run(): Promise<D1Result>;
  raw(): Promise<unknown[][]>;
}

/**
 * The part of D1's interface that Drizzle uses. It counts every query in `usage`, and retries reads after a transient
 * error. A write that failed may have been made, so it is retried only if the connection is `idempotent`.
 */
export class Connection {
  readonly #database: D1Database;
  readonly #idempotent: boolean;

  constructor(database: D1Database, idempotent: boolean) {
    this.#database = database;
    this.#idempotent = idempotent;
  }

  prepare(text: string, values: unknown[] = []): Statement {
    const all = async <Row>(query = text): Promise<D1Result<Row>> =>
      (await this.batch<Row>([{ text: query, values }]))[0] as D1Result<Row>;
    // D1's own `raw` reports no row counts. `all` keys rows by column name, which a subquery makes unique in a join.
    const raw = async (): Promise<unknown[][]> => {
      const { results } = await all<object>(/^select .* join /is.test(text) ? `select * from (${text})` : text);
      return results.map((row) => Object.values(row));
    };
    return { text, values, bind: (...bound) => this.prepare(text, bound), all, run: all, raw };
  }

  async batch<Row>(queries: Query[]): Promise<D1Result<Row>[]> {
    const repeatable = this.#idempotent || queries.every(({ text }) => /^\s*select\b/i.test(text));
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.#send<Row>(queries);
      } catch (error) {
        if (!repeatable || attempt === ATTEMPTS || !isTransient(error)) throw error;
        await scheduler.wait(Math.random() * 50 * 2 ** attempt);
      }
    }
  }

  async #send<Row>(queries: Query[]): Promise<D1Result<Row>[]> {
    const statements = queries.map(({ text, values }) => this.#database.prepare(text).bind(...values));
    usage.databaseQueries += statements.length;
    const [only] = statements.length === 1 ? statements : [];
    const results = only ? [await only.all<Row>()] : await this.#database.batch<Row>(statements);
    for (const { meta } of results) {
      usage.rowsRead += meta.rows_read;
      usage.rowsWritten += meta.rows_written;
    }
    return results;
  }
}
