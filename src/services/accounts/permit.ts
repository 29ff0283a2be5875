import { unwrap } from "../../domain/errors.ts";
import type { AccountActor } from "../../domain/permissions.ts";
import { shardOfToken } from "../../durable-objects/account-shard/client.ts";
import type { LimitName } from "../../platform/settings.ts";
import { type Caller, tokenOf } from "../caller.ts";

/**
 * Authenticates and rate-limits a change. The account's next reads of `scopes` skip the caches. With `subreddit`, the
 * actor says whether it is banned there.
 */
export async function permit(
  caller: Caller,
  scopes: string[],
  limit: LimitName = "CHANGES",
  options: { subreddit?: string; cost?: number } = {},
): Promise<AccountActor> {
  const token = tokenOf(caller);
  return unwrap(await shardOfToken(token).permit(token, limit, scopes, options));
}
