import { nameKey } from "../../domain/community.ts";
import { BAD_TOKEN, isRefused, type Refused } from "../../domain/errors.ts";
import type { ItemRef } from "../../domain/ids.ts";
import type { Origin, Stamp } from "../../domain/integrity/standing.ts";
import { actorIn, authorize } from "../../domain/permissions.ts";
import type { VoteValue } from "../../domain/vote.ts";
import { siteState } from "../ranking/communities.ts";
import type { GroupCommit } from "./group-commit.ts";
import { demandChallenge } from "./challenge.ts";
import { takePart } from "./standing.ts";
import type { ShardStore } from "./store.ts";
import { findTargets, type Targets } from "./targets.ts";
import type { ShardEvent } from "./events.ts";

export interface Ballot extends ItemRef {
  token: string;
  value: VoteValue;
  origin: Origin;
  /** A keyed hash, or null on loopback. */
  address: string | null;
}

/** The vote that this one replaced, and when that was cast. */
export interface Cast {
  previous: VoteValue;
  previousAt: number;
}

/** Runs before any other object is called, so a refused client costs nothing more. */
function admit(store: ShardStore, { token, address, post }: Ballot, now: number): Refused | null {
  const account = store.accounts.authenticate(token);
  if (!account) return BAD_TOKEN;
  return (
    store.refuseBacklog(post) ??
    store.accounts.charge(account, "VOTES", now) ??
    demandChallenge(store, account, now) ??
    (address === null ? null : store.throttles.charge("ADDRESS_VOTES", address, now))
  );
}

interface Batch {
  targets: Targets;
  siteSince: number | null;
  owed: ShardEvent[];
  now: number;
}

function cast(store: ShardStore, ballot: Ballot, { targets, siteSince, owed, now }: Batch): Cast | Refused {
  const account = store.accounts.authenticate(ballot.token);
  if (!account) return BAD_TOKEN;
  const target = targets(ballot);
  if (isRefused(target)) return target;
  const { community } = target;
  const subreddit = nameKey(community.name);
  const membership = store.memberships.find(account.id, subreddit);
  const refused = authorize(actorIn(community, account.id, membership.banned), "vote", target);
  if (refused) return refused;
  const held = store.votes.find(account.id, ballot);
  // With no row the post may still count an old vote that has left the shard, so even a 0 is sent.
  if (held?.value !== ballot.value) {
    const stamp = held
      ? (JSON.parse(held.stamp) as Stamp)
      : takePart(store, { account, membership, community, siteSince, origin: ballot.origin }, now);
    const { post, item, value } = ballot;
    owed.push(store.votes.record(account, { post, item, subreddit }, { value, lastSeq: held?.seq ?? 0, stamp }, now));
  }
  return { previous: held?.value ?? 0, previousAt: held?.at ?? 0 };
}

/** Records a batch of votes and their letters in one transaction. */
export async function castVotes(
  store: ShardStore,
  commits: GroupCommit,
  ballots: Ballot[],
): Promise<(Cast | Refused)[]> {
  const admittedAt = Date.now();
  const refusals = ballots.map((ballot) => admit(store, ballot, admittedAt));
  const admitted = ballots.filter((_, i) => refusals[i] === null);
  if (admitted.length === 0) return refusals as Refused[];
  const [targets, { since: siteSince }] = await Promise.all([findTargets(admitted), siteState()]);
  return commits.write(admitted.length, (owed, now) => {
    const batch = { targets, siteSince, owed, now };
    return ballots.map((ballot, i) => refusals[i] ?? cast(store, ballot, batch));
  });
}
