import { type Actor, actorIn, ANONYMOUS, OPERATOR } from "../domain/permissions.ts";
import { freshCommunity } from "../durable-objects/ranking/communities.ts";
import { type Caller, isOperator } from "./caller.ts";

/** The actor behind a read, given its `viewerOf`. This calls the ranking, so ask only when the answer matters. */
export async function readerIn(caller: Caller, viewer: { id: number } | null, subreddit: string): Promise<Actor> {
  if (viewer) return actorIn(await freshCommunity(subreddit), viewer.id);
  return isOperator(caller) ? OPERATOR : ANONYMOUS;
}
