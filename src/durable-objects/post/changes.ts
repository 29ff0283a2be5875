import { applyChange, applyHold, type Change } from "../../domain/changes.ts";
import type { CommentContent, Writing } from "../../domain/content.ts";
import { noSuchItem, refuse, type Refused } from "../../domain/errors.ts";
import { THE_POST } from "../../domain/ids.ts";
import type { LinkVerdict } from "../../domain/links.ts";
import { authorize } from "../../domain/permissions.ts";
import { isTakenDown, setTakenDown } from "./cases/rulings.ts";
import type { PostEvent, PostStore } from "./store.ts";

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

export function refuseChange(store: PostStore, item: number, change: Change, links: LinkVerdict): Refused | null {
  if (!store.exists) return noSuchItem("post");
  const comment = item === THE_POST ? null : store.comments.get(item);
  if (comment === undefined) return noSuchItem("comment");
  const [post, { state, authorId }] = [store.content, comment ?? store.content];
  const takenDown = state === "removed" && isTakenDown(store, item);
  const subject = { community: { name: post.subreddit }, post, comment, authorId, takenDown, links };
  const editsLink = change.action === "edit" && !comment && post.kind === "link";
  return (
    authorize(change.by, change.action, subject) ??
    (editsLink ? refuse("invalid", "a link post has no body to edit", { field: "body" }) : null)
  );
}

/** Call inside a transaction. Returns the events that it stored. */
export function changeItem(store: PostStore, item: number, change: Change, links: LinkVerdict): PostEvent[] | Refused {
  const refused = refuseChange(store, item, change, links);
  if (refused) return refused;
  const { by, action } = change;
  const [post, comment] = [store.content, item === THE_POST ? null : (store.comments.get(item) ?? null)];
  const fields = {
    ...applyChange(comment ?? post, change, Date.now()),
    ...(!comment && applyHold(post, change, links)),
  };
  if (fields.state === "removed" && by.role === "operator") setTakenDown(store, item, true);
  else if (action === "restore" && isTakenDown(store, item)) setTakenDown(store, item, false);
  revise(store, comment, fields);
  const { hold, state } = store.content;
  const events: PostEvent[] = [{ kind: post.hold && state === "live" ? "released" : "edited", item }];
  if (hold !== post.hold) events.push({ kind: "hold" });
  store.outbox.add(events);
  store.advance();
  return events;
}

/** For an account that was deleted. Returns whether the item is here. */
export function forgetAuthor(store: PostStore, item: number): boolean {
  const comment = item === THE_POST ? null : store.comments.get(item);
  if (comment !== undefined) revise(store, comment, { authorId: null, authorName: null });
  return comment !== undefined;
}
