import { markBeingDeleted, moderatedBy, removeModerator } from "../../db/moderation.ts";
import { unwrap } from "../../domain/errors.ts";
import { OPERATOR } from "../../domain/permissions.ts";
import { shardOfAccount } from "../../durable-objects/account-shard/client.ts";
import { type Caller, permit, tokenOf } from "../caller.ts";
import { runJobNow } from "../jobs.ts";

/** The shard goes last, since the token must still work if an earlier step has to be tried again. */
export async function deleteAccount(caller: Caller): Promise<void> {
  const { id } = await permit(caller, []);
  await markBeingDeleted(id);
  for (const subreddit of await moderatedBy(id)) {
    // As the operator, since even a subreddit's last moderator may delete their account.
    const due = await removeModerator(OPERATOR, subreddit, id);
    if (due) await runJobNow(due);
  }
  unwrap(await shardOfAccount(id).deleteAccount(tokenOf(caller)));
}
