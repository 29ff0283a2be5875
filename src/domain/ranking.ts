import { timeOf } from "./ids.ts";
import { DAY, HOUR, SECOND } from "./time.ts";

export const FEED_SORTS = ["hot", "new", "top", "controversial"] as const;
export const COMMENT_SORTS = ["best", "top", "new", "controversial"] as const;
export const WINDOWS = ["hour", "day", "week", "month", "year", "all"] as const;

export type FeedSort = (typeof FEED_SORTS)[number];
export type CommentSort = (typeof COMMENT_SORTS)[number];
export type Window = (typeof WINDOWS)[number];

export const WINDOW_SPANS: Record<Window, number> = {
  hour: HOUR,
  day: DAY,
  week: 7 * DAY,
  month: 30 * DAY,
  year: 365 * DAY,
  all: Infinity,
};

/** A post's age band: the index of the shortest window that holds it. */
export const bandOf = (age: number): number => WINDOWS.findIndex((window) => age < WINDOW_SPANS[window]);

/** A place in an ordering. Higher keys come first, and ties fall to the higher id. */
export interface Position {
  key: number;
  id: number;
}

export const inOrder = (a: Position, b: Position): number => b.key - a.key || b.id - a.id;

export const isAfter = (after: Position | null, position: Position): boolean => !after || inOrder(after, position) < 0;

/** A position in any feed. Only balanced has rounds. */
export type FeedPosition = Position & { round?: number };

/** The round of the posts that come after all of balanced's rounds, and of every post under another sort. */
export const NO_ROUND = Number.MAX_SAFE_INTEGER;
/** Balanced's rounds draw on this many of a subreddit's hottest posts, which bounds the cost of counting to a round. */
export const ROUNDS_DEPTH = 100;

export const byRound = (a: FeedPosition, b: FeedPosition): number =>
  (a.round ?? NO_ROUND) - (b.round ?? NO_ROUND) || inOrder(a, b);

/**
 * Gives each of one subreddit's posts its round, when it is called with them in hot order. Round k has the k-th of the
 * last week. A post that entered the listings after `tick` shares a round, so it shifts no other.
 */
export function roundCounter(tick: number): (id: number, isNew?: boolean) => number {
  let [next, depth] = [0, 0];
  return (id, isNew) => {
    const round = depth < ROUNDS_DEPTH && timeOf(id) >= tick * SECOND - WINDOW_SPANS.week ? next : NO_ROUND;
    if (!isNew) [next, depth] = [next + Number(round !== NO_ROUND), depth + 1];
    return round;
  };
}

export function hot(score: number, createdAt: number): number {
  const order = Math.sign(score) * Math.log10(Math.max(Math.abs(score), 1));
  return Math.round((order + (createdAt / 1000 - 1_134_028_003) / 45_000) * 1e7) / 1e7;
}

/** Points an hour. The two added hours keep a post's first vote from putting it on top. */
export const rising = (score: number, age: number): number => score / (age / HOUR + 2);

export function wilson(ups: number, downs: number): number {
  if (ups <= 0) return 0;
  const z = 1.96;
  const n = ups + downs;
  const share = ups / n;
  const spread = z * Math.sqrt((share * (1 - share) + (z * z) / (4 * n)) / n);
  return (share + (z * z) / (2 * n) - spread) / (1 + (z * z) / n);
}

/** The Wilson bound is positive whenever there is an upvote, so items without one can sort below it by score. */
export const best = (ups: number, downs: number): number => (ups > 0 ? wilson(ups, downs) : 0 - downs);

export function controversy(ups: number, downs: number): number {
  return ups > 0 && downs > 0 ? (ups + downs) ** (Math.min(ups, downs) / Math.max(ups, downs)) : 0;
}

/** The sorts that votes can change. Each has two orderings: by the score at home, and by the site-wide score. */
export const SCORED_SORTS = ["hot", "top", "controversial"] as const;
export type ScoredSort = (typeof SCORED_SORTS)[number];

/** A post's key in each of those orderings. These also name a ranking's columns. */
export const KEY_NAMES = [...SCORED_SORTS, "site_hot", "site_top", "site_controversial"] as const;
export type KeyName = (typeof KEY_NAMES)[number];
export type Keys = Record<KeyName, number>;
export type KeyedPost = Keys & { id: number };

export const keyName = (sort: ScoredSort, isSiteWide: boolean): KeyName => (isSiteWide ? `site_${sort}` : sort);

export function keysOf({ id, ups, siteUps, downs }: Record<"id" | "ups" | "siteUps" | "downs", number>): Keys {
  return {
    hot: hot(ups - downs, timeOf(id)),
    top: ups - downs,
    controversial: controversy(ups, downs),
    site_hot: hot(siteUps - downs, timeOf(id)),
    site_top: siteUps - downs,
    site_controversial: controversy(siteUps, downs),
  };
}
