import { nameKey } from "../../domain/community.ts";
import { BAD_TOKEN, isRefused, type Refused } from "../../domain/errors.ts";
import type { ItemRef } from "../../domain/ids.ts";
import type { Origin, VoterSnapshot } from "../../domain/integrity/standing.ts";
import { actorIn, authorize } from "../../domain/permissions.ts";
import type { VoteValue } from "../../domain/vote.ts";
import { siteState } from "../shared/communities.ts";
import type { GroupCommit } from "./group-commit.ts";
import { demandChallenge } from "./challenge.ts";
import { takePart } from "./standing.ts";
import type { ShardStore } from "./store.ts";
import { findTargets, type Targets } from "./targets.ts";
import type { ShardEvent } from "./events.ts";

export interface VoteRequest extends ItemRef {
  token: string;
  value: VoteValue;
  origin: Origin;
  /** A keyed hash, or null on loopback. */
  address: string | null;
}

/** The vote that this one replaced, and when that was cast. */
export interface VoteResult {
  previous: VoteValue;
  previousAt: number;
}

/** Runs before any other object is called, so a refused client costs nothing more. */
function admit(store: ShardStore, { token, address, post }: VoteRequest, now: number): Refused | null {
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
  events: ShardEvent[];
  now: number;
}

function cast(
  store: ShardStore,
  request: VoteRequest,
  { targets, siteSince, events, now }: Batch,
): VoteResult | Refused {
  const account = store.accounts.authenticate(request.token);
  if (!account) return BAD_TOKEN;
  const target = targets(request);
  if (isRefused(target)) return target;
  const { community } = target;
  const subreddit = nameKey(community.name);
  const membership = store.memberships.find(account.id, subreddit);
  const refused = authorize(actorIn(community, account.id, membership.banned), "vote", target);
  if (refused) return refused;
  const held = store.votes.find(account.id, request);
  // With no row the post may still count an old vote that has left the shard, so even a 0 is sent.
  if (held?.value !== request.value) {
    const voter = held
      ? (JSON.parse(held.voter) as VoterSnapshot)
      : takePart(store, { account, membership, community, siteSince, origin: request.origin }, now);
    const { post, item, value } = request;
    events.push(store.votes.record(account, { post, item, subreddit }, { value, lastSeq: held?.seq ?? 0, voter }, now));
  }
  return { previous: held?.value ?? 0, previousAt: held?.at ?? 0 };
}

/** Records a batch of votes and their messages in one transaction. */
export async function castVotes(
  store: ShardStore,
  commits: GroupCommit,
  requests: VoteRequest[],
): Promise<(VoteResult | Refused)[]> {
  const admittedAt = Date.now();
  const refusals = requests.map((request) => admit(store, request, admittedAt));
  const admitted = requests.filter((_, i) => refusals[i] === null);
  if (admitted.length === 0) return refusals as Refused[];
  const [targets, { since: siteSince }] = await Promise.all([findTargets(admitted), siteState()]);
  return commits.write(admitted.length, (events, now) => {
    const batch = { targets, siteSince, events, now };
    return requests.map((request, i) => refusals[i] ?? cast(store, request, batch));
  });
}
