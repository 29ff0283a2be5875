import { moderatedBy, setModerator } from "../../db/moderation.ts";
import { accepted } from "../../domain/errors.ts";
import { shardOfAccount } from "../../durable-objects/account-shard/client.ts";
import { type Caller, tokenOf } from "../caller.ts";
import { runJobNow } from "../jobs.ts";
import { permit } from "./permit.ts";

/** The shard goes last, since the token must still work if an earlier step has to be tried again. */
export async function deleteAccount(caller: Caller): Promise<void> {
  const { id } = await permit(caller, []);
  for (const subreddit of await moderatedBy(id)) await runJobNow(await setModerator(subreddit, id, false));
  accepted(await shardOfAccount(id).deleteAccount(tokenOf(caller)));
}
