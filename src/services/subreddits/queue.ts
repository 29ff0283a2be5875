import { findHeldPosts } from "../../db/holds.ts";
import { nameKey } from "../../domain/community.ts";
import { THE_POST } from "../../domain/ids.ts";
import type { PostView, Queue } from "../../domain/views/items.ts";
import { cursorFormat } from "../../platform/cursors.ts";
import { requireModerator } from "../access.ts";
import type { Caller } from "../caller.ts";
import { readPageOfItems } from "../items/read-many.ts";
import type { PageRequest } from "../paging.ts";

const format = cursorFormat("before");

export interface HeldPosts {
  subreddit: string;
  posts: PostView[];
  next_cursor: string | null;
}

/** D1 says which posts are held, newest first, and each post says whether it still is. */
export async function listHeldPosts(caller: Caller, name: string, { limit, cursor }: PageRequest): Promise<HeldPosts> {
  const { settings } = await requireModerator(caller, name);
  const scope = `held:${nameKey(name)}`;
  const before = cursor === undefined ? Number.MAX_SAFE_INTEGER : format.open(scope, cursor).before;
  const ids = await findHeldPosts(name, before, limit + 1);
  const refs = ids.slice(0, limit).map((post) => ({ post, item: THE_POST }));
  const { kept, used } = await readPageOfItems(caller, refs, {
    keep: ({ post }) => (post.held && nameKey(post.subreddit_id) === nameKey(name) ? post : null),
    toModerator: true,
  });
  const last = used < ids.length ? ids[used - 1] : undefined;
  return { subreddit: settings.name, posts: kept, next_cursor: last ? format.seal(scope, { before: last }) : null };
}

export async function readQueue(caller: Caller, name: string, page: PageRequest): Promise<Queue> {
  const { posts, next_cursor } = await listHeldPosts(caller, name, page);
  const items = posts.map(({ post_id, title, body, url, author, permalink, created_at }): Queue["items"][number] => ({
    item_id: post_id,
    item_type: "post",
    title,
    body,
    url,
    author,
    permalink,
    created_at,
    reports: [],
  }));
  return { items, next_cursor };
}
