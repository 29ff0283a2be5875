import type { VoterSnapshot } from "./integrity/standing.ts";

export type VoteValue = -1 | 0 | 1;

/** One change to one account's vote on an item: an entry in the log. */
export interface Vote {
  account: number;
  /** Rises with each change by this account to this item. The highest one is the current vote. */
  seq: number;
  value: VoteValue;
  /** When the account's shard took this change, in Unix milliseconds. */
  at: number;
  /** The operator has voided this account's votes. */
  voided: boolean;
  voter: VoterSnapshot;
}
