import type { Rows } from "../../db/rows.ts";
import type { Backlog } from "../../domain/backlog.ts";
import type { Page, TableCursor } from "../../domain/backup.ts";
import { MAX_SUBSCRIPTIONS } from "../../domain/community.ts";
import type { CommentContent, PostContent } from "../../domain/content.ts";
import { refuse, type Refused } from "../../domain/errors.ts";
import type { ItemRef } from "../../domain/ids.ts";
import type { Origin } from "../../domain/integrity/standing.ts";
import type { KarmaUpdate } from "../../domain/messages.ts";
import type { AccountActor } from "../../domain/permissions.ts";
import type { Authorship, Finding, LoggedVote, VerifyOptions, VoteKey, VotesCursor } from "../../domain/repair.ts";
import type { Vote, VoteValue } from "../../domain/vote.ts";
import type { LimitName } from "../../platform/settings.ts";
import type { dumpPage } from "../shared/dump.ts";

export const TOO_MANY_SUBSCRIPTIONS = refuse(
  "too_many",
  `an account can subscribe to at most ${MAX_SUBSCRIPTIONS} subreddits`,
);

export interface Profile {
  id: number;
  username: string;
  createdAt: number;
  postKarma: number;
  commentKarma: number;
  karma: number;
}

export interface Subscription {
  subreddit: string;
  since: number;
}

export interface AccountRequest {
  username: string;
  passwordHash: string | null;
  createdAt: number;
  karma: number;
  verified: boolean;
  /** Memberships that the operator vouches for. */
  subscriptions: Subscription[];
}

export interface CreatedAccount {
  id: number;
  username: string;
  token: string;
}

export interface VoteRequest extends ItemRef {
  token: string;
  value: VoteValue;
  origin: Origin;
  /** A keyed hash, or null on loopback. */
  address: string | null;
}

export interface VoteResult {
  /** The vote that this one replaced. Null if the shard held none. */
  previous: VoteValue | null;
  /** Whether every cached score already holds that vote. */
  isSettled: boolean;
}

/** An idempotency key, with a digest of the request that used it. */
export interface IdempotencyKey {
  key: string;
  fingerprint: string;
  /** How long a repeat is recognised, in milliseconds. */
  lifetime: number;
}

export type Draft =
  | ({ type: "post" } & Pick<PostContent, "subreddit" | "title" | "kind" | "body" | "url">)
  | { type: "comment"; parent: ItemRef; body: string };

export interface Submission {
  token: string;
  draft: Draft;
  /** A post's links, in canonical form. Finding them takes a parse, which would block the shard. */
  links: string[];
  idempotency: IdempotencyKey | null;
}

/** A repeat has no content: its caller reads the item as it is now. */
export interface Submitted extends ItemRef {
  content: PostContent | CommentContent | null;
}

export interface Written extends ItemRef {
  /** The post's id or the comment's item: ids are in order of time. */
  id: number;
  subreddit: string;
  karma: number;
}

/** A post or an item, and the viewer's vote on it. */
export type OwnVote = [id: number, value: VoteValue];

/** A vote that a page asked about. `id` is what the page calls its item. */
export interface FoundVote extends ItemRef, Pick<Vote, "value" | "seq" | "at"> {
  id: number;
}

/** What a signed-in read needs to know about its viewer. */
export interface ViewerRequest {
  token: string;
  /** Votes on these posts, or on the newest posts that have one. */
  posts?: number[] | "latest";
  /** Votes in this thread: on `items`, or else on the newest items that have one. */
  thread?: number;
  items?: number[];
  /** Votes on these items, by index. */
  refs?: ItemRef[];
  /** The subscriptions, unless they are still of this version. */
  subscriptionsVersion?: number;
}

/** A vote so recent, or so long delayed, that a shared score may or may not include it. */
export interface UnsettledVote extends FoundVote {
  /** The last value that is known to have been delivered. */
  delivered: VoteValue;
}

export interface Viewer {
  id: number;
  username: string;
  votes: OwnVote[];
  /** When the latest votes were asked for, any on ids below this were left out. */
  votesFrom: number;
  unsettled: UnsettledVote[];
  /** The scopes that the account wrote to in the last seconds. */
  recent: string[];
  subscriptions?: { version: number; names: string[] };
}

export interface ShardMethods {
  getViewers(requests: ViewerRequest[]): Promise<(Viewer | Refused)[]>;
  cast(requests: VoteRequest[]): Promise<(VoteResult | Refused)[]>;
  submit(submissions: Submission[]): Promise<(Submitted | Refused)[]>;
  /** Authenticates and limits a change that is made elsewhere, and lets its author skip the caches of `scopes`. */
  permit(token: string, limit: LimitName, scopes: string[], options?: ChangeOptions): AccountActor | Refused;
  throttle(limit: LimitName, address: string, cost?: number): Refused | null;

  createAccounts(requests: AccountRequest[]): CreatedAccount[];
  withdraw(ids: number[]): void;
  /** Gives the hash to check a password against. */
  beginAttempt(id: number, address: string | null): { passwordHash: string | null } | Refused;
  /** Null if the password has changed since `passwordHash` was checked. */
  logIn(id: number, address: string | null, passwordHash: string): string | Refused | null;
  logOut(token: string): Refused | void;
  passChallenge(token: string): Refused | void;
  issueToken(id: number): string | Refused;
  revokeTokens(id: number): Refused | void;
  setPassword(token: string, address: string | null, passwordHash: string): Refused | void;
  deleteAccount(token: string): Refused | void;
  setVoided(id: number, voided: boolean): Refused | void;

  me(token: string): (Profile & { subscriptions: Subscription[] }) | Refused;
  profile(id: number): Profile | null;
  writings(id: number, kind: "post" | "comment", before: number, limit: number): Promise<Written[] | null>;
  recentVotes(voters: [account: number, exceptPost: number][]): (string | null)[];
  subscribe(token: string, subreddit: string, joins: boolean): Promise<Refused | null>;
  joinFounder(id: number, subreddit: string): Promise<void>;
  copyBan(id: number, subreddit: string, banned: boolean, banVersion: number): void;
  creditKarma(updates: KarmaUpdate[]): void;

  purge(): Promise<void>;
  backlog(): Promise<Backlog & { bytes: number }>;
}

export type ChangeOptions = { subreddit?: string; cost?: number };
export type VotesPage = { votes: (VoteKey & { seq: number })[]; next: VotesCursor | null };

/** For backups, checks and repairs. */
export interface ShardMaintenanceMethods extends Rows {
  dump(from: TableCursor | null): ReturnType<typeof dumpPage>;
  unlisted(): { post: number; subreddit: string }[];
  hasAccounts(): boolean;
  load(page: Page): void;
  open(): Promise<void>;
  checkMemberCounts(repair: boolean): Finding[];
  checkAccounts(ids: number[], repair: boolean): Finding[];
  votesByPost(from: VotesCursor, options: VerifyOptions): VotesPage;
  areDeleted(ids: number[]): [id: number, deleted: boolean][];
  resendVotes(keys: VoteKey[]): void;
  restoreVotes(votes: LoggedVote[]): void;
  restoreWritings(writings: Authorship[]): void;
}
