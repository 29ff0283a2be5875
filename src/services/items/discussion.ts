import { unwrap, noSuchItem } from "../../domain/errors.ts";
import { formatRef, type ItemRef, THE_POST } from "../../domain/ids.ts";
import type { CommentView, PostView, Tree } from "../../domain/views/items.ts";
import type { SubredditView } from "../../domain/views/subreddits.ts";
import { postObject } from "../../durable-objects/post/client.ts";
import type { ItemViews } from "../../durable-objects/post/messages.ts";
import { openThreadCursor, sealThreadCursor } from "../../platform/thread-cursors.ts";
import { communityOf } from "../../durable-objects/shared/communities.ts";
import { badCursor } from "../../platform/cursors.ts";
import { type Caller, viewerOf } from "../caller.ts";
import { limitingMisses } from "../lookups.ts";
import { readCached, Reader } from "../read-cache.ts";
import type { Viewed } from "../shared-page.ts";
import { readSubreddit } from "../subreddits/read.ts";
import { personaliser } from "../votes/own-votes.ts";
import { readComment, readPost } from "./read.ts";
import { readTree, type ThreadRequest } from "./threads.ts";

/** Everything on a permalink's page. */
export interface Discussion {
  post: PostView;
  /** As anyone sees it, so `subscribed` is false. */
  community: SubredditView;
  /** The comment that the link names, if it names one. */
  focus: CommentView | null;
  /** The replies to that comment, or else to the post. */
  replies: Viewed<Tree>;
}

const anyone = (caller: Caller): Caller => ({ ...caller, token: null });

/** `subreddit` is the one that the link names. It is nearly always the post's, so it is loaded alongside. */
export async function readDiscussion(
  caller: Caller,
  subreddit: string,
  ref: ItemRef,
  request: ThreadRequest,
): Promise<Discussion> {
  const isComment = ref.item !== THE_POST;
  // Another comment's token would show that comment's replies under this one.
  if (openThreadCursor("tree", ref.post, request.sort, request.cursor).parent !== ref.item && request.cursor)
    throw badCursor();
  const start = { sort: request.sort ?? "best", parent: ref.item, after: null };
  const cursor = request.cursor ?? (isComment ? sealThreadCursor("tree", ref.post, start) : undefined);
  const reader = new Reader(caller, { thread: ref.post });
  const [post, focus, replies] = await Promise.all([
    readPost(caller, ref.post, reader),
    isComment ? readComment(caller, ref, reader) : null,
    readTree(caller, ref.post, { ...request, cursor }, reader),
    limitingMisses(caller, async () => communityOf(subreddit)).catch(() => null),
  ]);
  return { post, focus, replies, community: await readSubreddit(anyone(caller), post.subreddit_id) };
}

/** Some of a post's comments. Every reader of a live thread asks for the same ones at once, so they share one call. */
export async function readArrivals(
  caller: Caller,
  postId: number,
  items: number[],
): Promise<Pick<Discussion, "post" | "community"> & Pick<Viewed<Tree>, "viewer"> & { comments: CommentView[] }> {
  const load = async (): Promise<ItemViews> =>
    unwrap((await postObject(postId).items(items, false)) ?? noSuchItem("post"));
  const [{ post, comments: found }, viewer] = await Promise.all([
    readCached({ key: `comments ${postId} ${items.join()}`, load }),
    viewerOf(caller, { thread: postId, items }),
  ]);
  const personalise = await personaliser(viewer, items);
  const comments = items.map((item) => {
    const view = found.find(({ comment_id }) => comment_id === formatRef({ post: postId, item }));
    return personalise(item, unwrap(view ?? noSuchItem("comment")));
  });
  return { post, viewer, comments, community: await readSubreddit(anyone(caller), post.subreddit_id) };
}
