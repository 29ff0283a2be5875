import type { CommentContent, PostContent } from "./content.ts";
import type { Check } from "./integrity/checks.ts";
import type { TrafficSample } from "./integrity/traffic-baseline.ts";
import type { CommentStatus, ItemStatus } from "./permissions.ts";
import type { Vote } from "./vote.ts";

// What objects send each other. Each message may arrive twice or out of order, and is harmless if it does.

interface Addressed {
  post: number;
  subreddit: string;
}

export type VoteMessage = Addressed & { kind: "vote"; item: number; vote: Vote };

/** From a shard to a post. A new post or comment carries its author's vote. */
export type PostMessage =
  | VoteMessage
  | (Addressed & { kind: "post"; content: PostContent; vote: Vote })
  | (Addressed & { kind: "comment"; content: CommentContent; vote: Vote })
  | (Addressed & { kind: "forget"; item: number })
  /** The voter's account is deleted. */
  | (Addressed & { kind: "forgetNetwork"; item: number; account: number })
  /** Changes nothing, and so only asks the post for its snapshot. */
  | (Addressed & { kind: "refresh"; newItems: number[] });

/** A post's absolute totals, for its ranking. The highest version wins. */
export interface PostSnapshot {
  id: number;
  subreddit: string;
  version: number;
  /** Rises whenever the post or one of its comments is edited, locked, hidden or brought back. */
  moderationVersion: number;
  /** Null when the post is deleted or removed. */
  card: string | null;
  ups: number;
  /** The part of `ups` that ranks site-wide. */
  siteUps: number;
  downs: number;
  shown: number;
  numComments: number;
  traffic: TrafficSample | null;
  /** What the messages that this snapshot answers created: comments, or the post itself. */
  newItems: number[];
}

/** All that one item has earned its author. The highest version wins. */
export interface KarmaUpdate {
  account: number;
  post: number;
  item: number;
  karma: number;
  vouches?: number | undefined;
  version: number;
}

/** Brings a post's state to one of its copies: its subreddit's ranking, the site's, or its author's karma. */
export type CopyEvent =
  | ({ kind: "snapshot" } & PostSnapshot)
  /** Unless it `ranks` site-wide, only its new items are noted. */
  | ({ kind: "siteSnapshot"; ranks: boolean } & PostSnapshot)
  | ({ kind: "karma" } & KarmaUpdate);

export interface PostStatus extends ItemStatus {
  subreddit: string;
  moderationVersion: number;
}

export interface Statuses {
  post: PostStatus;
  comments: (CommentStatus & { item: number })[];
}

/** A post's answer to messages. Whoever receives it owes the snapshot, the karma and the checks to their places. */
export interface DeliveryResult {
  snapshot: PostSnapshot;
  status: PostStatus;
  karma: KarmaUpdate[];
  checks: Check[];
}
