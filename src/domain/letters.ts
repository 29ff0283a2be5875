import type { CommentContent, PostContent } from "./content.ts";
import type { Check } from "./integrity/checks.ts";
import type { TrafficSample } from "./integrity/climate.ts";
import type { CommentHead, ItemHead } from "./permissions.ts";
import type { Vote } from "./vote.ts";

// What objects send each other. Each message may arrive twice or out of order, and is harmless if it does.

interface Addressed {
  post: number;
  subreddit: string;
}

export type VoteLetter = Addressed & { kind: "vote"; item: number; vote: Vote };

/** From a shard to a post. A new post or comment carries its author's vote. */
export type Letter =
  | VoteLetter
  | (Addressed & { kind: "post"; content: PostContent; vote: Vote })
  | (Addressed & { kind: "comment"; content: CommentContent; vote: Vote })
  | (Addressed & { kind: "forget"; item: number })
  /** Changes nothing, and so only asks the post for its snapshot. */
  | (Addressed & { kind: "flush"; newItems: number[] });

/** A post's absolute totals, for its ranking. The highest version wins. */
export interface Flush {
  id: number;
  subreddit: string;
  version: number;
  /** Rises whenever the post or one of its comments is edited, locked, hidden or brought back. */
  guard: number;
  /** Null when the post is deleted or removed. */
  card: string | null;
  ups: number;
  downs: number;
  shown: number;
  numComments: number;
  traffic: TrafficSample | null;
  /** What the letters that this flush answers created: comments, or the post itself. */
  newItems: number[];
}

/** All that one item has earned its author. The highest version wins. */
export interface KarmaUpdate {
  account: number;
  post: number;
  item: number;
  karma: number;
  version: number;
}

/** Brings a post's state to one of its copies: its subreddit's ranking, the site's, or its author's karma. */
export type CopyEvent =
  | ({ kind: "snapshot" } & Flush)
  /** Unless it `ranks` site-wide, only its new items are noted. */
  | ({ kind: "siteSnapshot"; ranks: boolean } & Flush)
  | ({ kind: "karma" } & KarmaUpdate);

export interface PostHead extends ItemHead {
  subreddit: string;
  guard: number;
}

export interface Heads {
  post: PostHead;
  comments: (CommentHead & { item: number })[];
}

/** A post's answer to letters. Whoever receives it owes the flush, the karma and the checks to their places. */
export interface Receipt {
  flush: Flush;
  head: PostHead;
  karma: KarmaUpdate[];
  checks: Check[];
}
