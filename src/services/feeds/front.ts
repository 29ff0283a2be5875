// When a front page is asked of the site-wide ranking. That is one call in place of one per subreddit, but only people
// with the same subscriptions can share its answer, while everyone shares the subreddits' slices. So it suits an isolate
// that builds few front pages, and `all` turns callers away before it can become the limit of a large site.
import { ALL } from "../../domain/community.ts";
import { MINUTE, PerTick } from "../../domain/time.ts";
import { rankingObject } from "../../durable-objects/ranking/client.ts";
import type { FrontQuery, SliceEntry } from "../../durable-objects/ranking/messages.ts";
import { peekCached, putCached } from "../../platform/cache.ts";
import { SHORT_TIMEOUT_MS, withTimeout } from "../../platform/concurrency.ts";

/** So few are as cheap to ask one by one. */
const FEW_SUBREDDITS = 2;
const PAGES_PER_SECOND = 5;
/** How long `all` is left alone: by every front page if it was busy or down, and by one that it could not help. */
const REST = MINUTE;
const EVERY_PAGE = "unmerged";

const pages = new PerTick();
const keyOf = (source: string, { sort, window }: FrontQuery): string => `unmerged ${source} ${sort} ${window}`;

export function suitsSiteWide(source: string, query: FrontQuery): boolean {
  if (query.subreddits.length <= FEW_SUBREDDITS || Math.max(pages.add(Date.now()), pages.previous) > PAGES_PER_SECOND)
    return false;
  return !peekCached(keyOf(source, query), REST);
}

/** Null if the subreddits must be merged here after all. */
export async function readSiteWide(source: string, query: FrontQuery): Promise<SliceEntry[] | null> {
  if (peekCached(EVERY_PAGE, REST)) return null;
  const reply = await withTimeout(rankingObject(ALL).front(query), ALL, SHORT_TIMEOUT_MS).catch(() => "busy" as const);
  if (Array.isArray(reply)) return reply;
  if (reply === "busy") putCached(EVERY_PAGE, true);
  else if (!query.after && !query.edge) putCached(keyOf(source, query), true);
  return null;
}
