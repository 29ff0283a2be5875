import { nameKey } from "../../domain/community.ts";
import { unwrap } from "../../domain/errors.ts";
import { shardOfToken } from "../../durable-objects/account-shard/client.ts";
import { communityOf } from "../../durable-objects/shared/communities.ts";
import { type Caller, tokenOf } from "../caller.ts";

export async function setSubscribed(caller: Caller, name: string, joins: boolean): Promise<void> {
  const token = tokenOf(caller);
  const shard = shardOfToken(token);
  const community = await communityOf(name);
  unwrap(await shard.subscribe(token, nameKey(community.name), joins));
}
