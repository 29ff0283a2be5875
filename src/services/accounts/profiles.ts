import { accountNamed, noSuchUser } from "../../db/accounts.ts";
import { markBeingDeleted, moderatedBy, removeModerator } from "../../db/moderation.ts";
import { nameKey } from "../../domain/community.ts";
import { isoTime } from "../../domain/content.ts";
import { unwrap } from "../../domain/errors.ts";
import type { UserView } from "../../domain/views/accounts.ts";
import type { Subscriptions } from "../../domain/views/subreddits.ts";
import type { Profile } from "../../durable-objects/account-shard/messages.ts";
import { OPERATOR } from "../../domain/permissions.ts";
import { shardOfAccount, shardOfToken } from "../../durable-objects/account-shard/client.ts";
import { RANKINGS_AT_ONCE } from "../../durable-objects/ranking/client.ts";
import { communityOf } from "../../durable-objects/shared/communities.ts";
import { mapBounded } from "../../platform/concurrency.ts";
import { openName, sealName } from "../../platform/cursors.ts";
import { authenticateWrite, type Caller, tokenOf, viewerOf } from "../caller.ts";
import { runJobNow } from "../jobs.ts";
import { limitingMisses } from "../lookups.ts";
import { pageOf, type PageRequest } from "../paging.ts";
import { summaryOf } from "../subreddits/read.ts";

function userView({ id, username, karma, postKarma, commentKarma, createdAt }: Profile): UserView {
  return {
    id: `${id}`,
    name: username,
    username,
    karma,
    post_karma: postKarma,
    comment_karma: commentKarma,
    created_at: isoTime(createdAt),
  };
}

async function ownAccount(
  caller: Caller,
): Promise<Profile & { subscriptions: { subreddit: string; since: number }[] }> {
  const token = tokenOf(caller);
  return unwrap(await shardOfToken(token).me(token));
}

export const readMe = async (caller: Caller): Promise<UserView> => userView(await ownAccount(caller));

export async function readUser(caller: Caller, name: string): Promise<UserView> {
  const [{ id }] = await Promise.all([limitingMisses(caller, () => accountNamed(name)), viewerOf(caller)]);
  const profile = await shardOfAccount(id).profile(id);
  if (!profile) throw noSuchUser(name);
  return userView(profile);
}

/** In order of name. */
export async function listSubscriptions(caller: Caller, { limit, cursor }: PageRequest): Promise<Subscriptions> {
  const { subscriptions } = await ownAccount(caller);
  const after = cursor === undefined ? "" : openName("subscriptions", cursor);
  const rest = subscriptions.filter(({ subreddit }) => subreddit > after);
  const [joined, next_cursor] = pageOf(rest, limit, ({ subreddit }) => sealName("subscriptions", subreddit));
  const page = await mapBounded(joined, RANKINGS_AT_ONCE, async ({ subreddit, since }) => ({
    ...summaryOf(await communityOf(subreddit)),
    since: isoTime(since),
  }));
  return { subscriptions: page, next_cursor };
}

export async function setSubscribed(caller: Caller, name: string, joins: boolean): Promise<void> {
  const token = tokenOf(caller);
  const shard = shardOfToken(token);
  const community = await communityOf(name);
  unwrap(await shard.subscribe(token, nameKey(community.name), joins));
}

/** The shard goes last, since the token must still work if an earlier step has to be tried again. */
export async function deleteAccount(caller: Caller): Promise<void> {
  const { id } = await authenticateWrite(caller, []);
  await markBeingDeleted(id);
  for (const subreddit of await moderatedBy(id)) {
    // As the operator, since even a subreddit's last moderator may delete their account.
    const due = await removeModerator(OPERATOR, subreddit, id);
    if (due) await runJobNow(due);
  }
  unwrap(await shardOfAccount(id).deleteAccount(tokenOf(caller)));
}
