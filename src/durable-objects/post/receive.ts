import { THE_POST } from "../../domain/ids.ts";
import type { SubredditContext } from "../../domain/integrity/traffic-baseline.ts";
import type { DeliveryResult, PostMessage } from "../../domain/messages.ts";
import type { Vote } from "../../domain/vote.ts";
import { forgetAuthor } from "./changes.ts";
import type { PostStore } from "./store.ts";
import { applyVotes, karmaOf, startItem } from "./votes/tallies.ts";

/** Returns whether anything was stored. */
function create(store: PostStore, message: PostMessage): boolean {
  if (message.kind === "comment" && !store.comments.has(message.content.item)) {
    startItem(store, message.content, message.vote);
    store.state.value.numComments++;
    return true;
  }
  if (message.kind !== "post") return false;
  if (store.exists) {
    const { authorId, createdAt } = store.content;
    const sameCreator = authorId === null || message.content.authorId === null || authorId === message.content.authorId;
    if (sameCreator && createdAt === message.content.createdAt) return false;
    throw new Error("this id belongs to another creator's post");
  }
  store.saveContent(message.content);
  startItem(store, null, message.vote);
  return true;
}

/** Items whose author was deleted. A creation with no author counts, since an earlier copy may have come after the "forget". */
function orphanedBy(message: PostMessage): number[] {
  if (message.kind === "forget") return [message.item];
  if (!("content" in message) || message.content.authorId !== null) return [];
  return [message.kind === "comment" ? message.content.item : THE_POST];
}

/** Applies a shard's messages. Call inside a transaction. The result is the same whether they are new or repeats. */
export function receive(store: PostStore, messages: PostMessage[], context: SubredditContext | null): DeliveryResult {
  const votes = new Map<number, Vote[]>();
  const newItems: number[] = [];
  let changed = false;
  if (context) store.state.value.context = context;
  for (const message of messages) {
    changed = create(store, message) || changed;
    if (message.kind === "comment") newItems.push(message.content.item);
    else if (message.kind === "post") newItems.push(THE_POST);
    else if (message.kind === "refresh") newItems.push(...message.newItems);
    else if (message.kind === "vote" && !votes.get(message.item)?.push(message.vote))
      votes.set(message.item, [message.vote]);
  }
  const applied = [...votes].map(([item, onItem]) => applyVotes(store, item, onItem));
  for (const item of messages.flatMap(orphanedBy)) changed = forgetAuthor(store, item) || changed;
  if (changed || votes.size > 0) store.advance();
  const karma = applied.flatMap(([votable, score]) => karmaOf(store, votable, score.karma));
  const checks = applied.flatMap(([, , asked]) => asked);
  return { snapshot: store.snapshot(newItems), status: store.status, karma, checks };
}
