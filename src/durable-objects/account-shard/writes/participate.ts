import { nameKey } from "../../../domain/community.ts";
import { BAD_TOKEN, isRefused, type Refused } from "../../../domain/errors.ts";
import type { ItemRef } from "../../../domain/ids.ts";
import { isTrusted } from "../../../domain/integrity/trust.ts";
import { type AccountActor, actorIn } from "../../../domain/permissions.ts";
import type { Account } from "../accounts/accounts.ts";
import type { ShardEvent } from "../events.ts";
import type { ShardStore } from "../store.ts";
import { isFounding, type Participation } from "./standing.ts";
import { findTargets, type Target } from "./targets.ts";

export interface Participant extends Participation {
  actor: AccountActor;
  target: Target;
}

export interface Steps<Request, Reply> {
  /** Answers what it can before any other object is called, so that a refused client costs nothing more. */
  admit(store: ShardStore, request: Request, account: Account, now: number): Reply | Refused | null;
  /** An item, or the name of a subreddit. */
  targetOf: (request: Request) => ItemRef | string;
  write(store: ShardStore, request: Request, participant: Participant): Reply | Refused;
}

/** Admits a batch of requests, looks up their targets, and writes them in the one transaction that `commit` runs. */
export async function participate<Request extends { token: string }, Reply>(
  store: ShardStore,
  requests: Request[],
  steps: Steps<Request, Reply>,
  commit: <Result>(work: (events: ShardEvent[], now: number) => Result) => Result | Promise<Result>,
): Promise<(Reply | Refused)[]> {
  await store.recentWrites.delivered(requests);
  const admittedAt = Date.now();
  let hasUntrusted = false;
  const answers = requests.map((request) => {
    const account = store.accounts.authenticate(request.token);
    if (!account) return BAD_TOKEN;
    hasUntrusted ||= !isTrusted(account);
    return steps.admit(store, request, account, admittedAt);
  });
  const admitted = requests.filter((_, i) => answers[i] === null);
  if (admitted.length === 0) return answers as (Reply | Refused)[];
  const [targets, founding] = await Promise.all([
    findTargets(store, admitted.map(steps.targetOf)),
    hasUntrusted ? isFounding(store) : Promise.resolve(false),
  ]);

  const write = (request: Request, events: ShardEvent[], now: number): Reply | Refused => {
    // The session may have ended during the lookup.
    const account = store.accounts.authenticate(request.token);
    if (!account) return BAD_TOKEN;
    const target = targets(steps.targetOf(request));
    if (isRefused(target)) return target;
    const subreddit = nameKey(target.community.name);
    const membership = store.memberships.find(account.id, subreddit);
    const actor = actorIn(target.community, account.id, membership.banned);
    const { isYoung } = target.community;
    const participant = { account, membership, actor, target, subreddit, isYoung, isFounding: founding, events, now };
    return steps.write(store, request, participant);
  };
  return commit((events, now) => requests.map((request, i) => answers[i] ?? write(request, events, now)));
}
