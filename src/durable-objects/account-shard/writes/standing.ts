import {
  isRegular,
  type Origin,
  snapshotVoter,
  type VoterProfile,
  type VoterSnapshot,
} from "../../../domain/integrity/standing.ts";
import { dayOf } from "../../../domain/time.ts";
import { type Account, karmaOf } from "../accounts/accounts.ts";
import type { Membership } from "../accounts/memberships.ts";
import type { Participant } from "./participate.ts";
import type { ShardStore } from "../store.ts";

// No rule asks for more days than these, so counting stops there, which saves a row a day.
const VOTING_DAYS = 2;
const DAYS_HERE = 5;

const earlierDays = (days: number, lastDay: number, today: number): number => days - Number(lastDay === today);

export function voterProfileOf(account: Account, membership: Membership, now: number): VoterProfile {
  const today = dayOf(now);
  return {
    createdAt: account.createdAt,
    karma: karmaOf(account),
    verified: account.verified,
    earlierVotingDays: earlierDays(account.votingDays, account.lastVotingDay, today),
    hasVoted: account.votingDays > 0,
    memberSince: membership.since,
    vouched: membership.vouched,
    earlierDaysHere: earlierDays(membership.days, membership.lastDay, today),
  };
}

/** Snapshots the account's standing for a new vote, then counts today as a day on which it took part. */
export function takePart(store: ShardStore, participant: Participant, origin: Origin): VoterSnapshot {
  const { account, membership, target, subreddit, siteSince, now } = participant;
  const place = { siteSince, regulars: target.community.regulars };
  const voter = voterProfileOf(account, membership, now);
  const today = dayOf(now);
  if (account.lastVotingDay !== today && account.votingDays < VOTING_DAYS) {
    store.accounts.save(account, { votingDays: account.votingDays + 1, lastVotingDay: today });
  }
  const regular = isRegular(voter, place, now);
  const isNewDay = membership.lastDay !== today && membership.days < DAYS_HERE;
  if (isNewDay || regular !== membership.regular) {
    const days = isNewDay && { days: membership.days + 1, lastDay: today };
    store.memberships.change(account.id, subreddit, membership, { regular, ...days });
  }
  return snapshotVoter(voter, origin, place, now);
}
