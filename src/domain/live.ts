import { encodedSize } from "./sizes.ts";
import type { CommentView, PostView } from "./views/items.ts";

/** Past these, a reader is refused a socket and polls instead. */
export const SOCKETS_PER_POST = 500;
export const SOCKETS_PER_ADDRESS = 20;

/** Every reader is sent every frame, so a frame is kept small. */
export const ITEMS_PER_FRAME = 200;
export const COMMENTS_PER_FRAME = 20;
/** Of the post's and the comments' text together, as encoded. */
const TEXT_BYTES_PER_FRAME = 64_000;

/** What changed in a thread since the last frame. Values are absolute, and are the ones that the API shows. */
export interface Frame {
  /** By post or comment id. */
  scores: Record<string, number>;
  num_comments: number;
  /** Only if more than its counts changed. */
  post: PostView | null;
  /** Those that are new, or changed in more than their score. Parents come before their replies. */
  comments: CommentView[];
  /** Some changes did not fit. */
  partial: boolean;
}

/** `before` is undefined for a new item. */
export interface Revision<View> {
  before: View | undefined;
  after: View;
}

const face = (view: PostView | CommentView | undefined): string =>
  JSON.stringify({ ...view, score: 0, num_comments: 0 });

/**
 * `scores` holds the comments' scores that changed. Null when nothing that a reader can see has changed, so a vote that
 * does not show does not send a frame either.
 */
export function frameOf(
  post: Revision<PostView>,
  comments: Revision<CommentView>[],
  scores: Frame["scores"],
  leftOut: boolean,
): Frame | null {
  const changed = [post, ...comments].filter(({ before, after }) => face(before) !== face(after));
  let bytes = 0;
  const fitting = changed.filter(({ after }) => (bytes += encodedSize(after.body ?? "")) <= TEXT_BYTES_PER_FRAME);
  const frame = {
    scores: post.before?.score === post.after.score ? scores : { [post.after.post_id]: post.after.score, ...scores },
    num_comments: post.after.num_comments,
    post: fitting.includes(post) ? post.after : null,
    comments: comments
      .filter((comment) => fitting.includes(comment))
      .map(({ after }) => after)
      .toSorted((a, b) => a.depth - b.depth),
    partial: leftOut || fitting.length < changed.length,
  };
  const isNews = Object.keys(frame.scores).length > 0 || changed.length > 0 || leftOut;
  return isNews || post.before?.num_comments !== frame.num_comments ? frame : null;
}
