import { findSubreddits, insertSubreddit } from "../../db/subreddits.ts";
import { ALL, MAX_SUBSCRIPTIONS, nameKey } from "../../domain/community.ts";
import { unwrap, Refusal } from "../../domain/errors.ts";
import { authorize } from "../../domain/permissions.ts";
import type { SubredditView } from "../../domain/views/subreddits.ts";
import { TOO_MANY_SUBSCRIPTIONS } from "../../durable-objects/account-shard/messages.ts";
import { freshCommunity } from "../../durable-objects/shared/communities.ts";
import { type Caller, authenticateWrite, viewerOf } from "../caller.ts";
import { runJobNow } from "../jobs.ts";
import { subredditView } from "./read.ts";

/** Returns false if the name is taken. */
export async function foundSubreddit(name: string, description: string, founder: number | null): Promise<boolean> {
  const due = nameKey(name) === ALL ? null : await insertSubreddit(name, description, founder);
  for (const copy of due ?? []) await runJobNow(copy);
  return due !== null;
}

export async function createSubreddit(caller: Caller, name: string, description: string): Promise<SubredditView> {
  const taken = new Refusal("taken", `the name ${name} is ${nameKey(name) === ALL ? "reserved" : "taken"}`, {
    field: "name",
  });
  // A name that is taken does not use up one of the day's few subreddits.
  unwrap(authorize(await authenticateWrite(caller, []), "createSubreddit", {}));
  if (nameKey(name) === ALL || (await findSubreddits([name])).length > 0) throw taken;
  // The founder becomes a member, so there must be room for that.
  const joined = (await viewerOf(caller, { subscriptionsVersion: 0 }))?.subscriptions?.names ?? [];
  if (joined.length >= MAX_SUBSCRIPTIONS) unwrap(TOO_MANY_SUBSCRIPTIONS);
  const { id } = await authenticateWrite(caller, [], "SUBREDDITS");
  if (!(await foundSubreddit(name, description, id))) throw taken;
  return subredditView(await freshCommunity(name), true);
}
