import { LRUCache } from "lru-cache";
import { accountOfToken } from "../../../domain/ids.ts";
import { EVERYTHING } from "../../../domain/scopes.ts";
import { SECOND } from "../../../domain/time.ts";
import { StoredValue } from "../../shared/stored-value.ts";
import type { Sql } from "../../shared/sql.ts";

/** Longer than any cache that could hide a write. */
const RECENT = 4 * SECOND;
/** A vote is normally delivered within this time. */
const DELIVERY = 4 * SECOND;
/** How long a delivered vote can still be missing from a cached score. */
const CACHED = 2 * SECOND;

/**
 * What each account changed in the last seconds. It lives in memory, and only the time until which any of it matters is
 * stored. A shard that restarts before that time says that everything was written; one that wakes from sleep need not.
 */
export class RecentWrites {
  readonly #mattersUntil: StoredValue<number>;
  readonly #forgottenUntil: number;
  readonly #writes = new LRUCache<number, Map<string, number>>({ max: 10_000 });
  /** Deliveries of acknowledged writes that are under way, with their authors. */
  readonly #deliveries = new Map<Promise<void>, number[]>();
  /** The oldest overdue write that was seen waiting since `from`, and in the period before that. */
  #overdue = { from: 0, since: Infinity, before: Infinity };

  constructor(sql: Sql) {
    this.#mattersUntil = new StoredValue(sql, "recent_writes_until", () => 0);
    // A shard that is being restored cannot be read yet.
    this.#forgottenUntil = sql.version > 0 ? Math.min(this.#mattersUntil.value, Date.now() + RECENT) : 0;
  }

  /** A backlog that this has seen is remembered for as long as a score from before its delivery can be cached. */
  unsettledSince(oldestPendingAt: number, now: number): number {
    if (now - this.#overdue.from >= CACHED) this.#overdue = { from: now, since: Infinity, before: this.#overdue.since };
    if (oldestPendingAt < now - DELIVERY) this.#overdue.since = Math.min(this.#overdue.since, oldestPendingAt);
    return Math.min(now - DELIVERY - CACHED, this.#overdue.since, this.#overdue.before);
  }

  /** Call inside a transaction. */
  note(account: number, scopes: string[], now: number): void {
    // Storing a later time than is needed makes this one row in four seconds at most. Sleep takes ten.
    if (scopes.length > 0 && this.#mattersUntil.value < now + RECENT) this.#mattersUntil.save(now + 2 * RECENT);
    const writes = this.#writes.get(account) ?? new Map<string, number>();
    for (const [scope, at] of writes) if (now - at > RECENT) writes.delete(scope);
    for (const scope of scopes) writes.set(scope, now);
    this.#writes.set(account, writes);
  }

  /** Holds these accounts' next calls until `delivery`, which never rejects, has ended. */
  holdUntil(delivery: Promise<void>, accounts: number[]): void {
    this.#deliveries.set(delivery, accounts);
    void delivery.then(() => this.#deliveries.delete(delivery));
  }

  /** Waits until the posts have what these accounts wrote, which is nearly always so already. */
  async delivered(accounts: ({ id: number } | { token: string })[]): Promise<void> {
    for (const [delivery, authors] of this.#deliveries)
      if (accounts.some((who) => authors.includes("id" in who ? who.id : (accountOfToken(who.token) ?? 0))))
        await delivery;
  }

  of(account: number, now: number): string[] {
    if (now <= this.#forgottenUntil) return [EVERYTHING];
    const writes = this.#writes.peek(account);
    return writes ? [...writes].flatMap(([scope, at]) => (now - at <= RECENT ? [scope] : [])) : [];
  }
}
