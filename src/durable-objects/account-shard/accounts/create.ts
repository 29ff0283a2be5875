import { MAX_SUBSCRIPTIONS } from "../../../domain/community.ts";
import type { Refused } from "../../../domain/errors.ts";
import type { Account } from "./accounts.ts";
import { STRANGER } from "./memberships.ts";
import { type AccountRequest, type CreatedAccount, TOO_MANY_SUBSCRIPTIONS } from "../messages.ts";
import type { ShardStore } from "../store.ts";

/** Call inside `write`. Nobody can use the account until its name is claimed and its token handed out. */
export function createAccount(store: ShardStore, request: AccountRequest, now: number): CreatedAccount {
  const { username, passwordHash, createdAt, karma, verified } = request;
  const account: Account = {
    id: store.mint("account", now),
    username,
    passwordHash,
    createdAt,
    verified,
    baseKarma: karma,
    postKarma: 0,
    commentKarma: 0,
    votingDays: 0,
    lastVotingDay: 0,
    subscriptionsVersion: 1,
    voided: false,
    deleted: false,
    buckets: {},
    ...(request.subscriptions.length > 0 && { trusted: true }),
  };
  store.accounts.save(account);
  for (const { subreddit, since } of request.subscriptions)
    store.memberships.change(account.id, subreddit, STRANGER, { since, vouched: true, regular: true });
  return { id: account.id, username, token: store.accounts.startSession(account.id, now) };
}

/** Undoes `createAccount` for accounts whose names were not claimed. */
export function withdraw(store: ShardStore, ids: number[]): void {
  store.write(() => {
    for (const id of ids) {
      store.memberships.leaveAll(id);
      store.accounts.remove(id);
    }
  });
}

/** Call inside `write`. Joining twice keeps the first date. */
export function subscribe(
  store: ShardStore,
  account: Account,
  subreddit: string,
  joins: boolean,
  now: number,
): Refused | null {
  const membership = store.memberships.find(account.id, subreddit);
  // Leaving always leaves a row, which tells a founder's late join that it has been overruled.
  if (joins === (membership.since !== null) && membership !== STRANGER) return null;
  if (joins && store.memberships.subscriptions(account.id).length >= MAX_SUBSCRIPTIONS) return TOO_MANY_SUBSCRIPTIONS;
  store.memberships.change(account.id, subreddit, membership, { since: joins ? now : null, vouched: false });
  store.accounts.save(account, { subscriptionsVersion: account.subscriptionsVersion + 1 });
  return null;
}
