// What casting a vote says about an account, and does to it. The shard and the simulator both store these changes.
import { DAY, dayOf } from "../time.ts";
import { FULL_WEIGHT, type Origin, type VoterSnapshot } from "./standing.ts";
import { isTrusted, type Trust, VOUCH_INTERVAL } from "./trust.ts";

const WEEK = 7 * DAY;
export const PROVEN_AGE = WEEK;
const PROVEN_KARMA = 20;
/** Earlier days of taking part: anywhere, to be proven, and in a subreddit, to be a regular. Counting stops there. */
const DAYS = { proven: 2, regular: 4 };
const JUST_JOINED = 2 * WEEK;

export interface Voter extends Trust {
  createdAt: number;
  /** Days with a vote, and the last one counted. */
  votingDays: number;
  lastVotingDay: number;
}

/** An account's relation to one subreddit, whether or not it has joined. */
export interface Attendance {
  /** When it joined. */
  since: number | null;
  /** The operator provisioned the membership. */
  vouched: boolean;
  regular: boolean;
  /** Days on which it voted, posted or commented here, and the last one counted. */
  days: number;
  lastDay: number;
}

export interface Occasion {
  now: number;
  karma: number;
  origin: Origin;
  /** It is an upvote, and not the one that comes with the account's own item. */
  canVouch: boolean;
  isYoung: boolean;
  /** Each takes one of a limited number of places, if any is left: among the subreddit's regulars, or the site's founders. */
  admitRegular: () => boolean;
  admitFounder: () => boolean;
}

const earlierDays = (days: number, lastDay: number, now: number): number => days - Number(lastDay === dayOf(now));

function standingOf(voter: Voter, here: Attendance, { now, karma, isYoung }: Occasion): Omit<VoterSnapshot, "at"> {
  if (isYoung) return { standing: "pioneer" };
  const isProven =
    now - voter.createdAt >= PROVEN_AGE &&
    (karma >= PROVEN_KARMA || earlierDays(voter.votingDays, voter.lastVotingDay, now) >= DAYS.proven);
  return {
    ...(isProven ? { standing: "visitor" } : { standing: "newcomer", weight: FULL_WEIGHT / 2 }),
    week: Math.floor(voter.createdAt / WEEK),
    ...(voter.votingDays === 0 && { first: true }),
    ...(now - (here.since ?? -Infinity) < JUST_JOINED && { joined: true }),
  };
}

export interface Participation {
  snapshot: VoterSnapshot;
  /** What changes in the account and in its attendance. Both are usually empty. */
  voter: Partial<Voter>;
  here: Partial<Attendance>;
}

export function takePart(voter: Voter, here: Attendance, occasion: Occasion): Participation {
  const { now, origin } = occasion;
  const today = dayOf(now);
  const qualifies = now - voter.createdAt >= PROVEN_AGE && earlierDays(here.days, here.lastDay, now) >= DAYS.regular;
  const regular = here.regular || here.vouched || (qualifies && occasion.admitRegular());
  const snapshot: VoterSnapshot = regular
    ? { standing: "regular", at: now }
    : { ...standingOf(voter, here, occasion), at: now };
  if (origin.device !== null) snapshot.device = origin.device;
  if (origin.network !== null && !regular) snapshot.network = origin.network;
  if (origin.asn !== null && !regular) snapshot.asn = origin.asn;

  const changes: Participation = { snapshot, voter: {}, here: regular === here.regular ? {} : { regular } };
  if (!regular && here.days < DAYS.regular && here.lastDay !== today)
    changes.here = { days: here.days + 1, lastDay: today };
  if (voter.votingDays < DAYS.proven && voter.lastVotingDay !== today)
    changes.voter = { votingDays: voter.votingDays + 1, lastVotingDay: today };

  if (!isTrusted(voter)) {
    if (occasion.admitFounder()) changes.voter.trusted = true;
    else snapshot.untrusted = true;
  }
  if (!snapshot.untrusted && occasion.canVouch && now - (voter.vouchedAt ?? -Infinity) >= VOUCH_INTERVAL) {
    changes.voter.vouchedAt = now;
    snapshot.vouches = true;
  }
  return changes;
}
