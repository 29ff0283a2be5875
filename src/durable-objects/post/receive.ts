import { THE_POST } from "../../domain/ids.ts";
import { type SubredditContext, sampleTraffic } from "../../domain/integrity/traffic-baseline.ts";
import type { PostSnapshot, PostMessage, DeliveryResult } from "../../domain/messages.ts";
import type { Vote } from "../../domain/vote.ts";
import { forgetAuthor } from "./changes.ts";
import { postScore } from "./ledger.ts";
import type { PostStore } from "./store.ts";
import { applyVotes, insertComment, startPost } from "./tallies.ts";

export function snapshotOf(store: PostStore, newItems: number[] = []): PostSnapshot {
  const { id, subreddit } = store.content;
  const { version, moderationVersion, numComments, ledger } = store.state.value;
  const { ups, downs, shown } = postScore(store);
  return {
    id,
    subreddit,
    version,
    moderationVersion,
    card: store.card,
    ups,
    downs,
    shown,
    numComments,
    traffic: sampleTraffic(ledger?.tally.traffic),
    newItems,
  };
}

/** Returns whether anything was stored. */
function create(store: PostStore, message: PostMessage): boolean {
  if (message.kind === "comment" && !store.comments.has(message.content.item)) {
    insertComment(store, message.content, message.vote);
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
  startPost(store, message.vote);
  return true;
}

/** A creation that has lost its author counts too: an earlier copy of it may have arrived after the order to forget. */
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
  const applied = [...votes].map(([item, onItem]) => applyVotes(store, item, onItem, Date.now()));
  for (const item of messages.flatMap(orphanedBy)) changed = forgetAuthor(store, item) || changed;
  if (changed || votes.size > 0) store.advance();
  const snapshot = snapshotOf(store, newItems);
  const karma = applied.flatMap(({ karma: earned }) => (earned ? { ...earned, version: snapshot.version } : []));
  return { snapshot, status: store.status, karma, checks: applied.flatMap(({ checks }) => checks) };
}
