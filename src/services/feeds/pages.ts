import { ALL } from "../../domain/community.ts";
import { MAX_REPLY_BYTES } from "../../domain/content.ts";
import { FEED_SORTS, type FeedPosition, NO_ROUND, type Position, type Window, WINDOWS } from "../../domain/ranking.ts";
import { tickOf } from "../../domain/time.ts";
import { ANY_FEED, feedScope } from "../../domain/scopes.ts";
import type { Listing } from "../../domain/views/items.ts";
import { badCursor, cursorFormat } from "../../platform/cursors.ts";
import { pageOf, type PageRequest } from "../paging.ts";
import type { Query, Wrote } from "../read-cache.ts";
import { SharedPage } from "../shared-page.ts";
import { readSiteWide, suitsSiteWide } from "./front.ts";
import { type Ordering, readOrder } from "./order.ts";

export const FRONT_SORTS = [...FEED_SORTS, "balanced"] as const;

const ALL_DEPTH = 1000;
/** How many posts of a front page `all` may serve. The cursor lists them. */
const MOST_LISTED = 100;
/** HTML can take five times the bytes of the same cards as JSON. Only very long links and titles come near this. */
const MAX_PAGE_BYTES = MAX_REPLY_BYTES / 6;

/** One post's position under a sort, by each of its scores. */
export type Positions = Record<"home" | "siteWide", Position>;

export interface FeedRequest extends PageRequest {
  sort?: Ordering["sort"] | undefined;
  t?: Window | undefined;
  /** Where to start when there is no cursor. */
  from?: Positions;
}

/** Which posts a feed draws on. */
export interface Source {
  /** Cursors are valid within one scope. */
  scope: string;
  /** The same for any two sources with the same scope and subreddits. */
  key: string;
  subreddits: string[];
  /** They are known to exist, so `all` may stand in for their rankings. */
  areSubscribed?: true;
}

/**
 * `all` hears of a vote a moment later than its subreddit does, so a position in its order is no place to go on from in
 * theirs. After a page from `all`, the next is read from the top, without the posts that were `seen`.
 */
interface Start extends Pick<Ordering, "sort" | "window" | "tick" | "edge"> {
  after: FeedPosition | null;
  served: number;
  seen: number[];
}

// Clients hold cursors, so each field keeps its place.
const format = cursorFormat("sort", "window", "tick", "rewinds", "round", "key", "id", "served");

export const hasWindows = (sort: Ordering["sort"]): boolean => sort === "top" || sort === "controversial";

/** A cursor pins the order to the tick of the first page. It remembers its sort and window, which may be left out. */
function startOf(scope: string, isSiteWide: boolean, { sort, t, cursor, from }: FeedRequest): Start {
  if (cursor === undefined) {
    const window = sort && hasWindows(sort) ? (t ?? "day") : "all";
    const after = (isSiteWide ? from?.siteWide : from?.home) ?? null;
    return { sort: sort ?? "hot", window, tick: tickOf(Date.now()), after, served: 0, seen: [] };
  }
  const { tick, served, round, key, id, list: seen, ...made } = format.open(scope, cursor);
  const [madeSort = "hot", window = "all"] = [FRONT_SORTS[made.sort], WINDOWS[made.window]];
  if (madeSort !== (sort ?? madeSort) || (hasWindows(madeSort) && window !== (t ?? window))) throw badCursor();
  const last = { round, key, id };
  return {
    sort: madeSort,
    window,
    tick,
    served,
    seen,
    ...(made.rewinds === 1 ? { after: null, edge: last } : { after: last }),
  };
}

async function buildPage(
  { scope, key, subreddits, areSubscribed }: Source,
  request: FeedRequest,
  wrote: Wrote,
): Promise<SharedPage<Listing>> {
  const isSiteWide = subreddits[0] === ALL;
  const { after, served, seen, ...order } = startOf(scope, isSiteWide, request);
  const left = isSiteWide ? ALL_DEPTH - served : Infinity;
  const isFresh = (subreddit: string): boolean => wrote(subreddit === ALL ? ANY_FEED : feedScope(subreddit));
  const count = Math.min(request.limit + 1 + seen.length, left);
  const query = { ...order, subreddits, after, count };
  // An author's own post is sure to be in its subreddit's ranking, but may still be on its way to `all`.
  const mayAsk = areSubscribed && (order.sort === "new" || (!after && seen.length + request.limit <= MOST_LISTED));
  const asksSiteWide = mayAsk && suitsSiteWide(key, query) && !wrote(ANY_FEED);
  const merged = asksSiteWide ? await readSiteWide(key, query) : null;
  const read = merged ?? (count > 0 ? await readOrder({ ...query, isFresh }, after, count) : []);
  const entries = read.filter(({ id }) => !seen.includes(id));
  let bytes = 0;
  const fitting = entries.filter(({ json }) => (bytes += Buffer.byteLength(json)) <= MAX_PAGE_BYTES).length;
  const limit = Math.min(request.limit, fitting);
  // No vote moves a post in the order by time.
  const rewinds = merged !== null && order.sort !== "new";
  const [page, next] = pageOf(entries, limit, (last) => {
    const passed = read.slice(0, read.indexOf(last) + 1).map(({ id }) => id);
    const place = { tick: order.tick, round: last.round ?? NO_ROUND, key: last.key, id: last.id };
    const [sort, window] = [FRONT_SORTS.indexOf(order.sort), WINDOWS.indexOf(order.window)];
    const listed = rewinds ? [...new Set([...seen, ...passed])] : seen.filter((id) => !passed.includes(id));
    return format.seal(scope, { ...place, sort, window, rewinds: Number(rewinds), served: served + limit }, listed);
  });
  const json = `{"posts":[${page.map((entry) => entry.json).join()}],"next_cursor":${JSON.stringify(next)}}`;
  return new SharedPage(
    json,
    page.map(({ id }) => id),
  );
}

/** The read cache's query for a page that every viewer shares. */
export function feedPage(source: Source, request: FeedRequest): Query<SharedPage<Listing>> & { scope: string } {
  const key = `${source.key} ${request.sort} ${request.t} ${request.limit} ${request.from?.home.id} ${request.cursor ?? ""}`;
  const isCommon = source.subreddits.length === 1 && request.cursor === undefined && !request.from;
  const codec = isCommon ? SharedPage : undefined;
  return { key, scope: ANY_FEED, isDerived: true, codec, load: (_, wrote) => buildPage(source, request, wrote) };
}
