import { unwrap, asRefused, BAD_TOKEN, isRefused, type Refused } from "../../domain/errors.ts";
import type { ItemRef } from "../../domain/ids.ts";
import type { VoteValue } from "../../domain/vote.ts";
import type { VoteRequest, VoteResult } from "../../durable-objects/account-shard/messages.ts";
import { sendVote, shardOfToken } from "../../durable-objects/account-shard/client.ts";
import { addressOf, type Caller, originOf, tokenOf, viewerOf } from "../caller.ts";
import { refOf } from "../items/refs.ts";

export interface VoteInput {
  item_id: string;
  item_type: "post" | "comment";
  value: VoteValue;
}

function voteRequestOf(caller: Caller, { post, item }: ItemRef, value: VoteValue): VoteRequest {
  return { token: tokenOf(caller), post, item, value, origin: originOf(caller), address: addressOf(caller) };
}

/** The vote is durable when this returns. */
export async function castVote(caller: Caller, ref: ItemRef, value: VoteValue): Promise<VoteResult> {
  return unwrap(await sendVote(voteRequestOf(caller, ref, value)));
}

/** Applies the votes in order, in one call, and gives one outcome each. A bad token refuses them all. */
export async function castVotes(caller: Caller, votes: VoteInput[]): Promise<(VoteResult | Refused)[]> {
  const token = tokenOf(caller);
  const prepared = votes.map(({ item_id, item_type, value }): VoteRequest | Refused => {
    try {
      return voteRequestOf(caller, refOf(item_id, item_type), value);
    } catch (error) {
      return asRefused(error);
    }
  });
  const requests = prepared.filter((request): request is VoteRequest => !isRefused(request));
  if (requests.length === 0) await viewerOf(caller);
  const outcomes = requests.length === 0 ? [] : await shardOfToken(token).cast(requests);
  if (outcomes.some((outcome) => isRefused(outcome) && outcome.refused === BAD_TOKEN.refused)) unwrap(BAD_TOKEN);
  return prepared.map((request) => (isRefused(request) ? request : (outcomes.shift() as VoteResult | Refused)));
}
