import { nameKey } from "./community.ts";

// A scope names what a write changed, so that its author's next reads of it can skip the caches.

export const EVERYTHING = "*";
/** A write was acknowledged before its post had it, so even a read that began after it may lack it. */
export const LATE_WRITE = "late";
export const ANY_FEED = "feed:";
export const ANY_THREAD = "post:";

export const threadScope = (post: number): string => `${ANY_THREAD}${post}`;
export const feedScope = (subreddit: string): string => `${ANY_FEED}${nameKey(subreddit)}`;
export const settingsScope = (subreddit: string): string => `settings:${nameKey(subreddit)}`;

/** Whether any of the `recent` scopes falls under `scope`. */
export const wroteTo = (recent: string[], scope: string): boolean =>
  recent.some(
    (written) => written === EVERYTHING || (scope.endsWith(":") ? written.startsWith(scope) : written === scope),
  );
