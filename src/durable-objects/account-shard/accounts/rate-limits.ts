import { LRUCache } from "lru-cache";
import { isRefused, type Refused } from "../../../domain/errors.ts";
import { spend } from "../../../domain/rate-limit.ts";
import { SECOND } from "../../../domain/time.ts";
import { type LimitName, rateLimit } from "../../../platform/settings.ts";
import type { Sql } from "../../shared/sql.ts";
import type { Account, Accounts } from "./accounts.ts";

/** Too frequent to store: a row for each vote or read would double the bill. */
const IN_MEMORY: LimitName[] = ["ADDRESS_VOTES", "ADDRESS_LOOKUPS"];
/** An idle object loses its memory after this long, so an account's bucket that refills sooner need not be stored. */
const HIBERNATION = 10 * SECOND;
/** What a failed log-in costs the account as a whole, beside the one token that it costs at its address. */
const OVERALL_COST = 0.1;

/** Token buckets, for an account or for any other subject. Subjects hold keyed hashes, never addresses. */
export class RateLimits {
  readonly #sql: Sql;
  readonly #accounts: Accounts;
  readonly #inMemory = new LRUCache<string, number>({ max: 20_000 });

  constructor(sql: Sql, accounts: Accounts) {
    this.#sql = sql;
    this.#accounts = accounts;
  }

  charge(name: LimitName, subject: Account | string, now: number, cost = 1): Refused | null {
    const held = typeof subject === "string" ? this.#fullAt(name, subject) : subject.buckets[name];
    const fullAt = spend(rateLimit(name), held ?? 0, now, cost);
    if (isRefused(fullAt)) return fullAt;
    if (typeof subject !== "string") {
      subject.buckets[name] = fullAt;
      if (fullAt - now > HIBERNATION) this.#accounts.save(subject);
    } else if (IN_MEMORY.includes(name)) this.#inMemory.set(`${name}:${subject}`, fullAt);
    else this.#sql.run("INSERT OR REPLACE INTO throttles VALUES (?, ?)", `${name}:${subject}`, Math.ceil(fullAt));
    return null;
  }

  /**
   * Counts a log-in as failed until `refundLogin`, so that guesses made at once are counted too. The limit per address
   * keeps a stranger from locking an account out, and the looser one overall keeps many addresses from helping.
   */
  chargeLogin(id: number, address: string | null, now: number): Refused | null {
    return (
      this.charge("FAILED_LOGINS", `${id}:${address}`, now) ?? this.charge("FAILED_LOGINS", `${id}`, now, OVERALL_COST)
    );
  }

  refundLogin(id: number, address: string | null): void {
    const { interval } = rateLimit("FAILED_LOGINS");
    const refund = "UPDATE throttles SET full_at = full_at - ? WHERE key = ?";
    this.#sql.run(refund, Math.ceil(interval), `FAILED_LOGINS:${id}:${address}`);
    this.#sql.run(refund, Math.ceil(interval * OVERALL_COST), `FAILED_LOGINS:${id}`);
  }

  #fullAt(name: LimitName, subject: string): number | undefined {
    const key = `${name}:${subject}`;
    if (IN_MEMORY.includes(name)) return this.#inMemory.get(key);
    return this.#sql.first<{ full_at: number }>("SELECT full_at FROM throttles WHERE key = ?", key)?.full_at;
  }
}
