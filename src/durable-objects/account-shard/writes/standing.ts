import {
  isRegular,
  type Maturity,
  type Origin,
  snapshotVoter,
  type VoterProfile,
  type VoterSnapshot,
} from "../../../domain/integrity/standing.ts";
import { DAY, dayOf, MINUTE } from "../../../domain/time.ts";
import { shardRegions, shardsPerRegion } from "../../../platform/settings.ts";
import { peekCommunity, siteState } from "../../shared/communities.ts";
import { type Account, karmaOf } from "../accounts/accounts.ts";
import type { Membership } from "../accounts/memberships.ts";
import type { ShardStore } from "../store.ts";

// No rule of standing tells apart values above these. So counting days stops there, which saves a row a day, and a
// subreddit or a site that has passed its mark need not be asked again.
export const ENOUGH = { votingDays: 2, daysHere: 5, daysAsMember: 2, regulars: 20, siteAge: 28 * DAY };

/** When the site's oldest account was created. It can only move back. */
export async function siteSinceOf(store: ShardStore): Promise<number> {
  const { matureSince } = store;
  if (matureSince.value !== null) return matureSince.value;
  const since = (await siteState()).since ?? Date.now();
  if (Date.now() - since >= ENOUGH.siteAge && matureSince.value === null) store.write(() => matureSince.save(since));
  return since;
}

/** Null if only the ranking can say. The shard's own count is at least a lower bound. */
export function regularsIn(store: ShardStore, subreddit: string): number | null {
  const lately = peekCommunity(subreddit, MINUTE);
  const regulars = Math.max(lately?.regulars ?? 0, store.memberships.count(subreddit)?.regulars ?? 0);
  const isOnlyShard = shardsPerRegion() === 1 && store.number === 0 && shardRegions().length === 0;
  return regulars >= ENOUGH.regulars || isOnlyShard ? regulars : null;
}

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

/** An account that is about to vote, post or comment in a subreddit, which is named by its key. */
export interface Participation extends Maturity {
  account: Account;
  membership: Membership;
  subreddit: string;
  now: number;
}

/** Snapshots the account's standing for a new vote, then counts today as a day on which it took part. */
export function takePart(store: ShardStore, participation: Participation, origin: Origin): VoterSnapshot {
  const { account, membership, subreddit, now } = participation;
  const voter = voterProfileOf(account, membership, now);
  const today = dayOf(now);
  if (account.lastVotingDay !== today && account.votingDays < ENOUGH.votingDays) {
    store.accounts.save(account, { votingDays: account.votingDays + 1, lastVotingDay: today });
  }
  const regular = isRegular(voter, participation, now);
  const isSettledIn =
    membership.vouched || (regular && membership.since !== null && membership.days >= ENOUGH.daysAsMember);
  const isNewDay = !isSettledIn && membership.lastDay !== today && membership.days < ENOUGH.daysHere;
  if (isNewDay || regular !== membership.regular) {
    const days = isNewDay && { days: membership.days + 1, lastDay: today };
    store.memberships.change(account.id, subreddit, membership, { regular, ...days });
  }
  return snapshotVoter(voter, origin, participation, now);
}
