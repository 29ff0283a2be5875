import { commentView, MAX_REPLY_BYTES, postView } from "../../../domain/content.ts";
import { THE_POST } from "../../../domain/ids.ts";
import { encodedSize, renderedSize } from "../../../domain/sizes.ts";
import { BEST_FIRST, type Branch, DEPTH_FIRST, inPageOrder, walk, type Walk } from "../../../domain/tree.ts";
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

const viewOf = (store: PostStore, comment: StoredComment, toModerator = false): CommentView =>
  commentView(store.content.id, comment, comment.shown, toModerator);

export function readItems(store: PostStore, items: number[], toModerator: boolean): ItemViews {
  const post = postView(store.content, store.score.shown, store.state.value.numComments, toModerator);
  const comments = store.comments.read([...new Set(items)]);
  return { post, comments: comments.map((comment) => viewOf(store, comment, toModerator)) };
}

/** The bytes that a page's comments may take, and the most that one with this text does. */
interface Budget {
  room: number;
  sizeOf: (text: string) => number;
}

const PLAIN: Budget = { room: MAX_REPLY_BYTES - FRAME_BYTES, sizeOf: (text) => FIELD_BYTES.plain + encodedSize(text) };

/** For a page that may be rendered as HTML under the post and the comment `parent`. The dialect repeats the title. */
export function renderedBudget(store: PostStore, parent: number): Budget {
  const { title, body } = store.content;
  const context = renderedSize(body ?? "") + renderedSize(store.comments.get(parent)?.body ?? "");
  const fields = FIELD_BYTES.rendered + encodedSize(title ?? "");
  return { room: PLAIN.room - context, sizeOf: (text) => fields + renderedSize(text) };
}

/** How many of the texts fit. The first always does, so that paging goes on. */
function countFitting(texts: string[], { room, sizeOf }: Budget): number {
  // Measuring is slow, so it stops once the rest would fit even if each character cost as much as the two costliest.
  const [fixed, perCharacter] = [sizeOf(""), sizeOf("&\0") - sizeOf("")];
  const atMost = (text: string): number => fixed + perCharacter * text.length;
  let [used, rest] = [0, texts.reduce((sum, text) => sum + atMost(text), 0)];
  for (const [count, text] of texts.entries()) {
    if (used + rest <= room) break;
    [used, rest] = [used + sizeOf(text), rest - atMost(text)];
    if (used > room) return Math.max(1, count);
  }
  return texts.length;
}

/** Chooses a page and reads its comments in one statement. If they pass the budget, it chooses a shorter page. */
export function choosePage(
  store: PostStore,
  budget: Budget,
  limit: number,
  choose: (limit: number) => Walk,
): Walk & { view: (item: number) => CommentView } {
  const page = choose(limit);
  const views = new Map(store.comments.read(page.chosen).map((comment) => [comment.item, viewOf(store, comment)]));
  const fitting = countFitting(
    Array.from(views.values(), ({ body }) => body ?? ""),
    budget,
  );
  return { ...(fitting < views.size ? choose(fitting) : page), view: (item) => views.get(item) as CommentView };
}

function orderAt(store: PostStore, { sort, pin: asked }: ThreadCursor): { order: SiblingOrder; pin: number } {
  const pin = store.moves.pin(asked);
  return { order: new SiblingOrder(store.sql, sort, sort === "new" ? [] : store.moves.since(pin)), pin };
}

export function readTree(store: PostStore, cursor: ThreadCursor, limit: number): ThreadPage {
  const { order, pin } = orderAt(store, cursor);
  const {
    roots: [root],
    view,
  } = choosePage(store, renderedBudget(store, cursor.parent), limit, (most) =>
    walk(order.siblings.bind(order), BEST_FIRST, [cursor], most),
  );
  const render = ({ taken, next, parent, after }: Branch): Tree => ({
    comments: taken.map(({ id, replies }) => {
      const { comments, next_cursor } = render(replies);
      return Object.assign(view(id), { replies: comments, more_replies_token: next_cursor });
    }),
    next_cursor: next ? sealThreadCursor("tree", store.content.id, { sort: cursor.sort, parent, after, pin }) : null,
  });
  return { json: JSON.stringify(render(root)), items: inPageOrder(root).map(({ id }) => id) };
}

/** The whole tree as a list, each comment after its parent. */
export function readFlat(store: PostStore, cursor: ThreadCursor, limit: number): ThreadPage {
  const { order, pin } = orderAt(store, cursor);
  const above = cursor.parent === THE_POST ? [] : order.above(cursor.parent);
  const { chosen, stoppedAt, view } = choosePage(store, PLAIN, limit, (most) =>
    walk(order.siblings.bind(order), DEPTH_FIRST, [cursor, ...above], most),
  );
  // JSON leaves out what is undefined.
  const comments = chosen.map(view).map((comment) =>
    Object.assign(comment, {
      replies: undefined,
      more_replies_token: undefined,
      parent_comment_id: comment.parent_id,
    }),
  );
  const next_cursor = stoppedAt
    ? sealThreadCursor("flat", store.content.id, { ...stoppedAt, sort: cursor.sort, pin })
    : null;
  return { json: JSON.stringify({ comments, next_cursor }), items: chosen };
}
