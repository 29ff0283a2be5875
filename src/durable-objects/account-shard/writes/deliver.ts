import { LRUCache } from "lru-cache";
import { formatRef, shardOf, THE_POST } from "../../../domain/ids.ts";
import type { SubredditContext } from "../../../domain/integrity/traffic-baseline.ts";
import type { PostMessage } from "../../../domain/messages.ts";
import { MINUTE, SECOND } from "../../../domain/time.ts";
import { withTimeout } from "../../../platform/concurrency.ts";
import { postObject } from "../../post/client.ts";
import { communityOf, peekCommunity } from "../../shared/communities.ts";
import { creditKarma } from "../accounts/karma.ts";
import type { ShardEvent } from "../events.ts";
import type { ShardStore } from "../store.ts";
import { rememberStatuses } from "./targets.ts";

/** With fewer events waiting, karma that is put off would cost an outbox row and an alarm, and share them with nothing. */
const QUIET_BACKLOG = 10;

type Messages = [PostMessage, ...PostMessage[]];

const isCapped = (message: PostMessage): boolean =>
  message.kind === "vote" && message.vote.voter.standing !== "regular";

/**
 * The context bears only on votes of non-regulars, so only they are worth a call to the ranking. With null, as while
 * the ranking is down, the post uses what it was last told.
 */
async function contextFor(messages: Messages): Promise<SubredditContext | null> {
  const { subreddit } = messages[0];
  if (!messages.some(isCapped)) return null;
  const community =
    peekCommunity(subreddit, MINUTE) ??
    (await withTimeout(Promise.resolve(communityOf(subreddit)), subreddit, SECOND).catch(() => null));
  return community && { usual: community.usual, packs: community.packs };
}

/** A new item that was held up may be delivered after its author's account is deleted. */
function withoutDeletedAuthor(store: ShardStore, message: PostMessage): PostMessage {
  if (!("content" in message) || store.accounts.active(message.vote.account)) return message;
  return { ...message, content: { ...message.content, authorId: null, authorName: null } } as PostMessage;
}

/** The shard passes the post's answer on to the post's copies, so that the post needs no alarm for a vote. */
async function deliver(store: ShardStore, messages: Messages): Promise<ShardEvent[]> {
  const { post, subreddit } = messages[0];
  const context = await contextFor(messages);
  const askedAt = Date.now();
  const { status, snapshot, karma, checks } = await postObject(post).receive(messages, context);
  rememberStatuses(post, { post: status, comments: [] }, askedAt);
  const isQuiet = store.outbox.size < QUIET_BACKLOG;
  const { now, later = [] } = Object.groupBy(karma, ({ account }) =>
    isQuiet && shardOf(account) === store.number ? "now" : "later",
  );
  if (now) creditKarma(store, now);
  return [
    { kind: "snapshot", ...snapshot },
    ...(messages.some(({ kind }) => kind === "post") ? [{ kind: "list" as const, post, subreddit }] : []),
    ...later.map((update) => ({ kind: "karma" as const, ...update })),
    ...checks.map((check) => ({ kind: "check" as const, check })),
  ];
}

/** The new item, unless it has lost its author, which the post must still be told. */
function createdBy(message: PostMessage): string | null {
  if (!("content" in message) || message.content.authorId === null) return null;
  return formatRef({ post: message.post, item: message.kind === "post" ? THE_POST : message.content.item });
}

/** A new item is delivered as it is created, and then comes up in the outbox, which is given the first answer again. */
export function postSender(store: ShardStore): (messages: Messages) => Promise<ShardEvent[]> {
  const answers = new LRUCache<string, ShardEvent[]>({ max: 2000 });
  return async (messages) => {
    const found = new Set<ShardEvent[]>();
    const unsent: PostMessage[] = [];
    for (const message of messages.map((each) => withoutDeletedAuthor(store, each))) {
      const key = createdBy(message);
      const answer = key && answers.get(key);
      if (answer) found.add(answer);
      else unsent.push(message);
    }
    if (unsent.length > 0) {
      const answer = await deliver(store, unsent as Messages);
      for (const key of unsent.map(createdBy)) if (key) answers.set(key, answer);
      found.add(answer);
    }
    return [...found].flat();
  };
}
