import { type Community, nameKey } from "../../domain/community.ts";
import {
  isRegular,
  type Origin,
  type Place,
  type VoterSnapshot,
  snapshotVoter,
  type VoterProfile,
} from "../../domain/integrity/standing.ts";
import { dayOf } from "../../domain/time.ts";
import { type Account, karmaOf } from "./accounts.ts";
import type { Membership } from "./memberships.ts";
import type { ShardStore } from "./store.ts";

// Standing asks about no more earlier days than these, so counting stops there, and its writes with it.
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

export interface Participation {
  account: Account;
  membership: Membership;
  community: Community;
  siteSince: number | null;
  origin: Origin;
}

/** Stamps a new vote with the account's standing, then counts today as a day on which it took part. */
export function takePart(store: ShardStore, participation: Participation, now: number): VoterSnapshot {
  const { account, membership, community, siteSince, origin } = participation;
  const place: Place = { siteSince: siteSince ?? now, regulars: community.regulars };
  const voter = voterProfileOf(account, membership, now);
  const today = dayOf(now);
  if (account.lastVotingDay !== today && account.votingDays < VOTING_DAYS) {
    store.accounts.save(Object.assign(account, { votingDays: account.votingDays + 1, lastVotingDay: today }));
  }
  const regular = isRegular(voter, place, now);
  const isNewDay = membership.lastDay !== today && membership.days < DAYS_HERE;
  if (isNewDay || regular !== membership.regular) {
    const days = isNewDay && { days: membership.days + 1, lastDay: today };
    store.memberships.change(account.id, nameKey(community.name), membership, { regular, ...days });
  }
  return snapshotVoter(voter, origin, place, now);
}
