import { unwrap, noSuchItem } from "../../domain/errors.ts";
import { formatRef, type ItemRef, kindOf, THE_POST } from "../../domain/ids.ts";
import { maySeeRemoved } from "../../domain/permissions.ts";
import { threadScope } from "../../domain/scopes.ts";
import type { CommentView, PostView } from "../../domain/views/items.ts";
import { postObject } from "../../durable-objects/post/client.ts";
import { readerIn } from "../access.ts";
import { type Caller, isOperator } from "../caller.ts";
import { type Query, readCached, Reader } from "../read-cache.ts";
import { personaliser } from "../votes/own-votes.ts";

interface Loaded {
  view: PostView | CommentView;
  subreddit: string;
}

async function load(ref: ItemRef, toModerator: boolean): Promise<Loaded> {
  const views = await postObject(ref.post).items(ref.item === THE_POST ? [] : [ref.item], toModerator);
  const view = ref.item === THE_POST ? views?.post : views?.comments[0];
  return unwrap(views && view ? { view, subreddit: views.post.subreddit_id } : noSuchItem(kindOf(ref)));
}

const itemQuery = (ref: ItemRef): Query<Loaded> & { scope: string } => ({
  key: `item ${formatRef(ref)}`,
  scope: threadScope(ref.post),
  load: () => load(ref, false),
});

/** The item as anyone sees it, up to a second old. */
export const sharedItem = (ref: ItemRef): Loaded | Promise<Loaded> => readCached(itemQuery(ref));

export const authorIdOf = ({ author }: PostView | CommentView): number | null =>
  author?.id ? Number(author.id) : null;

/** Its author and moderators also see what a removed item said. That never goes through the cache. */
export async function readItem(
  caller: Caller,
  ref: ItemRef,
  reader = new Reader(caller, { thread: ref.post, items: [ref.item] }),
): Promise<PostView | CommentView> {
  const { view, subreddit } = await reader.read(itemQuery(ref));
  const viewer = await reader.viewerFor([ref.item]);
  const personalise = await personaliser(viewer, [ref.item]);
  if (view.state !== "removed" || !(viewer || isOperator(caller))) return personalise(ref.item, view);
  const [actor, whole] = await Promise.all([readerIn(caller, viewer, subreddit), load(ref, true)]);
  return personalise(ref.item, maySeeRemoved(actor, authorIdOf(whole.view)) ? whole.view : view);
}

export const readPost = (caller: Caller, post: number, reader?: Reader): Promise<PostView> =>
  readItem(caller, { post, item: THE_POST }, reader) as Promise<PostView>;

export const readComment = (caller: Caller, ref: ItemRef, reader?: Reader): Promise<CommentView> =>
  readItem(caller, ref, reader) as Promise<CommentView>;
