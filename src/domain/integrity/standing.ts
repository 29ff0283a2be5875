/** Where a request came from. Networks and devices are short keyed hashes; all are null on loopback. */
export interface Origin {
  network: string | null;
  asn: number | null;
  device: string | null;
}

/** A pioneer is anyone but a regular in a young subreddit, where most honest voters are new. */
export const STANDINGS = ["regular", "visitor", "newcomer", "pioneer"] as const;
export type Standing = (typeof STANDINGS)[number];

/** Weights are whole hundredths of a vote, so that adding and taking away never drifts. */
export const FULL_WEIGHT = 100;

/** Fixed when a vote is first cast. It is stored as JSON with every vote, so it holds only what a rule reads. */
export interface VoterSnapshot {
  standing: Standing;
  /** When the vote was first cast. */
  at: number;
  /** Left out when full. */
  weight?: number;
  /** The week of sign-up, counted from 1970. */
  week?: number;
  /** This is the account's first vote ever. */
  first?: true;
  /** The account had only just joined the subreddit. */
  joined?: true;
  untrusted?: true;
  /** While it is an upvote, it helps the item's author to become trusted. */
  vouches?: true;
  network?: string;
  asn?: number;
  device?: string;
}

export const weightOf = (voter: VoterSnapshot): number => voter.weight ?? FULL_WEIGHT;

/**
 * Cast in a young subreddit. Such a vote earns room under its cap and never waits. Stored pioneers' votes that have a
 * `week` were cast in an established subreddit of a young site, and have no such shelter.
 */
export const isSheltered = (voter: VoterSnapshot): boolean => voter.standing === "pioneer" && voter.week === undefined;
