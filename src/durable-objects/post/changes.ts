import { applyChange, type Change } from "../../domain/changes.ts";
import type { CommentContent, Writing } from "../../domain/content.ts";
import { isRefused, noSuchItem, refuse, type Refused } from "../../domain/errors.ts";
import { THE_POST } from "../../domain/ids.ts";
import { authorize } from "../../domain/permissions.ts";
import { isTakenDown, setTakenDown } from "./rulings.ts";
import type { PostStore } from "./store.ts";

/** Sets the fields that `revise` returns, and keeps the comment count and the moderation version in step. */
function revising(
  store: PostStore,
  item: number,
  revise: (comment: CommentContent | null) => Partial<Writing> | Refused,
): Refused | null {
  const comment = item === THE_POST ? null : store.comments.read([item])[0];
  if (comment === undefined) return noSuchItem("comment");
  const fields = revise(comment);
  if (isRefused(fields)) return fields;
  if (comment) {
    const revised = { ...comment, ...fields };
    store.comments.rewrite(revised);
    store.state.value.numComments += Number(revised.state === "live") - Number(comment.state === "live");
  } else {
    store.saveContent({ ...store.content, ...fields, ...(fields.state === "deleted" && { title: null, url: null }) });
  }
  store.state.value.moderationVersion++;
  return null;
}

/** Call inside a transaction, and advance the version unless it refuses. */
export function changeItem(store: PostStore, item: number, change: Change, now: number): Refused | null {
  return revising(store, item, (comment) => {
    const { by, action } = change;
    const [post, writing] = [store.content, comment ?? store.content];
    const takenDown = writing.state === "removed" && isTakenDown(store, item);
    const subject = { community: { name: post.subreddit }, post, comment, authorId: writing.authorId, takenDown };
    const refused = authorize(by, action, subject);
    if (refused) return refused;
    if (action === "edit" && !comment && post.kind === "link")
      return refuse("invalid", "a link post has no body to edit", { field: "body" });
    const fields = applyChange(writing, change, now);
    if (fields.state === "removed" && by.role === "operator") setTakenDown(store, item, true);
    else if (takenDown && action === "restore") setTakenDown(store, item, false);
    return fields;
  });
}

/** For an account that was deleted. Returns whether the item is here. */
export function forgetAuthor(store: PostStore, item: number): boolean {
  return revising(store, item, () => ({ authorId: null, authorName: null })) === null;
}
