import { requireSettings } from "../db/subreddits.ts";
import type { SubredditSettings } from "../domain/community.ts";
import { unwrap, isUnavailable } from "../domain/errors.ts";
import { type ItemRef, THE_POST } from "../domain/ids.ts";
import { type Actor, actorIn, ANONYMOUS, authorize, OPERATOR } from "../domain/permissions.ts";
import { feedScope, threadScope } from "../domain/scopes.ts";
import { communityOf, freshCommunity } from "../durable-objects/shared/communities.ts";
import { withTimeout, LOOKUP_TIMEOUT_MS } from "../platform/concurrency.ts";
import { type Caller, isOperator, authenticateWrite, tokenOf, viewerOf } from "./caller.ts";
import { statusOf } from "./items/refs.ts";

// Turns a caller into the Actor that domain/permissions.ts judges. Votes, posts and comments get theirs in the account's
// shard, which already holds all that it takes.

/** The actor behind a read, given its `viewerOf`. This calls the ranking, so ask only when the answer matters. */
export async function readerIn(caller: Caller, viewer: { id: number } | null, subreddit: string): Promise<Actor> {
  if (viewer) return actorIn(await freshCommunity(subreddit), viewer.id);
  return isOperator(caller) ? OPERATOR : ANONYMOUS;
}

export interface Moderating {
  actor: Actor;
  settings: SubredditSettings;
}

/** Asks D1 rather than a copy, so that a moderator who is dismissed loses the power at once. */
export async function requireModerator(caller: Caller, name: string, scopes: string[] = []): Promise<Moderating> {
  const account = isOperator(caller) ? null : await authenticateWrite(caller, scopes, "CHANGES", { subreddit: name });
  const settings = await requireSettings(name);
  const actor = account ? { ...account, ...actorIn(settings, account.id) } : OPERATOR;
  unwrap(authorize(actor, "moderate", { community: settings }));
  return { actor, settings };
}

/** Where the item shows. The token is checked first, so that a bad one is refused as such whatever the item. */
async function locate(caller: Caller, ref: ItemRef): Promise<{ subreddit: string; scopes: string[] }> {
  tokenOf(caller);
  await viewerOf(caller);
  const { subreddit } = await statusOf(ref);
  return { subreddit, scopes: [threadScope(ref.post), ...(ref.item === THE_POST ? [feedScope(subreddit)] : [])] };
}

export async function requireItemModerator(caller: Caller, ref: ItemRef): Promise<Actor> {
  const { subreddit, scopes } = await locate(caller, ref);
  return (await requireModerator(caller, subreddit, scopes)).actor;
}

/** The actor behind an edit or a delete. These need no D1, and while the ranking is down a moderator acts as a member. */
export async function writerOn(caller: Caller, ref: ItemRef): Promise<Actor> {
  const { subreddit, scopes } = await locate(caller, ref);
  const account = await authenticateWrite(caller, scopes, "CHANGES", { subreddit });
  try {
    const community = await withTimeout(Promise.resolve(communityOf(subreddit)), subreddit, LOOKUP_TIMEOUT_MS);
    return { ...account, ...actorIn(community, account.id, account.banned) };
  } catch (error) {
    if (isUnavailable(error)) return account;
    throw error;
  }
}
