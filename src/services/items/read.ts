import type { CommentView, PostView } from "../../domain/content.ts";
import { accepted, noSuchItem } from "../../domain/errors.ts";
import { formatRef, type ItemRef, kindOf, THE_POST } from "../../domain/ids.ts";
import { maySeeRemoved } from "../../domain/permissions.ts";
import { SECOND } from "../../domain/time.ts";
import { threadScope, wroteTo } from "../../durable-objects/account-shard/recent-writes.ts";
import { postObject } from "../../durable-objects/post/client.ts";
import { BriefCache } from "../../platform/brief-cache.ts";
import { readerIn } from "../access.ts";
import { type Caller, isOperator } from "../caller.ts";
import { viewerOf } from "../viewer.ts";
import { personaliser } from "../votes/own-votes.ts";

interface Loaded {
  view: PostView | CommentView;
  subreddit: string;
}

const items = new BriefCache<Loaded>({
  expiry: (loadedAt) => loadedAt + SECOND,
  maxSize: 2_000_000,
  sizeOf: ({ view }) => 1000 + 2 * (view.body?.length ?? 0),
});

async function load(ref: ItemRef, toModerator: boolean): Promise<Loaded> {
  const views = await postObject(ref.post).items(ref.item === THE_POST ? [] : [ref.item], toModerator);
  const view = ref.item === THE_POST ? views?.post : views?.comments[0];
  return accepted(views && view ? { view, subreddit: views.post.subreddit_id } : noSuchItem(kindOf(ref)));
}

/** The item as anyone sees it, up to a second old. */
export const sharedItem = (ref: ItemRef): Loaded | Promise<Loaded> => items.get(formatRef(ref), () => load(ref, false));

export const authorIdOf = ({ author }: PostView | CommentView): number | null =>
  author?.id ? Number(author.id) : null;

/** Its author and moderators also see what a removed item said. That never goes through the cache. */
export async function readItem(caller: Caller, ref: ItemRef): Promise<PostView | CommentView> {
  const viewer = await viewerOf(caller, { thread: ref.post, items: [ref.item] });
  const isFresh = viewer ? wroteTo(viewer.recent, threadScope(ref.post)) : isOperator(caller);
  const [{ view, subreddit }, personalise] = await Promise.all([
    isFresh ? items.reload(formatRef(ref), () => load(ref, false)) : sharedItem(ref),
    personaliser(viewer, [ref.item]),
  ]);
  if (view.state !== "removed" || !(viewer || isOperator(caller))) return personalise(ref.item, view);
  const [actor, whole] = await Promise.all([readerIn(caller, viewer, subreddit), load(ref, true)]);
  return personalise(ref.item, maySeeRemoved(actor, authorIdOf(whole.view)) ? whole.view : view);
}

export const readPost = (caller: Caller, post: number): Promise<PostView> =>
  readItem(caller, { post, item: THE_POST }) as Promise<PostView>;

export const readComment = (caller: Caller, ref: ItemRef): Promise<CommentView> =>
  readItem(caller, ref) as Promise<CommentView>;
