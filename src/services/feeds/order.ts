import { mergeRuns, type Run } from "../../domain/merge.ts";
import { type FeedSort, inOrder, type Position, type Window } from "../../domain/ranking.ts";
import { RANKINGS_AT_ONCE } from "../../durable-objects/ranking/client.ts";
import type { SliceEntry, SliceQuery } from "../../durable-objects/ranking/slices.ts";
import { mapBounded } from "../../platform/concurrency.ts";
import { LIST_SIZES } from "../paging.ts";
import { readRun } from "./runs.ts";

/** The round of the posts that come after all of balanced's rounds, and of every post under another sort. */
const NO_ROUND = Number.MAX_SAFE_INTEGER;
/** Past this many subreddits few of each one's posts make the page, so first slices are short. */
const MANY = 50;

export interface Ordering {
  /** Name keys. */
  subreddits: string[];
  sort: FeedSort | "balanced";
  window: Window;
  tick: number;
  /** Whether a subreddit must be read past the cache. */
  isFresh: (subreddit: string) => boolean;
}

export interface Place extends Position {
  round: number;
}

export type FeedEntry = SliceEntry;

export const roundOf = ({ round = NO_ROUND }: Partial<Place>): number => round;

const byRound = (a: FeedEntry | Place, b: FeedEntry): number => roundOf(a) - roundOf(b) || inOrder(a, b);

type Start = Pick<SliceQuery, "sort" | "part" | "after">;

function readRuns(
  { subreddits, window, tick, isFresh }: Ordering,
  start: Start,
  count: number,
): Promise<Run<SliceEntry>[]> {
  // Pages of different sizes share the usual slice.
  const further = Math.max(count, LIST_SIZES.usual + 1);
  const query = { ...start, window, tick, count: subreddits.length > MANY ? 4 : further };
  const width = Math.min(subreddits.length, RANKINGS_AT_ONCE);
  return mapBounded(subreddits, width, (subreddit) => readRun(subreddit, query, further, isFresh(subreddit)));
}

/** The cursor's round may have been served in part. */
function without({ entries, next }: Run<FeedEntry>, served: Place | null): Run<FeedEntry> {
  return {
    entries: entries.filter((entry) => !served || byRound(served, entry) < 0),
    next: next && (async (): Promise<Run<FeedEntry>> => without(await next(), served)),
  };
}

/** Round k takes each subreddit's k-th hottest post of the last week. The posts that are in no round follow, by hot. */
async function readBalanced(ordering: Ordering, after: Place | null, count: number): Promise<FeedEntry[]> {
  const round = after?.round ?? 0;
  const runs = round === NO_ROUND ? [] : await readRuns(ordering, { sort: "hot", part: round, after: null }, count);
  const rounds = await mergeRuns(
    runs.map((run) => without(run, after)),
    byRound,
    count,
  );
  if (rounds.length === count) return rounds;
  const rest = await readRuns(ordering, { sort: "hot", part: "rest", after: round === NO_ROUND ? after : null }, count);
  return [...rounds, ...(await mergeRuns(rest, inOrder, count - rounds.length))];
}

/** The next `count` posts of the subreddits together: an exact merge, at any depth. */
export async function readOrder(ordering: Ordering, after: Place | null, count: number): Promise<FeedEntry[]> {
  const { sort } = ordering;
  if (sort === "balanced") return readBalanced(ordering, after, count);
  return mergeRuns(await readRuns(ordering, { sort, after }, count), inOrder, count);
}
