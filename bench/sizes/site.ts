import { DAY } from "../../src/domain/time.ts";
import type { Listing } from "../../src/domain/views/items.ts";
import { chunks, mapBounded } from "../../src/platform/concurrency.ts";
import type { Account, Client, StoredThread } from "../client.ts";
import { ago, makePost, makeThread, type Thread } from "../content.ts";
import { seeded } from "../random.ts";

/** What is large about the site, at scale 10. */
const LARGE = { posts: 100_000, comments: 40_000, subscriptions: 500, votes: 50_000, writings: 1000 };

/** Setting the site up would pass the default limits. */
export const UNLIMITED = Object.fromEntries(
  ["VOTES", "COMMENTS", "POSTS", "SUBREDDITS", "CHANGES"].map((name) => [`LIMIT_${name}`, "1000000, 1000/s"]),
);

export interface SizedSite {
  /** In the subreddit `big`, as is the thread. */
  posts: string[];
  thread: StoredThread;
  /** The thread without its comments, for importing more. */
  source: Thread;
  /** Has the subscriptions, the votes and the history, and moderates `big`. */
  reader: Account;
}

export async function cursorOfPage(client: Client, path: string, page: number, who?: Account): Promise<string> {
  let cursor = "";
  for (let i = 1; i < page; i++)
    cursor = (await client.api<Listing>("GET", `${path}&cursor=${cursor}`, who)).next_cursor ?? cursor;
  return cursor;
}

export async function buildSizedSite(client: Client, scale: number): Promise<SizedSite> {
  const size = (name: keyof typeof LARGE): number => Math.round((LARGE[name] * scale) / 10);
  const random = seeded(99);
  const others = Array.from({ length: Math.max(size("subscriptions") - 1, 9) }, (_, i) => `other${i}`);
  await client.importPosts(
    others.flatMap((name) => [0, 1, 2, 3, 4].map((i) => makePost(random, name, `${name}p${i}`))),
  );
  const subscriptions = others.map((subreddit_id) => ({ subreddit_id, since: ago(30 * DAY) }));
  const [reader] = (await client.accounts("reader", 1, () => ({ subscriptions }))) as [Account];
  await client.api("POST", "/subreddits", reader, { name: "big" });
  const posts = await client.importPosts(
    Array.from({ length: size("posts") }, (_, i) => makePost(random, "big", `p${i}`, 400 * DAY)),
  );
  const { comments, ...source } = makeThread(random, "big", "thread", size("comments"));
  const thread = await client.importThread({ ...source, ...(comments && { comments }) });

  // Most of the votes are in the one thread, which is the hardest case for a signed-in read of it.
  const onComments = thread.comments
    .slice(0, (size("votes") * 4) / 5)
    .map((item_id) => ({ item_id, item_type: "comment", value: 1 }));
  const onPosts = posts.slice(0, size("votes") / 5).map((item_id) => ({ item_id, item_type: "post", value: 1 }));
  for (const votes of chunks([...onComments, ...onPosts], 100)) await client.api("POST", "/votes", reader, { votes });
  await mapBounded(posts.slice(0, size("writings") / 2), 4, async (post_id) => {
    await client.api("POST", "/comments", reader, { post_id, body: "A comment" });
    await client.api("POST", "/posts", reader, { subreddit_id: "big", title: "A post", kind: "text" });
  });
  return { posts, thread, source, reader };
}
