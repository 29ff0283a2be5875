import { isFounded } from "../../../db/accounts.ts";
import { admit, isYoung, type Part } from "../../../domain/integrity/regulars.ts";
import type { Origin, VoterSnapshot } from "../../../domain/integrity/standing.ts";
import { FOUNDING } from "../../../domain/integrity/trust.ts";
import { takePart } from "../../../domain/integrity/voters.ts";
import { MINUTE, SECOND } from "../../../domain/time.ts";
import { withTimeout } from "../../../platform/concurrency.ts";
import { configuredShards } from "../../../platform/settings.ts";
import { peekCommunity } from "../../shared/communities.ts";
import { type Account, karmaOf } from "../accounts/accounts.ts";
import type { Membership } from "../accounts/memberships.ts";
import type { ShardEvent } from "../events.ts";
import type { ShardStore } from "../store.ts";

const partOf = (store: ShardStore): Part => ({ index: store.number, of: configuredShards().length });

/** Whether the site's first voters are still being trusted. Each that asks takes a place, so D1 is not asked for long. */
export async function isFounding(store: ShardStore): Promise<boolean> {
  const { founding } = store;
  if (founding.value.isOver) return false;
  const isOver = await withTimeout(isFounded(), "the database", SECOND).catch(() => null);
  if (isOver) store.write(() => founding.save({ ...founding.value, isOver }));
  return isOver === false;
}

function admitFounder(store: ShardStore, events: ShardEvent[]): boolean {
  if (store.founding.value.isOver) return false;
  const founders = store.founding.value.founders + 1;
  const isOver = founders >= FOUNDING.voters / partOf(store).of;
  store.founding.save({ founders, isOver });
  if (isOver) events.push({ kind: "founded" });
  return true;
}

/** Null if only the ranking can say. The shard's own regulars can be enough to end a subreddit's youth. */
export function isKnownYoung(store: ShardStore, subreddit: string): boolean | null {
  if (peekCommunity(subreddit, MINUTE)?.isYoung === false) return false;
  if (!isYoung([store.memberships.count(subreddit)], Date.now())) return false;
  return configuredShards().join() === "0" && store.number === 0 ? true : null;
}

/** An account that is about to vote, post or comment in a subreddit, which is named by its key. */
export interface Participation {
  account: Account;
  membership: Membership;
  subreddit: string;
  isYoung: boolean;
  isFounding: boolean;
  /** Those of the transaction. */
  events: ShardEvent[];
  now: number;
}

/** Snapshots the account's standing for a new vote, and stores what taking part changes. */
export function snapshotVoter(store: ShardStore, who: Participation, origin: Origin, canVouch = false): VoterSnapshot {
  const { account, membership, subreddit, isYoung: young, now } = who;
  const { accounts, memberships } = store;
  const { snapshot, voter, here } = takePart(account, membership, {
    now,
    origin,
    canVouch,
    karma: karmaOf(account),
    isYoung: young,
    admitRegular() {
      const admission = admit(memberships.count(subreddit), young, partOf(store), now);
      if (admission) memberships.changeCount(subreddit, admission);
      return admission !== null;
    },
    admitFounder: () => who.isFounding && admitFounder(store, who.events),
  });
  if (Object.keys(voter).length > 0) accounts.save(account, voter);
  if (Object.keys(here).length > 0) memberships.change(account.id, subreddit, membership, here);
  return snapshot;
}
