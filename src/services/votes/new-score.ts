import { timeIdOf } from "../../domain/anchors.ts";
import { accountOfToken, type ItemRef, timeOf } from "../../domain/ids.ts";
import type { VoteValue } from "../../domain/vote.ts";
import { voteRetention } from "../../platform/settings.ts";
import { type Caller, tokenOf } from "../caller.ts";
import { sharedItem } from "../items/read.ts";
import { castVote } from "./cast.ts";
import { othersScore, rememberOthersScore } from "./own-votes.ts";

/** Casts a vote, and returns the score that the voter's next read will show. */
export async function voteForScore(caller: Caller, ref: ItemRef, value: VoteValue): Promise<number> {
  const account = accountOfToken(tokenOf(caller)) ?? 0;
  // Read first, or the shared score might already hold this vote.
  const shared = await Promise.resolve(sharedItem(ref)).catch(() => null);
  const { previous, isSettled } = await castVote(caller, ref, value);
  // The post may still count a vote that has aged out of the shard.
  const isFirst = previous === null && Date.now() - timeOf(timeIdOf(ref)) < voteRetention();
  // So a viral post is not called once per voter.
  if (shared && (isFirst || isSettled))
    return rememberOthersScore(account, ref, shared.view.score - (previous ?? 0)) + value;
  return ((await othersScore(account, ref)) ?? 0) + value;
}
