import { refuse, type Refused } from "../../../domain/errors.ts";
import { PROVEN_AGE } from "../../../domain/integrity/voters.ts";
import { authorize, type OnItem } from "../../../domain/permissions.ts";
import { turnstile } from "../../../platform/settings.ts";
import type { Account } from "../accounts/accounts.ts";
import type { VoteRequest, VoteResult } from "../messages.ts";
import type { Steps } from "./participate.ts";
import { snapshotVoter } from "./standing.ts";
import type { ShardStore } from "../store.ts";

/**
 * Stops a new account that keeps voting faster than people read, until it passes a challenge. Only the account's own
 * pace is looked at, never the item, so being challenged says nothing of whether a vote would have counted.
 */
function demandChallenge(store: ShardStore, account: Account, now: number): Refused | null {
  if (account.verified || now - account.createdAt >= PROVEN_AGE || !turnstile()) return null;
  const spent = store.limits.charge("UNCHALLENGED_VOTES", account, now);
  return (
    spent && refuse("challenge_required", "complete a challenge to go on voting", { retryAfter: spent.retryAfter })
  );
}

export const CAST: Steps<VoteRequest, VoteResult> = {
  admit: (store, { address, post }, account, now) =>
    store.refuseBacklog(post) ??
    store.limits.charge("VOTES", account, now) ??
    demandChallenge(store, account, now) ??
    (address === null ? null : store.limits.charge("ADDRESS_VOTES", address, now)),

  targetOf: (request) => request,

  write(store, { post, item, value, origin }, participant) {
    const { account, actor, target, subreddit, events, now } = participant;
    const refused = authorize(actor, "vote", target as OnItem);
    if (refused) return refused;
    const held = store.votes.find(account.id, { post, item });
    // With no row the post may still count an old vote that has left the shard, so even a 0 is sent.
    if (held?.value !== value) {
      const voter = held?.voter ?? snapshotVoter(store, participant, origin, value === 1);
      events.push(store.votes.record(account, { post, item, subreddit, value, voter }, now, held));
    }
    return { previous: held?.value ?? null, isSettled: held !== undefined && held.at < store.unsettledSince(now) };
  },
};
