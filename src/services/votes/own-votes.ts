// Scores are shared between readers and lag by a few seconds, but a voter must see their own vote in them at once.
// So for a vote that has not settled, the voter is shown everyone else's score plus that vote. The post takes the vote
// out at face value, whether or not it counts, so a discounted voter and a counted one are shown the same.
import type { ItemRef } from "../../domain/ids.ts";
import { SECOND } from "../../domain/time.ts";
import type { VoteValue } from "../../domain/vote.ts";
import type { Viewer } from "../../durable-objects/account-shard/messages.ts";
import { postObject, POSTS_AT_ONCE } from "../../durable-objects/post/client.ts";
import { putCached } from "../../platform/cache.ts";
import { withTimeout, mapBounded } from "../../platform/concurrency.ts";
import { readCached, type Reader } from "../read-cache.ts";
import type { SharedPage, Viewed } from "../shared-page.ts";

type Rescore = (id: number, shared: number) => number;

/** Sets the viewer's vote and score on the item that the page calls `id`. */
export type Personalise = <View extends { score: number; your_vote: VoteValue }>(id: number, view: View) => View;

const keyOf = (account: number, { post, item }: ItemRef): string => `others ${account} ${post} ${item}`;

/** The score without this account's vote. Changing that vote cannot make it stale. */
export async function othersScore(account: number, ref: ItemRef): Promise<number | null> {
  return readCached({ key: keyOf(account, ref), load: () => postObject(ref.post).scoreWithout(ref.item, account) });
}

/** Saves a call to the post, when a score is known to hold no vote of this account's. */
export const rememberOthersScore = (account: number, ref: ItemRef, score: number): number =>
  putCached(keyOf(account, ref), score);

/** Null if the viewer has no unsettled vote among `ids`, which costs no call. */
async function rescoreFor({ id: account, unsettled }: Viewer, ids: number[]): Promise<Rescore | null> {
  const onPage = unsettled.filter(({ id }) => ids.includes(id));
  if (onPage.length === 0) return null;
  const found = await mapBounded(onPage, POSTS_AT_ONCE, async (vote) => {
    // A feed must load while one of its posts is down.
    const others = await withTimeout(othersScore(account, vote), "the post", SECOND).catch(() => null);
    return [vote.id, { ...vote, others }] as const;
  });
  const votes = new Map(found);
  return (id, shared) => {
    const vote = votes.get(id);
    return vote ? (vote.others ?? shared - vote.delivered) + vote.value : shared;
  };
}

/** A shared page as this viewer sees it. */
export async function viewPage<Body>(reader: Reader, shared: SharedPage<Body>): Promise<Viewed<Body>> {
  const viewer = await reader.viewerFor(shared.ids);
  const rescore = viewer?.unsettled.length ? await rescoreFor(viewer, shared.ids) : null;
  const page = rescore ? viewer!.unsettled.reduce((each, { id }) => each.withScore(id, rescore), shared) : shared;
  return { page, votes: viewer?.votes ?? [], viewer };
}

/** The same for items that are held as objects. */
export async function personaliser(viewer: Viewer | null, ids: number[]): Promise<Personalise> {
  const rescore = viewer && (await rescoreFor(viewer, ids));
  const votes = new Map(viewer?.votes);
  return (id, view) => ({ ...view, score: rescore?.(id, view.score) ?? view.score, your_vote: votes.get(id) ?? 0 });
}
