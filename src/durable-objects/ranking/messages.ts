import type { Rows } from "../../db/rows.ts";
import type { Backlog } from "../../domain/backlog.ts";
import type { Restoring } from "../../domain/backup.ts";
import type { Community, SubredditSettings } from "../../domain/community.ts";
import type { Floors } from "../../domain/floors.ts";
import type { ItemRef } from "../../domain/ids.ts";
import type { Regulars } from "../../domain/integrity/regulars.ts";
import type { PostSnapshot } from "../../domain/messages.ts";
import type { FeedPosition, FeedSort, KeyedPost, Keys, Position, Window } from "../../domain/ranking.ts";
import type { RebuildProgress } from "../../domain/repair.ts";

export interface SliceQuery {
  sort: FeedSort;
  /** Applies to top and controversial. */
  window: Window;
  /** With hot, a part of the balanced order: the rounds from `after` in this one on, or the posts that are in no round. */
  part?: number | "rest";
  /** The order is the one at the start of this second. */
  tick: number;
  after: Position | null;
  /** Posts that have entered the order since its tick are left out up to here. */
  edge?: FeedPosition | undefined;
  count: number;
}

export interface FrontQuery extends Pick<SliceQuery, "window" | "tick" | "edge" | "count"> {
  /** Name keys. */
  subreddits: string[];
  sort: FeedSort | "balanced";
  after: FeedPosition | null;
}

/** `isCut` says that the slice ends early here. */
export type SliceEntry = FeedPosition & { json: string; isCut?: true };

export type ArrivalKind = "post" | "comment";
/** `at` is in microseconds, and rises with every arrival of a kind. */
export type Arrival = ItemRef & { at: number };
/** Oldest first. Whatever arrives later has an `at` of at least `readAt`. */
export type ArrivalLog = { arrivals: Arrival[]; readAt: number };

/** One shard's share of a subreddit's members. The highest version wins. */
export type MemberCount = Regulars & Record<"subscribers" | "version", number>;

/** Kept by the site-wide ranking alone. */
export interface Site {
  floors: Floors | null;
  restoring?: Restoring;
  /** The ranking did not answer. */
  isPartial?: true;
}

/** `siteWide` names the posts that the caller must also bring to the site-wide ranking. */
export type ApplyResult = { community: Community | null; siteWide: number[] };
/** `before` is where the next offer starts, or null after the last. */
export type Offer = { snapshots: PostSnapshot[]; before: number | null };

export interface RankingMethods {
  apply(snapshots: PostSnapshot[], floors: Floors | null, created?: ItemRef[]): ApplyResult;
  slice(query: SliceQuery): SliceEntry[] | null;
  front(query: FrontQuery): SliceEntry[] | "busy" | null;
  arrivals(kind: ArrivalKind): ArrivalLog;
  keysOf(post: number): Keys | undefined;
  community(): Community | null;
  copySettings(settings: SubredditSettings): Community | null;
  countMembers(shard: number, count: MemberCount): Community | null;
  site(): Site;
  prune(): Promise<void>;
  offer(before: number, floors: Floors | null, oldFloors: Floors | null): Offer;
  backlog(): Promise<Backlog>;
}

export interface RankingMaintenanceMethods extends Rows {
  flush(posts: number[]): Promise<void>;
  mustHold(posts: KeyedPost[], repair: boolean): number[];
  refillStream(posts: number[], items: ItemRef[]): void;
  rebuildProgress(): RebuildProgress | null;
  startRebuild(progress: RebuildProgress): void;
  advanceRebuild(from: RebuildProgress, to: RebuildProgress): boolean;
  noteRestore(restoring: Restoring): Restoring;
  endRestore(backup: string): void;
}
