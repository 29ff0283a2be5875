import { accountNamed, type NamedAccount, noSuchUser } from "../../db/accounts.ts";
import { previewOf } from "../../domain/content.ts";
import type { ItemRef } from "../../domain/ids.ts";
import type { CardView, CommentHistory, CommentView, Listing } from "../../domain/views/items.ts";
import { shardOfAccount } from "../../durable-objects/account-shard/client.ts";
import { cursorFormat } from "../../platform/cursors.ts";
import type { Caller } from "../caller.ts";
import { isListed, MAX_SKIPPED, readPageOfItems, type Selection } from "../items/read-many.ts";
import { limitingMisses } from "../lookups.ts";
import type { PageRequest } from "../paging.ts";

type PastComment = CommentHistory["comments"][number];

const format = cursorFormat("before");

/** What an account wrote before the id `below`, newest first. */
export async function writtenBy(
  { id, username }: NamedAccount,
  kinds: ("post" | "comment")[],
  count: number,
  below = Number.MAX_SAFE_INTEGER,
): Promise<(ItemRef & { id: number })[]> {
  const lists = await Promise.all(kinds.map((kind) => shardOfAccount(id).writings(id, kind, below, count)));
  if (lists.includes(null)) throw noSuchUser(username);
  const written = lists.flatMap((list) => list ?? []);
  return written.sort((a, b) => b.id - a.id).slice(0, count);
}

/** A page of a history. The text comes from the posts themselves. */
async function readHistory<Kept>(
  caller: Caller,
  name: string,
  kind: "post" | "comment",
  { limit, cursor, keep, sizeOf }: PageRequest & Selection<Kept>,
): Promise<{ kept: Kept[]; next_cursor: string | null }> {
  const account = await limitingMisses(caller, () => accountNamed(name));
  const scope = `history:${account.id}:${kind}`;
  const before = cursor === undefined ? undefined : format.open(scope, cursor).before;
  const written = await writtenBy(account, [kind], limit + MAX_SKIPPED + 1, before);
  const { kept, used } = await readPageOfItems(caller, written.slice(0, limit + MAX_SKIPPED), { limit, keep, sizeOf });
  const last = used < written.length ? written[used - 1] : undefined;
  return { kept, next_cursor: last ? format.seal(scope, { before: last.id }) : null };
}

export async function readPostHistory(caller: Caller, name: string, page: PageRequest): Promise<Listing> {
  const { kept, next_cursor } = await readHistory<CardView>(caller, name, "post", {
    ...page,
    keep: (item) => (isListed(item) ? previewOf(item.post) : null),
  });
  return { posts: kept, next_cursor };
}

/** `sizeOf` is for a caller that sends the comments in a larger form than JSON. */
export async function readCommentHistory(
  caller: Caller,
  name: string,
  page: PageRequest,
  sizeOf?: (comment: CommentView) => number,
): Promise<CommentHistory> {
  const { kept, next_cursor } = await readHistory<PastComment>(caller, name, "comment", {
    ...page,
    sizeOf,
    keep: ({ post, comment }) =>
      comment && isListed({ post, comment })
        ? { ...comment, subreddit_id: post.subreddit_id, post_title: post.title, post_permalink: post.permalink }
        : null,
  });
  return { comments: kept, next_cursor };
}
