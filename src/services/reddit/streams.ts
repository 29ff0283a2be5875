import { ALL, nameKey } from "../../domain/community.ts";
import { type ItemRef, timeOf } from "../../domain/ids.ts";
import { SECOND } from "../../domain/time.ts";
import { shardOfAccount } from "../../durable-objects/account-shard/client.ts";
import type { Viewer } from "../../durable-objects/account-shard/messages.ts";
import { ANY_FEED, ANY_THREAD } from "../../domain/scopes.ts";
import type { ArrivalKind, ArrivalLog } from "../../durable-objects/ranking/messages.ts";
import { rankingObject, RANKINGS_AT_ONCE } from "../../durable-objects/ranking/client.ts";
import { communityOf } from "../../durable-objects/shared/communities.ts";
import { mapBounded } from "../../platform/concurrency.ts";
import type { Caller } from "../caller.ts";
import { chargeLookups, limitingMisses } from "../lookups.ts";
import { Reader } from "../read-cache.ts";
import { readSlice, type Slice, type SliceRequest } from "./slice.ts";

const DEPTH = 1000;
/** Longer than a shard takes to relay a comment to its ranking. */
const RELAY_TIME = 4 * SECOND;

/** What came to these subreddits lately, the last to be committed first. `subreddits` holds name keys. */
export async function latestArrivals(reader: Reader, subreddits: string[], kind: ArrivalKind): Promise<ItemRef[]> {
  const read = await mapBounded(subreddits, RANKINGS_AT_ONCE, async (subreddit) => {
    if (subreddit !== ALL) await limitingMisses(reader.caller, async () => communityOf(subreddit));
    const load = (): Promise<ArrivalLog> => rankingObject(subreddit).arrivals(kind);
    return reader.read({ key: `arrivals ${kind} ${subreddit}`, scope: kind === "post" ? ANY_FEED : ANY_THREAD, load });
  });
  // Past the moment of the earliest read, one log could hold an item that a stream would skip for another's.
  const settled = read.length > 1 ? Math.min(...read.map(({ readAt }) => readAt)) : Infinity;
  const arrivals = read.flatMap((log) => log.arrivals).filter(({ at }) => at < settled);
  return arrivals.sort((a, b) => b.at - a.at).slice(0, DEPTH);
}

/** Brings the viewer's newest comments to the rankings ahead of the shard's relay, which they then ignore. */
async function hurryOwnComments({ id }: Viewer, subreddits: string[]): Promise<void> {
  const written = (await shardOfAccount(id).writings(id, "comment", Number.MAX_SAFE_INTEGER, 100)) ?? [];
  const young = written.filter(({ item }) => Date.now() - timeOf(item) < RELAY_TIME).reverse();
  await mapBounded(subreddits, RANKINGS_AT_ONCE, async (subreddit) => {
    const here = young.filter((comment) => subreddit === ALL || nameKey(comment.subreddit) === subreddit);
    if (here.length > 0) await rankingObject(subreddit).apply([], null, here);
  });
}

/** The newest comments of these subreddits. */
export async function readCommentStream(caller: Caller, subreddits: string[], request: SliceRequest): Promise<Slice> {
  const reader = new Reader(caller);
  const [viewer, wrote] = await Promise.all([reader.viewer, reader.wrote(), chargeLookups(caller, subreddits.length)]);
  if (viewer && wrote(ANY_THREAD)) await hurryOwnComments(viewer, subreddits);
  return readSlice(caller, await latestArrivals(reader, subreddits, "comment"), request, true);
}
