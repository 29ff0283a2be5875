import { LRUCache } from "lru-cache";
import { type Community, nameKey } from "../../../domain/community.ts";
import { asRefused, isRefused, noSuchItem, type Refused, unavailable } from "../../../domain/errors.ts";
import { type ItemRef, kindOf, THE_POST } from "../../../domain/ids.ts";
import type { PostStatus, Statuses } from "../../../domain/messages.ts";
import type { CommentStatus, ItemStatus, OnItem } from "../../../domain/permissions.ts";
import { MINUTE } from "../../../domain/time.ts";
import { LOOKUP_TIMEOUT_MS, withTimeout } from "../../../platform/concurrency.ts";
import { postObject } from "../../post/client.ts";
import { communityOf, peekCommunity, RESTRICTIONS_LIFETIME } from "../../shared/communities.ts";
import type { ShardStore } from "../store.ts";
import { isKnownYoung } from "./standing.ts";

// A post's statuses are trusted for a minute, unless its subreddit, which is read every few seconds, reports a higher
// moderation version for it. So restrictions bite quickly, and a post is seldom asked. A missing item is never cached.
const STATUS_LIFETIME = MINUTE;

/** What a vote or a reply needs to know of its subreddit. */
type Subreddit = Pick<Community, "name" | "moderators" | "isYoung">;

/** The item that a vote or a reply is for, or the subreddit that a new post is for. */
export type Target = { community: Community } | ({ community: Subreddit } & OnItem);

interface Thread {
  post: PostStatus;
  /** Those that have been asked about at this moderation version. */
  comments: Map<number, CommentStatus>;
  askedAt: number;
}

const threads = new LRUCache<number, Thread>({ maxSize: 50_000, sizeCalculation: ({ comments }) => 2 + comments.size });

export function rememberStatuses(id: number, { post, comments }: Statuses, askedAt: number): Thread {
  const held = threads.peek(id);
  const kept =
    held?.post.moderationVersion === post.moderationVersion ? held.comments : new Map<number, CommentStatus>();
  for (const comment of comments) kept.set(comment.item, comment);
  const thread = { post, comments: kept, askedAt };
  if (post.moderationVersion >= (held?.post.moderationVersion ?? 0)) threads.set(id, thread);
  return thread;
}

async function isCurrent(id: number, { post, askedAt }: Thread): Promise<boolean> {
  const age = Date.now() - askedAt;
  if (age >= STATUS_LIFETIME) return false;
  const cached = peekCommunity(post.subreddit, RESTRICTIONS_LIFETIME);
  if (!cached && age < RESTRICTIONS_LIFETIME) return true;
  const { moderationVersions, moderatedSince } = cached ?? (await communityOf(post.subreddit));
  return askedAt > moderatedSince && post.moderationVersion >= (moderationVersions[id] ?? 0);
}

const isOpen = (status?: ItemStatus): boolean => !status || (status.state === "live" && !status.locked);

/** Moderators matter only to an item that is restricted, so the ranking is seldom needed. */
function subredditOf(store: ShardStore, { post, comments }: Thread, items: number[]): Subreddit | Promise<Subreddit> {
  const name = post.subreddit;
  const cached = peekCommunity(name, RESTRICTIONS_LIFETIME);
  // The ranking hears of new regulars after their shard does.
  if (cached?.isYoung && isKnownYoung(store, nameKey(name)) === false) return { ...cached, isYoung: false };
  if (cached) return cached;
  const isYoung =
    isOpen(post) && items.every((item) => isOpen(comments.get(item))) ? isKnownYoung(store, nameKey(name)) : null;
  return isYoung === null ? communityOf(name) : { name, moderators: [], isYoung };
}

type Found = { community: Subreddit; thread?: Thread };

async function findThread(store: ShardStore, id: number, refs: ItemRef[]): Promise<Found | null> {
  const items = refs.map(({ item }) => item).filter((item) => item !== THE_POST);
  let thread = threads.get(id);
  if (!thread || items.some((item) => !thread?.comments.has(item)) || !(await isCurrent(id, thread))) {
    const askedAt = Date.now();
    const statuses = await postObject(id).statuses(items);
    if (!statuses) return null;
    thread = rememberStatuses(id, statuses, askedAt);
  }
  return { thread, community: await subredditOf(store, thread, items) };
}

const findSubreddit = async (name: string): Promise<Found> => ({ community: await communityOf(name) });

/** Looks up items, and subreddits by name. One that cannot be reached is refused, and holds up no other for long. */
export async function findTargets(
  store: ShardStore,
  wanted: (ItemRef | string)[],
): Promise<(ref: ItemRef | string) => Target | Refused> {
  const ownerOf = (ref: ItemRef | string): number | string => (typeof ref === "string" ? ref : ref.post);
  const answers = new Map<number | string, Found | Refused | null>();
  const lookups = [...Map.groupBy(wanted, ownerOf)].map(async ([owner, refs]) => {
    const lookup = typeof owner === "string" ? findSubreddit(owner) : findThread(store, owner, refs as ItemRef[]);
    answers.set(owner, await lookup.catch(asRefused));
  });
  await withTimeout(Promise.all(lookups), "a lookup", LOOKUP_TIMEOUT_MS).catch(asRefused);

  return (ref) => {
    const found = answers.get(ownerOf(ref));
    if (found === undefined) return unavailable(typeof ref === "string" ? "the subreddit" : "the post").value;
    if (typeof ref === "string" || isRefused(found)) return found as Target | Refused;
    const comment = ref.item === THE_POST ? null : found?.thread?.comments.get(ref.item);
    if (!found?.thread || comment === undefined) return noSuchItem(kindOf(ref));
    return { community: found.community, post: found.thread.post, comment };
  };
}
