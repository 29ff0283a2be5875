import { LRUCache } from "lru-cache";
import { nameKey } from "../../domain/community.ts";
import { SECOND } from "../../domain/time.ts";

/** Longer than any cache that could hide a write. */
const RECENT = 4 * SECOND;
/** A vote is normally delivered within this time. */
const DELIVERY = 4 * SECOND;
/** How long a delivered vote can still be missing from a cached score. */
const CACHED = 2 * SECOND;
export const EVERYTHING = "*";
export const ANY_FEED = "feed:";
export const ANY_THREAD = "post:";

export const threadScope = (post: number): string => `${ANY_THREAD}${post}`;
export const feedScope = (subreddit: string): string => `${ANY_FEED}${nameKey(subreddit)}`;
export const charterScope = (subreddit: string): string => `charter:${nameKey(subreddit)}`;

/** Whether the viewer must be given a read that skips the cache. */
export const wroteTo = (recent: string[], scope: string): boolean =>
  recent.some(
    (written) => written === EVERYTHING || (scope.endsWith(":") ? written.startsWith(scope) : written === scope),
  );

/** What each account changed in the last seconds. It lives in memory, so a shard that has just woken assumes the worst. */
export class RecentWrites {
  readonly #wokeAt = Date.now();
  readonly #writes = new LRUCache<number, Map<string, number>>({ max: 10_000 });
  /** The oldest overdue write that was seen waiting since `from`, and in the period before that. */
  #overdue = { from: 0, since: Infinity, before: Infinity };

  /** Votes cast from the returned time on may be missing from a cached score. Earlier ones are in every copy. */
  unsettledSince(oldestPendingAt: number, now: number): number {
    if (now - this.#overdue.from >= CACHED) this.#overdue = { from: now, since: Infinity, before: this.#overdue.since };
    if (oldestPendingAt < now - DELIVERY) this.#overdue.since = Math.min(this.#overdue.since, oldestPendingAt);
    return Math.min(now - DELIVERY - CACHED, this.#overdue.since, this.#overdue.before);
  }

  note(account: number, scopes: string[], now: number): void {
    const writes = this.#writes.get(account) ?? new Map<string, number>();
    for (const [scope, at] of writes) if (now - at > RECENT) writes.delete(scope);
    for (const scope of scopes) writes.set(scope, now);
    this.#writes.set(account, writes);
  }

  of(account: number, now: number): string[] {
    if (now - this.#wokeAt <= RECENT) return [EVERYTHING];
    const writes = this.#writes.peek(account);
    return writes ? [...writes].flatMap(([scope, at]) => (now - at <= RECENT ? [scope] : [])) : [];
  }
}
