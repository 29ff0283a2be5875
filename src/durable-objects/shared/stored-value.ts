import { LRUCache } from "lru-cache";
import type { Sql } from "./sql.ts";

/** In characters of JSON. */
const LARGE = 2000;

/** Thousands of objects can be awake in one isolate, so their large values share one bound on memory. */
const largeValues = new LRUCache<symbol, NonNullable<unknown>>({ maxSize: 4_000_000 });

/** One JSON document in an object, read once and then served from memory. Saving it writes one row. */
export class StoredValue<Value> {
  readonly #sql: Sql;
  readonly #name: string;
  readonly #initial: () => Value;
  readonly #largeKey: symbol | undefined;
  #value: Value | undefined;

  /** An `evictable` value may be read again at any time, so it must never be changed in place. */
  constructor(sql: Sql, name: string, initial: () => Value, { evictable = false } = {}) {
    this.#sql = sql;
    this.#name = name;
    this.#initial = initial;
    this.#largeKey = evictable ? Symbol() : undefined;
    sql.onRollback(() => this.#forget());
  }

  get value(): Value {
    if (this.#value !== undefined) return this.#value;
    const large = this.#largeKey && largeValues.get(this.#largeKey);
    if (large) return large as Value;
    const row =
      this.#sql.exists && this.#sql.first<{ value: string }>("SELECT value FROM facts WHERE name = ?", this.#name);
    return row ? this.#keep(JSON.parse(row.value) as Value, row.value.length) : this.#keep(this.#initial(), 0);
  }

  save(value: Value = this.value): void {
    const json = JSON.stringify(value);
    this.#sql.run("INSERT OR REPLACE INTO facts VALUES (?, ?)", this.#name, json);
    this.#forget();
    this.#keep(value, json.length);
  }

  #keep(value: Value, size: number): Value {
    if (this.#largeKey && size > LARGE) largeValues.set(this.#largeKey, value ?? undefined, { size });
    else this.#value = value;
    return value;
  }

  #forget(): void {
    this.#value = undefined;
    if (this.#largeKey) largeValues.delete(this.#largeKey);
  }
}
