import { THE_POST, timeOf } from "../../domain/ids.ts";
import { NETWORK_LIFETIME, onOwnNetwork } from "../../domain/integrity/networks.ts";
import type { SubredditContext } from "../../domain/integrity/traffic-baseline.ts";
import type { DeliveryResult, PostMessage } from "../../domain/messages.ts";
import { forgetAuthor } from "./changes.ts";
import type { PostStore } from "./store.ts";
import { forgetNetwork } from "./votes/networks.ts";
import { applyVotes, karmaOf, startItem } from "./votes/tallies.ts";

/** Returns whether anything was stored. */
function create(store: PostStore, message: PostMessage, context: SubredditContext | null): boolean {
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
  store.state.value.context = context;
  startItem(store, null, message.vote);
  if (message.content.hold) store.outbox.add([{ kind: "hold" }]);
  return true;
}

/** Items whose author was deleted. A creation with no author counts, since an earlier copy may have come after the "forget". */
function orphanedBy(message: PostMessage): number[] {
  if (message.kind === "forget") return [message.item];
  if (!("content" in message) || message.content.authorId !== null) return [];
  return [message.kind === "comment" ? message.content.item : THE_POST];
}

function newItemsOf(message: PostMessage): number[] {
  if (message.kind === "refresh") return message.newItems;
  return message.kind === "comment" ? [message.content.item] : message.kind === "post" ? [THE_POST] : [];
}

/** Applies a shard's messages. Call inside a transaction. Repeats give the same result, and write nothing. */
export function receive(store: PostStore, messages: PostMessage[], context: SubredditContext | null): DeliveryResult {
  const [{ context: stored, logged }, now] = [store.state.value, Date.now()];
  store.state.value.context = context ?? stored;
  let changed = false;
  for (const message of messages) changed = create(store, message, context) || changed;
  const state = store.state.value;
  const votes = messages
    .filter((message) => message.kind === "vote")
    .map((sent) => (now - timeOf(sent.post) < NETWORK_LIFETIME ? sent : { ...sent, vote: onOwnNetwork(sent.vote) }));
  const appended = votes.length > 0 ? store.log.append(votes, state) : [];
  const applied = Array.from(appended, ([item, onItem]) => applyVotes(store, item, onItem, now));
  for (const item of messages.flatMap(orphanedBy)) changed = forgetAuthor(store, item) || changed;
  for (const message of messages) {
    if (message.kind === "forgetNetwork") changed = forgetNetwork(store, message.item, message.account) || changed;
  }

  const entries = state.logged - logged;
  changed ||= applied.some(({ change }) => change === "other");
  if (changed || (entries > 0 && !store.state.extendTail(entries, stored, now))) {
    store.advance();
  } else {
    // Memory must hold what a restart would find.
    state.context = stored;
    if (entries > 0) store.comments.watcher?.advanced();
  }
  return {
    snapshot: store.snapshot(messages.flatMap(newItemsOf)),
    status: store.status,
    karma: applied.flatMap(({ votable, karma }) => karmaOf(store, votable, karma)),
    checks: applied.flatMap(({ checks }) => checks),
  };
}
