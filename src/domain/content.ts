import { formatRef } from "./ids.ts";
import { firstCodePoints, slugOf, TEXT_LIMITS } from "./text.ts";
import type { CommentView, PostView } from "./views/items.ts";

/** The largest response body, as encoded. A page that would pass it ends early, with a cursor. */
export const MAX_REPLY_BYTES = 4_000_000;

/** Deleting wipes the text for good. Removing only hides it. */
export type ItemState = "live" | "deleted" | "removed";

/** What posts and comments share. An imported author has a name and no id. */
export interface Writing {
  authorId: number | null;
  authorName: string | null;
  body: string | null;
  createdAt: number;
  editedAt: number | null;
  state: ItemState;
  locked: boolean;
}

export interface PostContent extends Writing {
  id: number;
  subreddit: string;
  title: string | null;
  kind: "text" | "link";
  url: string | null;
  /** Set while a post that was removed for its links has not been released. A moderator's removal upholds it. */
  hold?: "waiting" | "upheld" | undefined;
}

/** A held post is a removed one that waits for a moderator. */
export const HELD = { state: "removed", hold: "waiting" } as const;

export interface CommentContent extends Writing {
  item: number;
  /** `THE_POST` at the top level. */
  parent: number;
  depth: number;
}

/** A post's view, less what changes with each vote or comment. */
type PostFace = Omit<PostView, "score" | "num_comments" | "your_vote">;
type WritingView = Pick<PostView, "author" | "body" | "created_at" | "edited_at" | "state" | "locked">;

export const isoTime = (time: number): string => new Date(time).toISOString();

const isShown = ({ state }: Writing, toModerator: boolean): boolean =>
  state === "live" || (toModerator && state === "removed");

function writingView(writing: Writing, shown: boolean): WritingView {
  const { authorId, authorName } = writing;
  return {
    author: shown && authorName !== null ? { id: authorId?.toString() ?? null, username: authorName } : null,
    body: shown ? writing.body : null,
    created_at: isoTime(writing.createdAt),
    edited_at: writing.editedAt === null ? null : isoTime(writing.editedAt),
    state: writing.state,
    locked: writing.locked,
  };
}

function postFace(post: PostContent, toModerator: boolean): PostFace {
  const shown = isShown(post, toModerator);
  const writing = writingView(post, shown);
  const title = shown ? post.title : null;
  return {
    post_id: `${post.id}`,
    subreddit_id: post.subreddit,
    author_id: writing.author?.id ?? null,
    title,
    kind: post.kind,
    url: shown ? post.url : null,
    permalink: `/r/${post.subreddit}/comments/${post.id}${title === null ? "" : `/${slugOf(title)}`}`,
    ...writing,
    ...(post.hold === "waiting" && { held: true }),
  };
}

export function postView(post: PostContent, score: number, numComments: number, toModerator = false): PostView {
  return { ...postFace(post, toModerator), score, num_comments: numComments, your_vote: 0 };
}

export function commentView(post: number, comment: CommentContent, score: number, toModerator = false): CommentView {
  return {
    comment_id: formatRef({ post, item: comment.item }),
    post_id: `${post}`,
    parent_id: comment.depth === 0 ? null : formatRef({ post, item: comment.parent }),
    ...writingView(comment, isShown(comment, toModerator)),
    score,
    depth: comment.depth,
    your_vote: 0,
    replies: [],
    more_replies_token: null,
  };
}

export function previewOf<View extends { body: string | null }>(view: View): View & { body_truncated: boolean } {
  const body = view.body === null ? null : firstCodePoints(view.body, TEXT_LIMITS.preview);
  return { ...view, body, body_truncated: body !== view.body };
}

/** A listing's card as JSON, less its counts, so that a feed is assembled without parsing. */
export const cardOf = (post: PostContent): string => JSON.stringify(previewOf(postFace(post, false)));

export const finishCard = (card: string, score: number, numComments: number): string =>
  `${card.slice(0, -1)},"score":${score},"num_comments":${numComments},"your_vote":0}`;
