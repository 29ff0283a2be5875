import type { Rows } from "../../db/rows.ts";
import type { Backlog } from "../../domain/backlog.ts";
import type { Page, TableCursor } from "../../domain/backup.ts";
import type { Change } from "../../domain/changes.ts";
import type { PostContent, Writing } from "../../domain/content.ts";
import type { Refused } from "../../domain/errors.ts";
import type { Case } from "../../domain/integrity/cases.ts";
import type { Voter } from "../../domain/integrity/lockstep.ts";
import type { Decision, Order } from "../../domain/integrity/orders.ts";
import type { Point } from "../../domain/integrity/series.ts";
import type { Baseline } from "../../domain/integrity/tally.ts";
import type { SubredditContext } from "../../domain/integrity/traffic-baseline.ts";
import type { DeliveryResult, PostMessage, PostSnapshot, Statuses } from "../../domain/messages.ts";
import type { CommentSort } from "../../domain/ranking.ts";
import type { Audit, AuditCursor, VerifyOptions } from "../../domain/repair.ts";
import type { ReplyRange } from "../../domain/reply-ranges.ts";
import type { CommentView, PostView } from "../../domain/views/items.ts";
import type { Vote } from "../../domain/vote.ts";
import type { ThreadCursor } from "../../platform/thread-cursors.ts";
import type { dumpPage } from "../shared/dump.ts";

/** Every method is safe to repeat. Null means that the post, or the item, does not exist. */
export interface PostMethods {
  receive(messages: PostMessage[], context: SubredditContext | null): DeliveryResult;
  change(item: number, change: Change): Promise<Refused | null>;
  /** Sets no alarm: the caller delivers the snapshot before it acknowledges the import. */
  import(thread: ArchivedThread): ArchiveResult | Refused;
  importedComment(sourceId: string): number | null;
  statuses(items: number[]): Statuses | null;
  items(items: number[], toModerator: boolean): ItemViews | null;
  /** The page is null when the caller's copy, of `knownVersion`, is still right. */
  thread(query: ThreadQuery, knownVersion: number): { version: number; page: ThreadPage | null } | null;
  expand(query: ExpandQuery): Expansion | null;
  tally(item: number): ItemTally | null;
  /** The score that readers see, less this account's own vote at face value, whether or not that vote counts. */
  scoreWithout(item: number, account: number): number | null;
  review(item: number, review: Review): Promise<Refused | null>;
  /** Also null if the item has no author. */
  sampleVoters(item: number): Promise<VoterSample | null>;
  expireNetworks(): Promise<void>;
  /** How many accounts now vote each way on the item. An imported baseline is left out. */
  crowd(item: number): Baseline;
  cases(item: number): CaseFile[];
  /** `voters` says how many of the case's votes to list. */
  caseHistory(item: number, number: number, voters: number): Promise<CaseHistory | null>;
  backlog(): Promise<Backlog>;
}

export interface PostMaintenanceMethods extends Rows {
  dump(from: TableCursor | null): ReturnType<typeof dumpPage>;
  load(page: Page): void;
  /** What the rankings should hold. Its `newItems` are the post and up to `comments` of its newest comments. */
  snapshot(comments: number): PostSnapshot | null;
  audit(from: AuditCursor, options: VerifyOptions): Promise<Audit | null>;
}

export interface ThreadQuery {
  shape: "tree" | "flat";
  cursor: ThreadCursor;
  limit: number;
}

/** A page as JSON, and the item behind each `your_vote` in it, in order. */
export interface ThreadPage {
  json: string;
  items: number[];
}

export interface ItemViews {
  post: PostView;
  comments: CommentView[];
}

export type ExpandSort = CommentSort | "old";

export interface Hidden {
  items: number[];
  ranges: ReplyRange[];
}

export interface ExpandQuery {
  sort: ExpandSort;
  limit: number;
  /** Null for the top of the thread. */
  wanted: Hidden | null;
}

export interface Expansion {
  /** Each after its parent. */
  comments: CommentView[];
  items: number[];
  hidden: Map<number, Hidden>;
}

export interface ItemTally {
  ups: number;
  downs: number;
  net: number;
  effective: number;
}

export type Review = Order | { action: "recount" } | { action: "burst"; since: number };

export interface VoterSample {
  author: number;
  /** The latest, besides the author. */
  voters: Voter[];
}

export interface CaseFile extends Case {
  item: number;
  subreddit: string;
  /** How many current votes are in it. */
  votes: number;
  discounts: boolean;
  approved: boolean;
}

export interface CaseHistory extends CaseFile {
  series: Point[];
  decisions: LoggedDecision[];
  voters: Vote[];
}

export interface LoggedDecision {
  action: Decision["action"];
  /** The case, if it was a verdict. */
  number?: number;
  /** The moderator's account, or null for the operator. */
  by: number | null;
  at: number;
}

export interface ArchivedComment {
  sourceId: string;
  parentSourceId: string | null;
  missing: boolean;
  writing: Writing;
  baseline: Baseline;
}

export interface ArchivedThread {
  content: PostContent;
  baseline: Baseline;
  /** The content is a stand-in, so the post must be here already. */
  missing: boolean;
  comments: ArchivedComment[];
}

export interface ArchiveResult {
  created: boolean;
  newComments: number;
  /** The item of each comment that was sent, in order. */
  items: number[];
  snapshot: PostSnapshot;
}
