import { DAY, SECOND } from "../../src/domain/time.ts";
import type { CommentView, PostView } from "../../src/domain/views/items.ts";
import { mapBounded } from "../../src/platform/concurrency.ts";
import { type Account, address, type Client } from "../client.ts";
import { ago, makeThread } from "../content.ts";
import type { LoadRequest } from "../load.ts";
import { pick, popular, type Random } from "../random.ts";

/** What one daily user does in a day: 30 votes and 22 pages, in the proportions of the `mixed` workload. */
export const DAILY = {
  "Vote on a post": 21,
  "Vote on a comment": 9,
  Comment: 0.3,
  Post: 0.03,
  "Feed, anonymous": 5.4,
  "Feed, signed in": 6.2,
  "Front page": 4.2,
  "Thread, anonymous": 3.1,
  "Thread, signed in": 3.1,
};

export type Kind = keyof typeof DAILY;

export const KINDS = Object.keys(DAILY) as Kind[];
export const DAILY_VOTES = DAILY["Vote on a post"] + DAILY["Vote on a comment"];
export const DAILY_REQUESTS = KINDS.reduce((sum, kind) => sum + DAILY[kind], 0);

export const perSecond = (daily: number, users: number): number => (daily * users * SECOND) / DAY;

const USERS_PER_SHARD = 125_000;

export const shardsFor = (users: number): number => Math.ceil(users / USERS_PER_SHARD);

const SUBREDDITS = 50;
const SUBSCRIPTIONS = 30;

export interface DailyTraffic {
  requests: Record<Kind | "All together", () => LoadRequest>;
  /** Signs up new voters for a run, just enough that each casts a day's votes. */
  replaceVoters(votes: number): Promise<void>;
}

/** Builds a site for `dailyUsers`. Every post and comment that gets votes has an author, who earns karma. */
export async function dailyTraffic(client: Client, random: Random, dailyUsers: number): Promise<DailyTraffic> {
  const size = Math.min(3000, Math.max(100, Math.round(dailyUsers * DAILY.Post * 0.1)));
  const subreddits = Array.from({ length: SUBREDDITS }, (_, i) => `topic${i}`);
  const topic = (i: number): string => subreddits[i % SUBREDDITS]!;
  const joined = (count: number) => (i: number) => ({
    created_at: ago((30 + random() * 2000) * DAY),
    subscriptions: Array.from({ length: count }, (_, k) => ({ subreddit_id: topic(i + k), since: ago(20 * DAY) })),
  });
  await mapBounded((await client.accounts("founder", SUBREDDITS)).entries(), 4, ([i, founder]) =>
    client.api("POST", "/subreddits", founder, { name: topic(i) }),
  );
  const users = await client.accounts("user", size, joined(SUBSCRIPTIONS));
  const newPost = (subreddit_id: string): object => ({ subreddit_id, title: "A post", kind: "text", body: "Its text" });
  const posts = await mapBounded(users.entries(), 16, async ([i, author]) => {
    return (await client.api<PostView>("POST", "/posts", author, newPost(topic(i)))).post_id;
  });
  const post = popular(random, posts);
  const newComment = (): object => ({ post_id: post(), body: "A reply" });
  const comments = await mapBounded(users.toReversed(), 16, async (author) => {
    return (await client.api<CommentView>("POST", "/comments", author, newComment())).comment_id;
  });
  // Most threads are short, so the most read are given a full page of comments.
  const long = await mapBounded([0, 1, 2, 3, 4], 1, (i) =>
    client.importThread(makeThread(random, topic(i), `t${i}`, 300)),
  );
  const [subreddit, comment] = [popular(random, subreddits), popular(random, comments)];
  const thread = popular(random, [...long.map((stored) => stored.post), ...posts]);

  const as = ({ token, ip }: Account, path: string, body?: object): LoadRequest => {
    return { path: `/api/v1${path}`, token, ip, body };
  };
  const anonymous = (path: string): LoadRequest => ({
    path: `/api/v1${path}`,
    ip: address(Math.floor(random() * 65_536)),
  });
  const feed = (): string => `/r/${subreddit()}?sort=hot&limit=25`;
  const tree = (): string => `/posts/${thread()}/comments?sort=best&limit=200`;

  let voters: Account[] = [];
  let [turn, generation, mixed] = [0, 0, 0];
  const cast = new Set<string>();
  const vote = (draw: () => string, item_type: string): LoadRequest => {
    const who = voters[turn++ % voters.length]!;
    let item_id = draw();
    // Repeating a vote writes nothing, and would flatter the price.
    while (cast.has(who.account_id + item_id)) item_id = draw();
    cast.add(who.account_id + item_id);
    return as(who, "/vote", { item_id, item_type, value: random() < 0.85 ? 1 : -1 });
  };

  const requests: DailyTraffic["requests"] = {
    "Vote on a post": () => vote(post, "post"),
    "Vote on a comment": () => vote(comment, "comment"),
    Comment: () => as(pick(random, users), "/comments", newComment()),
    Post: () => {
      const author = Math.floor(random() * users.length);
      return as(users[author]!, "/posts", newPost(topic(author)));
    },
    "Feed, anonymous": () => anonymous(feed()),
    "Feed, signed in": () => as(pick(random, users), feed()),
    "Front page": () => as(pick(random, users), "/front?sort=hot&limit=25"),
    "Thread, anonymous": () => anonymous(tree()),
    "Thread, signed in": () => as(pick(random, users), tree()),
    "All together": () => {
      // Steps of the golden ratio keep even a short run in proportion.
      let left = ((++mixed * 0.618_034) % 1) * DAILY_REQUESTS;
      return requests[KINDS.find((kind) => (left -= DAILY[kind]) < 0) ?? "Feed, anonymous"]();
    },
  };
  const replaceVoters = async (votes: number): Promise<void> => {
    voters = await client.accounts(`voter${generation++}n`, Math.ceil(votes / DAILY_VOTES), joined(SUBREDDITS));
  };
  return { requests, replaceVoters };
}
