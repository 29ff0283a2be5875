import { commentView, MAX_REPLY_BYTES, postView } from "../../../domain/content.ts";
import { THE_POST } from "../../../domain/ids.ts";
import { encodedSize, renderedSize } from "../../../domain/sizes.ts";
import { BEST_FIRST, type Branch, DEPTH_FIRST, inPageOrder, type Source, walk } from "../../../domain/tree.ts";
import type { CommentView, Tree } from "../../../domain/views/items.ts";
import type { StoredComment } from "./table.ts";
import type { ItemViews, ThreadPage } from "../messages.ts";
import { SiblingOrder } from "./sibling-order.ts";
import type { PostStore } from "../store.ts";
import { sealThreadCursor, type ThreadCursor } from "../../../platform/thread-cursors.ts";

/** Room for all that is not the post or a comment: the web page's frame, or the dialect's lists of ids. */
const FRAME_BYTES = 400_000;
/** The most that a comment takes besides its text: as JSON, and with a moderator's controls or the dialect's fields. */
const FIELD_BYTES = { plain: 1000, rendered: 2500 };

export const viewOf = (store: PostStore, comment: StoredComment, toModerator = false): CommentView =>
  commentView(store.content.id, comment, comment.shown, toModerator);

export function readItems(store: PostStore, items: number[], toModerator: boolean): ItemViews {
  const post = postView(store.content, store.score.shown, store.state.value.numComments, toModerator);
  const comments = [...new Set(items)].flatMap((item) => store.comments.get(item) ?? []);
  return { post, comments: comments.map((comment) => viewOf(store, comment, toModerator)) };
}

/** Reads comments until they would pass `room` bytes. The first always fits, so that paging goes on. */
function takeWithin(store: PostStore, room: number, sizeOf: (body: string) => number): Source<StoredComment>["take"] {
  let used = 0;
  return (item) => {
    const comment = store.comments.get(item) as StoredComment;
    const isFirst = used === 0;
    used += sizeOf(comment.state === "live" ? (comment.body ?? "") : "");
    return isFirst || used <= room ? comment : null;
  };
}

/** For a page that may be rendered as HTML under the post and the comment `parent`. The dialect repeats the title. */
export function takeRendered(store: PostStore, parent: number): Source<StoredComment>["take"] {
  const { title, body } = store.content;
  const context = renderedSize(body ?? "") + renderedSize(store.comments.get(parent)?.body ?? "");
  const fields = FIELD_BYTES.rendered + encodedSize(title ?? "");
  return takeWithin(store, MAX_REPLY_BYTES - FRAME_BYTES - context, (text) => fields + renderedSize(text));
}

function orderAt(store: PostStore, { sort, pin: asked }: ThreadCursor): { order: SiblingOrder; pin: number } {
  const pin = store.moves.pin(asked);
  return { order: new SiblingOrder(store.sql, sort, sort === "new" ? [] : store.moves.since(pin)), pin };
}

export function readTree(store: PostStore, cursor: ThreadCursor, limit: number): ThreadPage {
  const { order, pin } = orderAt(store, cursor);
  const source = { siblings: order.siblings.bind(order), take: takeRendered(store, cursor.parent) };
  const [root] = walk(source, BEST_FIRST, [cursor], limit).roots;
  const render = ({ taken, next, parent, after }: Branch<StoredComment>): Tree => ({
    comments: taken.map(({ comment, replies }) => {
      const { comments, next_cursor } = render(replies);
      return Object.assign(viewOf(store, comment), { replies: comments, more_replies_token: next_cursor });
    }),
    next_cursor: next ? sealThreadCursor("tree", store.content.id, { sort: cursor.sort, parent, after, pin }) : null,
  });
  return { json: JSON.stringify(render(root)), items: inPageOrder(root).map(({ comment }) => comment.item) };
}

/** The whole tree as a list, each comment after its parent. */
export function readFlat(store: PostStore, cursor: ThreadCursor, limit: number): ThreadPage {
  const { order, pin } = orderAt(store, cursor);
  const take = takeWithin(store, MAX_REPLY_BYTES - FRAME_BYTES, (text) => FIELD_BYTES.plain + encodedSize(text));
  const above = cursor.parent === THE_POST ? [] : order.above(cursor.parent);
  const { roots, stoppedAt } = walk(
    { siblings: order.siblings.bind(order), take },
    DEPTH_FIRST,
    [cursor, ...above],
    limit,
  );
  const taken = roots.flatMap((root) => inPageOrder(root));
  const comments = taken.map(({ comment }) => {
    const { replies: _replies, more_replies_token: _token, ...view } = viewOf(store, comment);
    return { ...view, parent_comment_id: view.parent_id };
  });
  const next_cursor = stoppedAt
    ? sealThreadCursor("flat", store.content.id, { ...stoppedAt, sort: cursor.sort, pin })
    : null;
  return { json: JSON.stringify({ comments, next_cursor }), items: taken.map(({ comment }) => comment.item) };
}
