import { ALL } from "../../domain/community.ts";
import { mergeRuns, type Run } from "../../domain/merge.ts";
import { byRound, type FeedPosition, inOrder, NO_ROUND } from "../../domain/ranking.ts";
import { SUBREDDIT_NAME } from "../../domain/text.ts";
import { ANY_FEED } from "../../domain/scopes.ts";
import { rankingObject, RANKINGS_AT_ONCE } from "../../durable-objects/ranking/client.ts";
import type { FrontQuery, SliceEntry, SliceQuery } from "../../durable-objects/ranking/messages.ts";
import { communityOf } from "../../durable-objects/shared/communities.ts";
import { mapBounded } from "../../platform/concurrency.ts";
import { LIST_SIZES } from "../paging.ts";
import { readCached } from "../read-cache.ts";

/** Past this many subreddits few of each one's posts make the page, so first slices are short. */
const MANY = 50;

export interface Ordering extends Omit<FrontQuery, "after" | "count"> {
  /** Whether a subreddit must be read past the cache. */
  isFresh: (subreddit: string) => boolean;
}

type Start = Pick<SliceQuery, "sort" | "part" | "after">;

async function loadSlice(subreddit: string, query: SliceQuery): Promise<SliceEntry[]> {
  const entries = SUBREDDIT_NAME.test(subreddit) ? await rankingObject(subreddit).slice(query) : null;
  if (!entries && subreddit !== ALL) await communityOf(subreddit);
  return entries ?? [];
}

/** One subreddit's ordering from the query's position onward. Later slices hold `further` entries. */
async function readRun(
  subreddit: string,
  query: SliceQuery,
  further: number,
  isFresh: boolean,
): Promise<Run<SliceEntry>> {
  const { sort, window, part, tick, after, edge, count } = query;
  const key = `slice ${subreddit} ${sort} ${window} ${part} ${tick} ${after?.key} ${after?.id} ${edge?.id} ${count}`;
  const entries = await readCached({ key, scope: ANY_FEED, load: () => loadSlice(subreddit, query) }, () => isFresh);
  const last = entries.at(-1);
  if (!last || (entries.length < count && !last.isCut)) return { entries, next: null };
  const rest = { ...query, part: last.round ?? part, after: { key: last.key, id: last.id }, count: further };
  return { entries, next: () => readRun(subreddit, rest, further, isFresh) };
}

function readRuns(
  { subreddits, window, tick, edge, isFresh }: Ordering,
  start: Start,
  count: number,
): Promise<Run<SliceEntry>[]> {
  // Pages of different sizes share the usual slice.
  const further = Math.min(Math.max(count, LIST_SIZES.usual + 1), LIST_SIZES.most + 1);
  const query = { ...start, window, tick, edge, count: subreddits.length > MANY ? 4 : further };
  const width = Math.min(subreddits.length, RANKINGS_AT_ONCE);
  return mapBounded(subreddits, width, (subreddit) => readRun(subreddit, query, further, isFresh(subreddit)));
}

/** Round k takes each subreddit's k-th hottest post of the last week. The posts that are in no round follow, by hot. */
async function readBalanced(ordering: Ordering, after: FeedPosition | null, count: number): Promise<SliceEntry[]> {
  const round = after ? (after.round ?? NO_ROUND) : 0;
  const runs = round === NO_ROUND ? [] : await readRuns(ordering, { sort: "hot", part: round, after }, count);
  const rounds = await mergeRuns(runs, byRound, count);
  if (rounds.length === count) return rounds;
  const rest = await readRuns(ordering, { sort: "hot", part: "rest", after: round === NO_ROUND ? after : null }, count);
  return [...rounds, ...(await mergeRuns(rest, inOrder, count - rounds.length))];
}

/** The next `count` posts of the subreddits together: an exact merge, at any depth. */
export async function readOrder(ordering: Ordering, after: FeedPosition | null, count: number): Promise<SliceEntry[]> {
  const { sort } = ordering;
  if (sort === "balanced") return readBalanced(ordering, after, count);
  return mergeRuns(await readRuns(ordering, { sort, after }, count), inOrder, count);
}
