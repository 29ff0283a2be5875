import { MAX_REPLY_BYTES } from "../../domain/content.ts";
import { formatRef, type ItemRef, THE_POST } from "../../domain/ids.ts";
import { actorIn, maySeeRemoved } from "../../domain/permissions.ts";
import type { CommentView, PostView } from "../../domain/views/items.ts";
import { postObject, POSTS_AT_ONCE } from "../../durable-objects/post/client.ts";
import { mapBounded } from "../../platform/concurrency.ts";
import { type Caller, viewerOf } from "../caller.ts";
import { chargeLookups } from "../lookups.ts";
import { personaliser } from "../votes/own-votes.ts";
import { authorIdOf } from "./read.ts";

/** Bounds memory, since one imported item can take 400 kB. */
const ITEMS_AT_ONCE = 2 * POSTS_AT_ONCE;
/** Leaves room for what surrounds the items. */
export const MAX_ITEMS_BYTES = MAX_REPLY_BYTES - 100_000;
/** How many deleted or removed items a list passes over before its page goes out short. */
export const MAX_SKIPPED = 100;

/** A post, or a comment together with its post, whose body is then left out. */
export interface Item {
  post: PostView;
  comment: CommentView | null;
}

export const viewOf = ({ post, comment }: Item): PostView | CommentView => comment ?? post;

/** Live, or removed and shown to its author. */
export const isListed = (item: Item): boolean => viewOf(item).state === "live" || viewOf(item).author !== null;

/** One call to each post. An item that does not exist is undefined. */
async function fetchItems(refs: ItemRef[], withRemoved: boolean): Promise<(Item | undefined)[]> {
  const found = new Map<string, Item>();
  await mapBounded(
    Map.groupBy(refs, ({ post }) => post),
    POSTS_AT_ONCE,
    async ([id, inPost]) => {
      const items = inPost.map(({ item }) => item).filter((item) => item !== THE_POST);
      const views = await postObject(id).items(items, withRemoved);
      if (!views) return;
      found.set(views.post.post_id, { post: views.post, comment: null });
      const post = { ...views.post, body: null };
      for (const comment of views.comments) found.set(comment.comment_id, { post, comment });
    },
  );
  return refs.map((ref) => found.get(formatRef(ref)));
}

/** Gives the account back the text of its own removed items. A list shows a moderator no more than any member. */
async function revealOwn(account: number, refs: ItemRef[], items: (Item | undefined)[]): Promise<(Item | undefined)[]> {
  const actor = actorIn({ moderators: [] }, account);
  const removed = refs.filter((_, i) => items[i] && viewOf(items[i]).state === "removed");
  const wholes = await fetchItems(removed, true);
  return items.map((item, i) => {
    const whole = wholes[removed.indexOf(refs[i] as ItemRef)];
    if (!item || !whole || !maySeeRemoved(actor, authorIdOf(viewOf(whole)))) return item;
    // Their comment may be on someone else's removed post.
    return whole.comment ? { post: item.post, comment: whole.comment } : whole;
  });
}

async function readBatch(caller: Caller, refs: ItemRef[], toModerator: boolean): Promise<(Item | undefined)[]> {
  const [found, viewer] = await Promise.all([fetchItems(refs, toModerator), viewerOf(caller, { refs })]);
  if (!viewer) return found;
  const [items, personalise] = await Promise.all([
    toModerator ? found : revealOwn(viewer.id, refs, found),
    personaliser(viewer, [...refs.keys()]),
  ]);
  return items.map((item, i) => item && { ...item, [item.comment ? "comment" : "post"]: personalise(i, viewOf(item)) });
}

export interface Selection<Kept> {
  /** What the page keeps of an item, or null to skip it. */
  keep: (item: Item, ref: ItemRef) => Kept | null;
  limit?: number;
  /** The bytes that it will take in the reply. By default, those of its JSON. */
  sizeOf?: ((kept: Kept) => number) | undefined;
  toModerator?: boolean;
}

const jsonSize = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

/**
 * Reads items from their posts, uncached and in order, until the page has `limit` of them or is as large as a reply may
 * be. `used` says how many refs it got through, which is at least one if there are any.
 */
export async function readPageOfItems<Kept>(
  caller: Caller,
  refs: ItemRef[],
  { keep, limit = refs.length, sizeOf = jsonSize, toModerator = false }: Selection<Kept>,
): Promise<{ kept: Kept[]; used: number }> {
  const kept: Kept[] = [];
  let [used, bytes] = [0, 0];
  if (refs.length === 0) await viewerOf(caller);
  // Batches grow while items are skipped, so a long run of those takes few rounds.
  for (let least = 1; used < refs.length && kept.length < limit; least *= 4) {
    const batch = refs.slice(used, used + Math.min(Math.max(limit - kept.length, least), ITEMS_AT_ONCE));
    await chargeLookups(caller, new Set(batch.map(({ post }) => post)).size);
    for (const item of await readBatch(caller, batch, toModerator)) {
      const entry = item ? keep(item, refs[used] as ItemRef) : null;
      if (entry !== null) bytes += sizeOf(entry);
      if (kept.length === limit || (kept.length > 0 && bytes > MAX_ITEMS_BYTES)) return { kept, used };
      if (entry !== null) kept.push(entry);
      used++;
    }
  }
  return { kept, used };
}

/** All of a few items, in the order given. Those that do not exist are left out. */
export async function readMany(caller: Caller, refs: ItemRef[], toModerator = false): Promise<Item[]> {
  return (await readPageOfItems(caller, refs, { keep: (item) => item, sizeOf: () => 0, toModerator })).kept;
}
