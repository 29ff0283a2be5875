// Anyone can found a subreddit and fill it with regulars, so `/r/all` and karma rest on trust, which starts with the
// operator and passes from account to account only slowly.
import { DAY } from "../time.ts";

/** A site's first voters are trusted, until it has this many of them or this many provisioned members. */
export const FOUNDING = { voters: 100, members: 5 };

/** A trusted account's first upvote in this time vouches for the author, and this many of those make an author trusted. */
export const VOUCH_INTERVAL = 3 * DAY;
const VOUCHES_NEEDED = 3;

/** Site-wide, each trusted vote counts for itself and lets this many others count. */
const OTHERS_PER_TRUSTED = 2;

export interface Trust {
  /** It is a provisioned member, or one of the site's first voters. */
  trusted?: boolean;
  /** How many upvotes on what it wrote vouch for it. */
  vouches?: number;
  /** When it last vouched for another. */
  vouchedAt?: number;
}

export const isTrusted = ({ trusted = false, vouches = 0 }: Trust): boolean => trusted || vouches >= VOUCHES_NEEDED;

/** How many of one side's votes may count site-wide. */
export function trustCap(side: { votes: number; untrusted?: number } | undefined): number {
  return side?.untrusted ? (side.votes - side.untrusted) * (1 + OTHERS_PER_TRUSTED) : Infinity;
}
