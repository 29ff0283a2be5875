import { LRUCache } from "lru-cache";
import type { Community } from "../../domain/community.ts";
import { asRefused, noSuchItem, type Refused } from "../../domain/errors.ts";
import { formatRef, type ItemRef, kindOf, THE_POST } from "../../domain/ids.ts";
import type { PostHead } from "../../domain/letters.ts";
import type { CommentHead, OnItem } from "../../domain/permissions.ts";
import { MINUTE } from "../../domain/time.ts";
import { inTime, LOOKUP_PATIENCE } from "../../platform/concurrency.ts";
import { postObject } from "../post/client.ts";
import { communityOf } from "../ranking/communities.ts";

// A head is trusted for a minute unless the subreddit, which is read every few seconds, reports a higher guard for
// the post. So restrictions bite quickly, and a post that is not restricted is seldom asked. A miss is never kept.
const HEAD_LIFETIME = MINUTE;

const postHeads = new LRUCache<number, PostHead & { at: number }>({ max: 20_000 });
const commentHeads = new LRUCache<string, CommentHead & { guard: number }>({ max: 30_000 });

/** What a vote or a reply is aimed at. */
export type Target = OnItem & { community: Community };

export type Targets = (ref: ItemRef) => Target | Refused;

export function rememberHead(post: number, head: PostHead, askedAt: number): void {
  if (head.guard >= (postHeads.peek(post)?.guard ?? 0)) postHeads.set(post, { ...head, at: askedAt });
}

function commentHead(post: number, item: number, guard: number): CommentHead | undefined {
  const head = commentHeads.get(formatRef({ post, item }));
  return head && head.guard >= guard ? head : undefined;
}

interface Found {
  community: Community;
  post: PostHead;
  comments: Map<number, CommentHead | undefined>;
}

function findCached(post: number, items: number[], community: Community): Found | null {
  const head = postHeads.get(post);
  if (!head || Date.now() - head.at >= HEAD_LIFETIME || (community.guards[post] ?? 0) > head.guard) return null;
  if (head.at <= community.guardsSince) return null;
  const comments = new Map(items.map((item) => [item, commentHead(post, item, head.guard)]));
  return items.every((item) => comments.get(item)) ? { community, post: head, comments } : null;
}

/** Answers at once when the caches can, which is nearly always. */
function findInPost(post: number, items: number[]): Found | Promise<Found | null> {
  const subreddit = postHeads.peek(post)?.subreddit;
  const community = subreddit === undefined ? null : communityOf(subreddit);
  const find = (known: Community | null): Found | Promise<Found | null> =>
    (known && findCached(post, items, known)) ?? askPost(post, items);
  return community instanceof Promise ? community.then(find) : find(community);
}

async function askPost(post: number, items: number[]): Promise<Found | null> {
  const askedAt = Date.now();
  const heads = await postObject(post).heads(items);
  if (!heads) return null;
  rememberHead(post, heads.post, askedAt);
  for (const { item, ...head } of heads.comments)
    commentHeads.set(formatRef({ post, item }), { ...head, guard: heads.post.guard });
  const comments = new Map(heads.comments.map((head) => [head.item, head]));
  return { community: await communityOf(heads.post.subreddit), post: heads.post, comments };
}

/** Looks up what a batch of votes or replies is aimed at. A post that cannot be reached refuses only its own. */
export async function findTargets(refs: ItemRef[]): Promise<Targets> {
  const found = new Map<number, Found | Refused | null>();
  const lookups: Promise<unknown>[] = [];
  for (const [post, inPost] of Map.groupBy(refs, (ref) => ref.post)) {
    const items = inPost.map(({ item }) => item).filter((item) => item !== THE_POST);
    const answer = findInPost(post, items);
    if (answer instanceof Promise) {
      const lookup = inTime(answer, "the post", LOOKUP_PATIENCE).catch(asRefused);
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
