import type { Change, ModeratorAction } from "../../domain/changes.ts";
import { accepted } from "../../domain/errors.ts";
import { type ItemRef, THE_POST } from "../../domain/ids.ts";
import { feedScope, threadScope } from "../../durable-objects/account-shard/recent-writes.ts";
import { postObject } from "../../durable-objects/post/client.ts";
import { permit } from "../accounts/permit.ts";
import { type Caller, tokenOf } from "../caller.ts";
import { type Moderating, requireModerator } from "../subreddits/moderators.ts";
import { viewerOf } from "../viewer.ts";
import { headOf } from "./refs.ts";

/** Where the item shows. The token is checked first, so that a bad one is refused as such whatever the item. */
async function placesOf(caller: Caller, ref: ItemRef): Promise<{ subreddit: string; scopes: string[] }> {
  tokenOf(caller);
  await viewerOf(caller);
  const { subreddit } = await headOf(ref);
  return { subreddit, scopes: [threadScope(ref.post), ...(ref.item === THE_POST ? [feedScope(subreddit)] : [])] };
}

async function change(ref: ItemRef, what: Change): Promise<void> {
  accepted(await postObject(ref.post).change(ref.item, what));
}

async function authorOf(caller: Caller, ref: ItemRef): Promise<number> {
  return (await permit(caller, (await placesOf(caller, ref)).scopes)).id;
}

export async function editItem(caller: Caller, ref: ItemRef, body: string): Promise<void> {
  await change(ref, { action: "edit", by: await authorOf(caller, ref), body });
}

export async function deleteItem(caller: Caller, ref: ItemRef): Promise<void> {
  await change(ref, { action: "delete", by: await authorOf(caller, ref) });
}

export async function requireItemModerator(caller: Caller, ref: ItemRef): Promise<Moderating> {
  const { subreddit, scopes } = await placesOf(caller, ref);
  return requireModerator(caller, subreddit, scopes);
}

export async function moderateItem(caller: Caller, ref: ItemRef, action: ModeratorAction): Promise<void> {
  await requireItemModerator(caller, ref);
  await change(ref, { action });
}
