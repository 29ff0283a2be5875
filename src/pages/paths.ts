import type { CommentView } from "../domain/views/items.ts";

/** Parameters that are empty are left out. */
export function withQuery(path: string, query: Record<string, string | null | undefined>): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return given.length === 0 ? path : `${path}?${new URLSearchParams(given).toString()}`;
}

export const threadPath = (subreddit: string, postId: string): string => `/r/${subreddit}/comments/${postId}`;

/** It has no slug, so it stays right when the post's title is deleted. */
export const commentPath = (subreddit: string, comment: Pick<CommentView, "post_id" | "comment_id">): string =>
  `${threadPath(subreddit, comment.post_id)}/_/${comment.comment_id}`;

export const logInPath = (next: string): string => withQuery("/app/login", { next: next === "/" ? null : next });

export const moderationPath = (subreddit: string, tab: string): string => `/app/r/${subreddit}/${tab}`;
