import { setModerator } from "../../db/moderation.ts";
import { type CharterChanges, readCharter, reviseCharter } from "../../db/subreddits.ts";
import type { Charter } from "../../domain/community.ts";
import { accepted, noSuchSubreddit, Refusal } from "../../domain/errors.ts";
import { shardOfAccount } from "../../durable-objects/account-shard/client.ts";
import { charterScope } from "../../durable-objects/account-shard/recent-writes.ts";
import { accountNamed, noSuchUser } from "../accounts/find.ts";
import { permit } from "../accounts/permit.ts";
import { type Caller, isOperator } from "../caller.ts";
import { runJobNow } from "../jobs.ts";
import { readSubreddit, type SubredditView } from "./read.ts";

const MAX_MODERATORS = 100;

export interface Moderating {
  charter: Charter;
  /** The caller's place among the moderators. The operator may act as one anywhere, and comes before them all. */
  seniority: number;
}

export const seniorityOf = ({ moderators }: Charter, account: number): number =>
  moderators.findIndex(({ id }) => id === account);

/** Asks D1 rather than a copy, so that a moderator who is removed loses the power at once. */
export async function requireModerator(
  caller: Caller,
  name: string,
  scopes: string[] = [charterScope(name)],
): Promise<Moderating> {
  const account = isOperator(caller) ? null : await permit(caller, scopes);
  const charter = accepted((await readCharter(name)) ?? noSuchSubreddit(name.slice(0, 30)));
  const seniority = account ? seniorityOf(charter, account.id) : -1;
  if (account && seniority < 0) throw new Refusal("forbidden", `only a moderator of r/${charter.name} can do that`);
  return { charter, seniority };
}

export async function updateSubreddit(caller: Caller, name: string, changes: CharterChanges): Promise<SubredditView> {
  await requireModerator(caller, name);
  await runJobNow(await reviseCharter(name, changes));
  return readSubreddit(caller, name);
}

export async function appointModerator(caller: Caller, name: string, username: string): Promise<void> {
  const { charter } = await requireModerator(caller, name);
  const { id } = await accountNamed(username);
  if (!(await shardOfAccount(id).profile(id))) throw noSuchUser(username);
  if (seniorityOf(charter, id) >= 0) return;
  if (charter.moderators.length >= MAX_MODERATORS) {
    throw new Refusal("too_many", `a subreddit has at most ${MAX_MODERATORS} moderators`);
  }
  await runJobNow(await setModerator(name, id, true));
}

/** Seniority stops a new moderator from taking the subreddit over. */
export async function dismissModerator(caller: Caller, name: string, username: string): Promise<void> {
  const { charter, seniority } = await requireModerator(caller, name);
  const { id } = await accountNamed(username);
  const theirs = seniorityOf(charter, id);
  if (theirs < 0) return;
  if (theirs < seniority) throw new Refusal("forbidden", `${username} has been a moderator longer than you`);
  await runJobNow(await setModerator(name, id, false));
}
