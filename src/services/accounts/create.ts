import { claimNames, findAccounts, recordShards } from "../../db/accounts.ts";
import { findSubreddits } from "../../db/subreddits.ts";
import { nameKey } from "../../domain/community.ts";
import { unwrap, asRefused, isRefused, noSuchSubreddit, Refusal, unavailable } from "../../domain/errors.ts";
import { shardOf } from "../../domain/ids.ts";
import { MINUTE } from "../../domain/time.ts";
import type { NewAccount } from "../../domain/views/accounts.ts";
import { shardObject, SHARDS_AT_ONCE } from "../../durable-objects/account-shard/client.ts";
import type { AccountRequest, CreatedAccount } from "../../durable-objects/account-shard/messages.ts";
import { mapBounded } from "../../platform/concurrency.ts";
import { type Caller, type Connection, connectionOf } from "../caller.ts";
import { type Answer, requireAnswer } from "../integrity/challenges.ts";
import { refuseWhileRestoring } from "../operations/restore.ts";
import { chooseShard, throttleAddress } from "./placement.ts";
import { hashPassword } from "./sessions.ts";

async function requireFree(names: string[]): Promise<void> {
  const seen = new Set<string>();
  const taken =
    names.find((name) => seen.size === seen.add(nameKey(name)).size) ?? (await findAccounts(names))[0]?.username;
  if (taken !== undefined) throw new Refusal("taken", `the username ${taken} is taken`, { field: "username" });
}

const isMember = ({ subscriptions }: AccountRequest): boolean => subscriptions.length > 0;

/** A shard may withdraw an account that has had no name for five minutes, so a claim must come well before that. */
const CLAIM_WITHIN = 2 * MINUTE;

/** Frees the subscriber counts at once. If this fails, the shard withdraws the accounts by itself. */
async function withdraw(accounts: CreatedAccount[]): Promise<void> {
  const ids = accounts.map(({ id }) => id);
  await mapBounded(Map.groupBy(ids, shardOf), SHARDS_AT_ONCE, ([shard, own]) =>
    shardObject(shard).withdraw(own).catch(asRefused),
  );
}

/** Claiming the names is what commits the accounts, so it comes last. Until then nobody can reach them. */
async function createAccounts(requests: AccountRequest[], cf: Connection): Promise<NewAccount[]> {
  await refuseWhileRestoring();
  const byShard = [...Map.groupBy(requests, () => chooseShard(cf))];
  // Cron visits only the shards that D1 lists, so a shard is listed before it holds anything.
  await recordShards(byShard.map(([shard, group]) => [shard, group.filter(isMember).length]));
  const deadline = Date.now() + CLAIM_WITHIN;
  const outcomes = await mapBounded(byShard, SHARDS_AT_ONCE, ([shard, group]) =>
    shardObject(shard).createAccounts(group).catch(asRefused),
  );
  const accounts = outcomes.flatMap((outcome) => (isRefused(outcome) ? [] : outcome));
  if (accounts.length < requests.length || Date.now() > deadline) {
    await withdraw(accounts);
    throw unavailable("the account store");
  }
  // A claim that throws may have been made, so its accounts are left for the shard to settle.
  if (!(await claimNames(accounts))) {
    await withdraw(accounts);
    throw new Refusal("taken", "the username was taken a moment ago", { field: "username" });
  }
  const byName = new Map(accounts.map((account) => [account.username, account]));
  return requests.map(({ username }) => {
    const { id, token } = byName.get(username) as CreatedAccount;
    return { account_id: `${id}`, username, token };
  });
}

export async function signUp(caller: Caller, username: string, password: string, answer: Answer): Promise<NewAccount> {
  await throttleAddress(caller, "ADDRESS_SIGNUPS");
  await requireFree([username]);
  await requireAnswer(answer, "signup");
  const passwordHash = hashPassword(password);
  const request = { username, passwordHash, createdAt: Date.now(), karma: 0, verified: false, subscriptions: [] };
  return (await createAccounts([request], connectionOf(caller)))[0] as NewAccount;
}

/** Creates all of the accounts or none, with the history that the operator vouches for. */
export async function provision(wanted: Omit<AccountRequest, "passwordHash">[]): Promise<NewAccount[]> {
  if (wanted.length === 0) return [];
  await requireFree(wanted.map(({ username }) => username));
  const requests = wanted.map((account) => {
    const since = new Map(account.subscriptions.map((joined) => [nameKey(joined.subreddit), joined.since]));
    return {
      ...account,
      passwordHash: null,
      subscriptions: [...since].map(([subreddit, at]) => ({ subreddit, since: at })),
    };
  });
  const named = new Set(requests.flatMap(({ subscriptions }) => subscriptions.map(({ subreddit }) => subreddit)));
  for (const { key } of await findSubreddits([...named])) named.delete(key);
  for (const missing of named) unwrap({ ...noSuchSubreddit(missing), field: "subscriptions" });
  return createAccounts(requests, undefined);
}
