import { expect, test } from "vitest";
import { HOUR } from "../../src/domain/time.ts";
import { rankingObject } from "../../src/durable-objects/ranking/client.ts";
import { ago } from "../support/api.ts";
import { allIds, childrenOf, get, ids } from "../support/reddit.ts";
import { env, evictDurableObject } from "../support/runtime.ts";
import { settle, site, stopClock } from "../support/site.ts";

stopClock();

async function subredditOf(threads) {
  const made = await site.subreddit();
  const posts = (await site.importThreads(made.name, threads)).map(({ post_id }) => post_id);
  await settle();
  return { ...made, posts };
}

test.each(["hot", "new", "top", "controversial", "rising"])(
  "%s pages by cursor and by fullname alike",
  async (sort) => {
    const shape = (_, i) => ({ ups: 1 + ((i * 7) % 5), downs: i % 3, created_at: ago((1 + i) * HOUR) });
    const { name } = await subredditOf(Array.from({ length: 12 }, shape));
    const path = `/r/${name}/${sort}`;
    const whole = await ids(path, null, { limit: "9007199254740991", count: "9999" });
    expect(whole).toHaveLength(12);
    expect(await allIds(path, null, { limit: "5" })).toEqual(whole);
    expect(await ids(path, null, { limit: "4", after: `t3_${whole[3]}` })).toEqual(whole.slice(4, 8));
    expect(await ids(path, null, { limit: "4", before: `t3_${whole[9]}` })).toEqual(whole.slice(5, 9));
  },
);

test("rising is the last day's posts by points an hour", async () => {
  const { name, posts } = await subredditOf([
    { ups: 100, created_at: ago(20 * HOUR) },
    { ups: 30, created_at: ago(HOUR) },
    { ups: 9000, created_at: ago(25 * HOUR) },
  ]);
  expect(await ids(`/r/${name}/rising`)).toEqual([posts[1], posts[0]]);
});

test("a+b, all and the front page merge subreddits, with whole bodies", async () => {
  const body = "long ".repeat(200);
  const a = await subredditOf([{ ups: 70_000, body }]);
  const b = await subredditOf([{ ups: 60_000 }]);
  expect(await ids(`/r/${a.name}+${b.name}/top`)).toEqual([...a.posts, ...b.posts]);
  expect(await ids("/r/all/top", null, { limit: "2" })).toEqual([...a.posts, ...b.posts]);
  for (const path of ["/best", "/hot", "/rising/"]) {
    expect(childrenOf((await get(path, a.founder)).json)).toMatchObject([{ selftext: body, author: "[deleted]" }]);
  }
});

test("a stream gets what is just newer than its anchor, even a deleted or an imported one", async () => {
  const { name, founder, posts } = await subredditOf([{}]);
  const made = [];
  for (let i = 0; i < 5; i++) made.unshift((await site.post(founder, name)).post_id);
  await site.ok("DELETE", `/posts/${made[4]}`, founder);
  await site.ok("DELETE", `/posts/${made[3]}`, founder);
  for (const anchor of [made[4], posts[0]]) {
    const { json } = await get(`/r/${name}/new`, founder, { before: `t3_${anchor}`, limit: "2" });
    expect([childrenOf(json).map(({ id }) => id), json.data.after]).toEqual([made.slice(1, 3), null]);
  }
  expect(await ids(`/r/${name}/new`, founder, { before: `t3_${made[0]}` })).toEqual([]);
});

test("a stream does not skip a post with an earlier id that was committed later", async () => {
  const { name, founder, posts } = await subredditOf([{}]);
  const anchor = (await site.post(founder, name)).post_id;
  // As a slow shard's relay would, twice.
  const late = [{ post: Number(posts[0]), item: 0 }];
  for (const _ of [1, 2]) await rankingObject(name).apply([], null, late);
  await settle();
  expect(await ids(`/r/${name}/new`, null, { before: `t3_${anchor}` })).toEqual(posts);
});

test("the log of arrivals keeps the newest thousand, in order, across a restart", async () => {
  const { name } = await site.subreddit();
  const note = (from, count) =>
    rankingObject(name).apply(
      [],
      null,
      Array.from({ length: count }, (_, i) => ({ post: 1, item: from + i })),
    );
  await note(1, 1200);
  await evictDurableObject(env.RANKING.getByName(name));
  await note(1100, 151);
  await evictDurableObject(env.RANKING.getByName(name));
  const { arrivals } = await rankingObject(name).arrivals("comment");
  expect(arrivals.map(({ item }) => item)).toEqual(Array.from({ length: 1000 }, (_, i) => 251 + i));
});

test("comments stream from a subreddit, from several and from all", async () => {
  const [a, b] = [await subredditOf([{}]), await subredditOf([{}])];
  const made = [];
  for (const { founder, posts } of [a, b, a, a]) {
    made.unshift((await site.comment(founder, posts[0])).comment_id);
    await settle();
  }
  expect(await allIds(`/r/${a.name}/comments`, null, { limit: "2" })).toEqual([made[0], made[1], made[3]]);
  await site.ok("DELETE", `/comments/${made[3]}`, a.founder);
  for (const name of [`${a.name}+${b.name}`, "all"]) {
    expect(await ids(`/r/${name}/comments/`, null, { before: `t1_${made[3]}` })).toEqual(made.slice(0, 3));
  }
  const own = await site.comment(a.founder, a.posts[0]);
  expect(await ids(`/r/${a.name}/comments`, a.founder)).toEqual([own.comment_id, made[0], made[1]]);
  expect((await get("/r/nowhere/comments")).status).toBe(404);
});

test("a user's history lists posts, comments or both, by time or by score", async () => {
  const { name, founder } = await site.subreddit();
  const first = (await site.post(founder, name)).post_id;
  const comment = (await site.comment(founder, first)).comment_id;
  await settle();
  const second = (await site.post(founder, name)).post_id;
  await site.vote(founder, second, -1);
  await settle();
  const user = `/user/${founder.username}`;
  expect(await allIds(`${user}/`, null, { limit: "1" })).toEqual([second, comment, first]);
  expect(await ids(`${user}/comments`)).toEqual([comment]);
  expect(await ids(`${user}/submitted`, null, { before: `t3_${first}` })).toEqual([second]);
  expect(await allIds(`${user}/submitted`, null, { sort: "top", t: "day", limit: "1" })).toEqual([first, second]);
  expect((await get(`${user}/about`)).json).toMatchObject({ kind: "t2", data: { name: founder.username } });
});
