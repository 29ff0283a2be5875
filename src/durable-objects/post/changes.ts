import { applyChange, type Change } from "../../domain/changes.ts";
import type { CommentContent, Writing } from "../../domain/content.ts";
import { noSuchItem, refuse, type Refused } from "../../domain/errors.ts";
import { THE_POST } from "../../domain/ids.ts";
import { authorize } from "../../domain/permissions.ts";
import { isTakenDown, setTakenDown } from "./cases/rulings.ts";
import type { PostStore } from "./store.ts";

/** Sets fields of a comment, or of the post, and keeps the comment count and the moderation version in step. */
function revise(store: PostStore, comment: CommentContent | null, fields: Partial<Writing>): void {
  if (comment) {
    const revised = { ...comment, ...fields };
    store.comments.rewrite(revised);
    store.state.value.numComments += Number(revised.state === "live") - Number(comment.state === "live");
  } else {
    store.saveContent({ ...store.content, ...fields, ...(fields.state === "deleted" && { title: null, url: null }) });
  }
  store.state.value.moderationVersion++;
}

/** Call inside a transaction. */
export function changeItem(store: PostStore, item: number, change: Change, now: number): Refused | null {
  if (!store.exists) return noSuchItem("post");
  const comment = item === THE_POST ? null : store.comments.get(item);
  if (comment === undefined) return noSuchItem("comment");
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
  revise(store, comment, fields);
  store.outbox.add([{ kind: "edited", item }]);
  store.advance();
  return null;
}

/** For an account that was deleted. Returns whether the item is here. */
export function forgetAuthor(store: PostStore, item: number): boolean {
  const comment = item === THE_POST ? null : store.comments.get(item);
  if (comment !== undefined) revise(store, comment, { authorId: null, authorName: null });
  return comment !== undefined;
}
