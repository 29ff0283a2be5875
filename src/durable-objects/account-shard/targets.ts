import { LRUCache } from "lru-cache";
import type { Community } from "../../domain/community.ts";
import { asRefused, noSuchItem, type Refused } from "../../domain/errors.ts";
import { formatRef, type ItemRef, kindOf, THE_POST } from "../../domain/ids.ts";
import type { PostStatus } from "../../domain/messages.ts";
import type { CommentStatus, OnItem } from "../../domain/permissions.ts";
import { MINUTE } from "../../domain/time.ts";
import { withTimeout, LOOKUP_TIMEOUT_MS } from "../../platform/concurrency.ts";
import { postObject } from "../post/client.ts";
import { communityOf } from "../shared/communities.ts";

// A status is trusted for a minute unless the subreddit, which is read every few seconds, reports a higher moderation version for
// the post. So restrictions bite quickly, and a post that is not restricted is seldom asked. A miss is never kept.
const STATUS_LIFETIME = MINUTE;

const postStatuses = new LRUCache<number, PostStatus & { at: number }>({ max: 20_000 });
const commentStatuses = new LRUCache<string, CommentStatus & { moderationVersion: number }>({ max: 30_000 });

/** What a vote or a reply is aimed at. */
export type Target = OnItem & { community: Community };

export type Targets = (ref: ItemRef) => Target | Refused;

export function rememberStatus(post: number, status: PostStatus, askedAt: number): void {
  if (status.moderationVersion >= (postStatuses.peek(post)?.moderationVersion ?? 0))
    postStatuses.set(post, { ...status, at: askedAt });
}

function commentStatus(post: number, item: number, moderationVersion: number): CommentStatus | undefined {
  const status = commentStatuses.get(formatRef({ post, item }));
  return status && status.moderationVersion >= moderationVersion ? status : undefined;
}

interface Found {
  community: Community;
  post: PostStatus;
  comments: Map<number, CommentStatus | undefined>;
}

function findCached(post: number, items: number[], community: Community): Found | null {
  const status = postStatuses.get(post);
  if (
    !status ||
    Date.now() - status.at >= STATUS_LIFETIME ||
    (community.moderationVersions[post] ?? 0) > status.moderationVersion
  )
    return null;
  if (status.at <= community.moderatedSince) return null;
  const comments = new Map(items.map((item) => [item, commentStatus(post, item, status.moderationVersion)]));
  return items.every((item) => comments.get(item)) ? { community, post: status, comments } : null;
}

/** Answers at once when the caches can, which is nearly always. */
function findInPost(post: number, items: number[]): Found | Promise<Found | null> {
  const subreddit = postStatuses.peek(post)?.subreddit;
  const community = subreddit === undefined ? null : communityOf(subreddit);
  const find = (known: Community | null): Found | Promise<Found | null> =>
    (known && findCached(post, items, known)) ?? askPost(post, items);
  return community instanceof Promise ? community.then(find) : find(community);
}

async function askPost(post: number, items: number[]): Promise<Found | null> {
  const askedAt = Date.now();
  const statuses = await postObject(post).statuses(items);
  if (!statuses) return null;
  rememberStatus(post, statuses.post, askedAt);
  for (const { item, ...status } of statuses.comments)
    commentStatuses.set(formatRef({ post, item }), { ...status, moderationVersion: statuses.post.moderationVersion });
  const comments = new Map(statuses.comments.map((status) => [status.item, status]));
  return { community: await communityOf(statuses.post.subreddit), post: statuses.post, comments };
}

/** Looks up what a batch of votes or replies is aimed at. A post that cannot be reached refuses only its own. */
export async function findTargets(refs: ItemRef[]): Promise<Targets> {
  const found = new Map<number, Found | Refused | null>();
  const lookups: Promise<unknown>[] = [];
  for (const [post, inPost] of Map.groupBy(refs, (ref) => ref.post)) {
    const items = inPost.map(({ item }) => item).filter((item) => item !== THE_POST);
    const answer = findInPost(post, items);
    if (answer instanceof Promise) {
      const lookup = withTimeout(answer, "the post", LOOKUP_TIMEOUT_MS).catch(asRefused);
      lookups.push(lookup.then((outcome) => found.set(post, outcome)));
    } else found.set(post, answer);
  }
  await Promise.all(lookups);
  return (ref) => {
    const inPost = found.get(ref.post);
    if (!inPost || "refused" in inPost) return inPost ?? noSuchItem(kindOf(ref));
    const comment = ref.item === THE_POST ? null : inPost.comments.get(ref.item);
    return comment === undefined ? noSuchItem("comment") : { community: inPost.community, post: inPost.post, comment };
  };
}
