import type { Anchor } from "../../domain/anchors.ts";
import { ALL } from "../../domain/community.ts";
import { unwrap, noSuchItem } from "../../domain/errors.ts";
import { type ItemRef, THE_POST, timeOf } from "../../domain/ids.ts";
import { type FeedSort, inOrder, keyName, rising, type Window } from "../../domain/ranking.ts";
import { SECOND, tickOf } from "../../domain/time.ts";
import { ANY_FEED } from "../../domain/scopes.ts";
import type { CardView, Listing, PostView } from "../../domain/views/items.ts";
import { rankingObject } from "../../durable-objects/ranking/client.ts";
import { peekCached, putCached } from "../../platform/cache.ts";
import type { Caller } from "../caller.ts";
import { readOrder } from "../feeds/order.ts";
import type { FeedRequest, Positions } from "../feeds/pages.ts";
import { readFeed, readFront } from "../feeds/read.ts";
import { type Item, readPageOfItems } from "../items/read-many.ts";
import { statusOf } from "../items/refs.ts";
import { chargeLookups, limitingMisses } from "../lookups.ts";
import { LIST_SIZES } from "../paging.ts";
import { Reader } from "../read-cache.ts";
import { bodyOf } from "../shared-page.ts";
import { readSlice, type Slice, type SliceRequest } from "./slice.ts";
import { latestArrivals } from "./streams.ts";

/** How far down a feed is searched for an anchor. */
const DEPTH = 1000;
/** In object calls, besides one for each subreddit. A later page of that search is seldom in a cache. */
const DEEP_PAGE_COST = 4;
const RISING_CANDIDATES = 100;

/** Name keys, or null for the caller's front page. */
export type Subreddits = string[] | null;

export interface AnchoredFeedRequest extends SliceRequest {
  sort: FeedSort | "balanced" | "rising";
  t?: Window | undefined;
  cursor?: string | undefined;
}

const postRef = (post: number): ItemRef => ({ post, item: THE_POST });

async function readPage(caller: Caller, subreddits: Subreddits, request: FeedRequest): Promise<Listing> {
  return bodyOf(await (subreddits ? readFeed(caller, subreddits, request) : readFront(caller, request)));
}

async function placeOf(anchor: Anchor, sort: FeedSort): Promise<Positions> {
  const { post: id } = anchor;
  if (sort === "new") return { home: { key: id, id }, siteWide: { key: id, id } };
  const keys = unwrap((await rankingObject((await statusOf(anchor)).subreddit).keysOf(id)) ?? noSuchItem("post"));
  return { home: { key: keys[sort], id }, siteWide: { key: keys[keyName(sort, true)], id } };
}

/** The feed from its top to at least a page past the anchor. */
async function downTo(
  caller: Caller,
  subreddits: Subreddits,
  anchor: Anchor,
  order: Pick<FeedRequest, "sort" | "t">,
): Promise<ItemRef[]> {
  const ids: number[] = [];
  const needed = anchor.side === "after" ? LIST_SIZES.most + 1 : 0;
  for (let cursor: string | undefined; ids.length < DEPTH;) {
    if (cursor) await chargeLookups(caller, DEEP_PAGE_COST + (subreddits?.length ?? 1));
    const { posts, next_cursor } = await readPage(caller, subreddits, { ...order, limit: LIST_SIZES.most, cursor });
    ids.push(...posts.map(({ post_id }) => Number(post_id)));
    const index = ids.findIndex((id) => (order.sort === "new" ? id <= anchor.post : id === anchor.post));
    if (next_cursor === null || (index >= 0 && ids.length > index + needed)) break;
    cursor = next_cursor;
  }
  return ids.map(postRef);
}

/** The day's top posts, by how fast they got their effective score. */
async function risingOrder(caller: Caller, named: Subreddits): Promise<ItemRef[]> {
  const reader = new Reader(caller, { subscriptionsVersion: 0 });
  const [viewer, wrote] = [await reader.viewer, await reader.wrote()];
  const joined = viewer?.subscriptions?.names ?? [];
  const subreddits = named ?? (joined.length > 0 ? joined : [ALL]);
  const tick = tickOf(Date.now());
  const isFresh = (): boolean => wrote(ANY_FEED);
  const top = await readOrder({ subreddits, sort: "top", window: "day", tick, isFresh }, null, RISING_CANDIDATES);
  const positions = top.map(({ key, id }) => ({ key: rising(key, tick * SECOND - timeOf(id)), id }));
  return positions.sort(inOrder).map(({ id }) => postRef(id));
}

/** Null when the anchor is not among the latest arrivals, as an imported post never is. */
async function arrivalsAround(caller: Caller, subreddits: string[], anchor: Anchor): Promise<ItemRef[] | null> {
  const arrivals = await latestArrivals(new Reader(caller), subreddits, "post");
  return arrivals.some(({ post }) => post === anchor.post) ? arrivals : null;
}

/** A feed of whole posts, from a cursor or from either side of a post. */
export async function readAnchoredFeed(
  caller: Caller,
  subreddits: Subreddits,
  request: AnchoredFeedRequest,
): Promise<Slice> {
  const { sort, t, limit, cursor, anchor } = request;
  await chargeLookups(caller, subreddits?.length ?? 0);
  if (sort === "rising") {
    return readSlice(caller, await limitingMisses(caller, () => risingOrder(caller, subreddits)), request, false);
  }
  if (anchor && (anchor.side === "before" || sort === "balanced")) {
    const arrivals = sort === "new" && subreddits ? await arrivalsAround(caller, subreddits, anchor) : null;
    const list = arrivals ?? (await downTo(caller, subreddits, anchor, { sort, t }));
    return readSlice(caller, list, request, sort === "new");
  }
  const from = anchor && (await placeOf(anchor, sort as FeedSort));
  const { posts, next_cursor } = await readPage(caller, subreddits, { sort, t, limit, cursor, ...(from && { from }) });
  // A page shows the order at the start of this second, when the anchor itself may have stood lower.
  const others = posts.filter(({ post_id }) => Number(post_id) !== anchor?.post);
  return withFullText(caller, others, next_cursor === null ? null : { cursor: next_cursor });
}

/** Keyed by edit, so an entry is never stale. It is used only for a post that a feed has just shown as live. */
const keyOf = ({ post_id, edited_at }: PostView): string => `body ${post_id} ${edited_at}`;

const refOf = ({ post_id }: CardView): ItemRef => postRef(Number(post_id));

/** A feed's cards hold the start of a long body. The rest comes from the post, for as many as fit in a reply. */
async function withFullText(caller: Caller, cards: CardView[], next: Slice["next"]): Promise<Slice> {
  const known = cards.map((card) => (card.body_truncated ? peekCached<string>(keyOf(card), Infinity) : card.body));
  const unknown = cards.filter((_, i) => known[i] === undefined);
  const { kept, used } = await readPageOfItems({ ...caller, token: null }, unknown.map(refOf), {
    keep: ({ post }) => post,
  });
  for (const post of kept) if (post.body !== null) putCached(keyOf(post), post.body);
  const read = new Map(kept.map((post) => [post.post_id, post]));
  const fitting = used < unknown.length ? cards.slice(0, cards.indexOf(unknown[used] as CardView)) : cards;
  const items = fitting.flatMap((card, i): Item | [] => {
    const { body = null, edited_at, state } = read.get(card.post_id) ?? { ...card, body: known[i] };
    return state === "live" ? { post: { ...card, body, edited_at }, comment: null } : [];
  });
  return { items, next: fitting === cards ? next : { after: refOf(fitting.at(-1) as CardView) } };
}
