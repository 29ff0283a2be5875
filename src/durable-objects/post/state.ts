import type { Checked } from "../../domain/integrity/checks.ts";
import type { Score } from "../../domain/integrity/score.ts";
import type { Baseline, Tally } from "../../domain/integrity/tally.ts";
import type { SubredditContext } from "../../domain/integrity/traffic-baseline.ts";

/** What is kept about one item's votes besides the log. It is read and written once per batch. */
export interface VoteSummary {
  tally: Tally;
  /** Outlives the author's account, so that a recount still knows which vote was theirs. */
  author?: number;
  /** The item has rulings stored. Most have none, and are spared the read. */
  ruled?: true;
  checked?: Checked;
  /** When each check that has yet to run was asked for. */
  asked?: Checked;
}

/** The post or one of its comments, as the code that counts votes sees it. */
export interface Votable {
  item: number;
  /** Who earns its karma. */
  authorId: number | null;
  baseline: Baseline;
  summary: VoteSummary;
  /** A comment's sort keys, as last saved. Null for the post. */
  keys: Move | null;
  /** The score that readers see, as last saved. */
  shown: number;
}

/** A comment's sort keys before they changed. */
export type Move = [parent: number, item: number, best: number, top: number, controversial: number];

export interface MoveLog {
  /** How many moves there have ever been. */
  count: number;
  /** How many of the first are no longer stored. */
  dropped: number;
  /** The last ones, which have no row yet. */
  recent: Move[];
}

/** Everything that changes with a vote, so that a batch of any size rewrites at most one row. */
export interface PostState {
  version: number;
  moderationVersion: number;
  numComments: number;
  /** The arrival number of the newest entry in the log. */
  logged: number;
  /** How many of the log's entries are votes on the post itself. */
  postEntries: number;
  baseline: Baseline;
  /** The post's own, and the score it last gave. Both are null until the first vote. */
  summary: VoteSummary | null;
  score: Score | null;
  /** By item: when its `settled` event is due. */
  settling: Record<number, number>;
  /** Absent until a comment's sort keys change. */
  moves?: MoveLog;
  context: SubredditContext | null;
}

export const START: PostState = {
  version: 0,
  moderationVersion: 0,
  numComments: 0,
  logged: 0,
  postEntries: 0,
  baseline: { ups: 0, downs: 0 },
  summary: null,
  score: null,
  settling: {},
  context: null,
};
