import { LRUCache } from "lru-cache";
import { isRefused, type Refused } from "../../domain/errors.ts";
import { type RateLimit, spend } from "../../domain/rate-limit.ts";
import { type LimitName, rateLimit } from "../../platform/settings.ts";
import type { Sql } from "../shared/sql.ts";

/** Too frequent to store: a row for each vote or read would double the bill. */
const IN_MEMORY: LimitName[] = ["ADDRESS_VOTES", "ADDRESS_LOOKUPS"];

/** The limit as it applies to one request of this cost. A request that costs more than a full bucket takes it all. */
export function limitFor(name: LimitName, cost: number): RateLimit {
  const limit = rateLimit(name);
  const tokens = Math.min(cost, limit.burst);
  return tokens === 1 ? limit : { what: limit.what, burst: limit.burst / tokens, interval: limit.interval * tokens };
}

/** Rate limits that belong to an address rather than to an account. Keys hold keyed hashes, never addresses. */
export class Throttles {
  readonly #sql: Sql;
  readonly #inMemory = new LRUCache<string, number>({ max: 20_000 });

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  charge(name: LimitName, subject: string, now: number, cost = 1): Refused | null {
    const [key, inMemory] = [`${name}:${subject}`, IN_MEMORY.includes(name)];
    const held = inMemory
      ? this.#inMemory.get(key)
      : this.#sql.first<{ fullAt: number }>("SELECT full_at AS fullAt FROM throttles WHERE key = ?", key)?.fullAt;
    const fullAt = spend(limitFor(name, cost), held ?? 0, now);
    if (isRefused(fullAt)) return fullAt;
    if (inMemory) this.#inMemory.set(key, fullAt);
    else this.#sql.run("INSERT OR REPLACE INTO throttles VALUES (?, ?)", key, Math.ceil(fullAt));
    return null;
  }

  refund(name: LimitName, subject: string, cost = 1): void {
    const amount = Math.ceil(limitFor(name, cost).interval);
    this.#sql.run("UPDATE throttles SET full_at = full_at - ? WHERE key = ?", amount, `${name}:${subject}`);
  }
}
