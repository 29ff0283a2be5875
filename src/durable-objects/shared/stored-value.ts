import type { Sql } from "./sql.ts";

/** One JSON document in an object, read once and then served from memory. Saving it writes one row. */
export class StoredValue<Value> {
  readonly #sql: Sql;
  readonly #name: string;
  readonly #initial: () => Value;
  #value: Value | undefined;

  constructor(sql: Sql, name: string, initial: () => Value) {
    this.#sql = sql;
    this.#name = name;
    this.#initial = initial;
    sql.onRollback(() => (this.#value = undefined));
  }

  get value(): Value {
    if (this.#value !== undefined) return this.#value;
    const row =
      this.#sql.exists && this.#sql.first<{ value: string }>("SELECT value FROM facts WHERE name = ?", this.#name);
    return (this.#value = row ? (JSON.parse(row.value) as Value) : this.#initial());
  }

  save(value: Value = this.value): void {
    this.#sql.run("INSERT OR REPLACE INTO facts VALUES (?, ?)", this.#name, JSON.stringify(value));
    this.#value = value;
  }
}
