import { mapBounded } from "../src/platform/concurrency.ts";
import { type Account, address, type Client } from "./client.ts";
import type { LoadRequest } from "./load.ts";
import { pick, popular } from "./random.ts";
import { READERS, type World } from "./world.ts";

export const WORKLOADS = [
  "vote-viral",
  "vote-spread",
  "vote-comments",
  "feed-anonymous",
  "feed-signed-in",
  "feed-no-votes",
  "front-page",
  "thread-1k",
  "thread-1k-signed-in",
  "thread-1k-no-votes",
  "comment-write",
  "thread-40k-live",
  "mixed",
] as const;

export type Workload = (typeof WORKLOADS)[number];

/** 70,000 votes to 52,000 reads to 700 comments: the peak second that Upwell is designed for. */
const MIX: [Workload, number][] = [
  ["vote-spread", 0.4],
  ["vote-comments", 0.17],
  ["feed-signed-in", 0.12],
  ["front-page", 0.08],
  ["thread-1k", 0.06],
  ["thread-1k-signed-in", 0.06],
  ["comment-write", 0.006],
  ["feed-anonymous", 0.104],
];

export interface Traffic {
  requests: Record<Workload, () => LoadRequest>;
  /** Whether a sample of tallies equals the votes that were acknowledged. */
  isExact: () => Promise<boolean>;
}

const sample = (ids: string[]): string[] =>
  ids.filter((_, rank) => rank < 10 || rank % Math.ceil(ids.length / 20) === 0);

export async function trafficFor(
  client: Client,
  { random, subreddits, users, posts, threads, huge }: World,
  workloads: Workload[],
): Promise<Traffic> {
  // Signed in, but they never vote, so a page cache can serve them the shared page unchanged.
  const hasLurkers = workloads.some((workload) => workload.endsWith("no-votes"));
  const lurkers = await client.accounts("lurker", hasLurkers ? users.length : 0);
  const comments = threads.flatMap((thread) => thread.comments);
  const [subreddit, post, thread, comment] = [
    popular(random, subreddits),
    popular(random, posts),
    popular(random, threads),
    popular(random, comments),
  ];
  const audited = [...sample(posts), ...sample(comments)];
  const expected = new Map(await mapBounded(audited, 4, async (id) => [id, await client.net(id)] as const));
  const standing = new Map<string, number>();
  let turn = 0;

  const as = ({ token, ip }: Account, path: string, body?: object): LoadRequest => ({
    path: `/api/v1${path}`,
    token,
    ip,
    body,
  });
  const anonymous = (path: string): LoadRequest => ({
    path: `/api/v1${path}`,
    ip: address(Math.floor(random() * 65_536)),
  });
  const inTurn = (): Account => users[turn++ % users.length] as Account;
  const feed = (): string => `/r/${subreddit()}?sort=hot&limit=25`;
  const tree = (id: string): string => `/posts/${id}/comments?sort=best&limit=200`;
  const reply = (who: Account, post_id: string): LoadRequest =>
    as(who, "/comments", { post_id, parent_id: null, body: `reply number ${turn}` });

  // Accounts take turns, so none has two votes in flight. Every vote changes that account's standing vote.
  const vote = (item_id: string, item_type: string): LoadRequest => {
    const who = inTurn();
    const key = `${who.account_id}:${item_id}`;
    const old = standing.get(key) ?? 0;
    const value = old === 0 ? (random() < 0.85 ? 1 : -1) : -old;
    const request = as(who, "/vote", { item_id, item_type, value });
    request.done = (ok): void => {
      const net = expected.get(item_id);
      if (ok) standing.set(key, value);
      if (ok && net !== undefined) expected.set(item_id, net + value - old);
    };
    return request;
  };

  const requests: Traffic["requests"] = {
    "vote-viral": () => vote(posts[0] as string, "post"),
    "vote-spread": () => vote(post(), "post"),
    "vote-comments": () => vote(comment(), "comment"),
    "feed-anonymous": () => anonymous(feed()),
    "feed-signed-in": () => as(pick(random, users), feed()),
    "feed-no-votes": () => as(pick(random, lurkers), feed()),
    "front-page": () => as(pick(random, users, READERS), "/front?sort=hot&limit=25"),
    "thread-1k": () => anonymous(tree(thread().post)),
    "thread-1k-signed-in": () => as(pick(random, users), tree(thread().post)),
    "thread-1k-no-votes": () => as(pick(random, lurkers), tree(thread().post)),
    "comment-write": () => reply(inTurn(), thread().post),
    "thread-40k-live": () => (random() < 0.005 ? reply(pick(random, users), huge.post) : anonymous(tree(huge.post))),
    mixed: () => {
      let left = random();
      return requests[MIX.find(([, share]) => (left -= share) < 0)?.[0] ?? "feed-anonymous"]();
    },
  };
  const isExact = async (): Promise<boolean> =>
    (await mapBounded(expected, 4, async ([id, net]) => (await client.net(id)) === net)).every(Boolean);
  return { requests, isExact };
}
