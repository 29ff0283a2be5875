import { setTimeout as sleep } from "node:timers/promises";
import { DAY } from "../src/domain/time.ts";
import type { CommentView, Listing, Tree } from "../src/domain/views/items.ts";
import { mapBounded } from "../src/platform/concurrency.ts";
import type { Account, Client, StoredThread } from "./client.ts";
import { ago, makePost, makeThread } from "./content.ts";
import { type Random, seeded } from "./random.ts";

export interface World {
  random: Random;
  subreddits: string[];
  users: Account[];
  posts: string[];
  threads: StoredThread[];
  huge: StoredThread;
}

/** These users come first, and have thirty subscriptions. The rest have one. */
export const READERS = 2000;

const count = (comments: CommentView[]): number => comments.reduce((sum, { replies }) => sum + 1 + count(replies), 0);

/** A reply that is fast because it is empty does not count. */
async function checkReplies(client: Client, { subreddits, users, threads, huge }: World): Promise<void> {
  const feed = async (who?: Account): Promise<Listing["posts"]> =>
    (await client.api<Listing>("GET", `/r/${subreddits[0]}?sort=hot&limit=25`, who)).posts;
  const vote = (value: number): Promise<unknown> =>
    client.api("POST", "/vote", users.at(-1), { item_id: posts[0]?.post_id, item_type: "post", value });
  const posts = await feed();
  if (posts.length !== 25) throw new Error(`a feed page holds ${posts.length} posts`);
  await vote(1);
  if ((await feed(users.at(-1))).filter(({ your_vote }) => your_vote === 1).length !== 1)
    throw new Error("a feed hides the viewer's vote");
  await vote(0);
  for (const { post } of [...threads, huge]) {
    const size = count((await client.api<Tree>("GET", `/posts/${post}/comments?sort=best&limit=200`)).comments);
    if (size !== 200) throw new Error(`a comment page holds ${size} comments`);
  }
}

/** 50 subreddits, 20,000 established accounts, 1,500 posts, five threads of 1,000 comments and one of 40,000. */
export async function buildWorld(client: Client, seed: number): Promise<World> {
  const random = seeded(seed);
  const subreddits = Array.from({ length: 50 }, (_, i) => `topic${i}`);
  const nth = (n: number): string => subreddits[n % subreddits.length] as string;
  const founders = await client.accounts("founder", subreddits.length);
  await mapBounded(founders.entries(), 4, ([i, founder]) =>
    client.api("POST", "/subreddits", founder, { name: nth(i), description: nth(i) }),
  );
  const users = await client.accounts("user", 20_000, (i) => ({
    created_at: ago((30 + random() * 2000) * DAY),
    subscriptions: Array.from({ length: i < READERS ? 30 : 1 }, (_, k) => ({
      subreddit_id: nth(i + k),
      since: ago(20 * DAY),
    })),
  }));
  const posts = await client.importPosts(Array.from({ length: 1500 }, (_, i) => makePost(random, nth(i), `p${i}`)));
  const thread = (id: string, size: number): Promise<StoredThread> =>
    client.importThread(makeThread(random, nth(0), id, size));
  const threads = await mapBounded([0, 1, 2, 3, 4], 1, (i) => thread(`t${i}`, 1000));
  const world = { random, subreddits, users, posts, threads, huge: await thread("huge", 40_000) };
  await sleep(2000);
  await checkReplies(client, world);
  await sleep(5000);
  return world;
}
