import { beforeAll, describe, expect, test } from "vitest";
import { HOUR, MINUTE, SECOND } from "../../src/domain/time.ts";
import { postIds, seeded, unique } from "../support/api.ts";
import { pass, settle, site, stopClock } from "../support/site.ts";
import { naiveFeed, ORDERINGS, plant, randomPost } from "./naive-feed.ts";

stopClock();

const FRONT_ORDERINGS = [...ORDERINGS, ["balanced", "all"]];
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

async function readerOf(names) {
  return (await site.accounts(1, () => ({ subscriptions: names.map((subreddit_id) => ({ subreddit_id })) })))[0];
}

describe("with a few subreddits of very different sizes", () => {
  let posts, subscribed, reader;
  beforeAll(async () => {
    const random = seeded(3);
    const names = times(5, () => unique("few"));
    posts = await plant([70, 30, 6, 1, 15].flatMap((size, i) => times(size, () => randomPost(random, names[i]))));
    subscribed = posts.filter(({ name }) => name !== names[4]);
    reader = await readerOf([...names.slice(0, 4), (await site.subreddit()).name]);
    await pass(SECOND);
  });

  test.each(FRONT_ORDERINGS)("the front page by %s of the %s is an exact merge", async (sort, window) => {
    for (const limit of [7, 100]) {
      const front = await site.walk(`/front?sort=${sort}&t=${window}&limit=${limit}`, reader);
      expect(postIds(front)).toEqual(naiveFeed(subscribed, sort, window));
    }
  });

  test.each(ORDERINGS)("r/all by %s of the %s holds every subreddit", async (sort, window) => {
    expect(postIds(await site.walk(`/r/all?sort=${sort}&t=${window}&limit=50`))).toEqual(
      naiveFeed(posts, sort, window),
    );
  });

  test("someone with no subscriptions, or no account, gets r/all", async () => {
    for (const who of [await site.account(), null]) {
      expect(postIds(await site.walk("/front?limit=100", who))).toEqual(naiveFeed(posts, "hot"));
    }
  });
});

test("subscribing and unsubscribing change the front page at once", async () => {
  const [one, two] = await plant([2, 1].map((ups) => ({ name: unique("joined"), ups })));
  const reader = await readerOf([one.name]);
  await pass(MINUTE);
  const front = async () => postIds((await site.ok("GET", "/front", reader)).posts);
  expect(await front()).toEqual([one.id]);
  await site.ok("POST", `/subreddits/${two.name}/subscribe`, reader);
  expect(await front()).toEqual([one.id, two.id]);
  await site.ok("DELETE", `/subreddits/${one.name}/subscribe`, reader);
  expect(await front()).toEqual([two.id]);
});

test("a small subreddit's post is on the first page of balanced, beside a large one's", async () => {
  const [large, small] = [unique("large"), unique("small")];
  const [quiet] = await plant([{ name: small, ups: 3 }, ...times(30, () => ({ name: large, ups: 500 }))]);
  const reader = await readerOf([large, small]);
  await pass(SECOND);
  expect(postIds((await site.ok("GET", "/front?sort=balanced", reader)).posts).indexOf(quiet.id)).toBe(1);
  expect(postIds((await site.ok("GET", "/front?sort=hot", reader)).posts)).not.toContain(quiet.id);
});

describe.each(["hot", "balanced"])("paging through the front page by %s", (sort) => {
  async function start() {
    const random = seeded(11);
    const names = times(3, () => unique("live"));
    const posts = await plant(times(24, (i) => ({ name: names[i % 3], age: HOUR + random(HOUR), ups: random(3) })));
    const [reader, [voter]] = [await readerOf(names), await site.regulars(names[0], 1)];
    await settle();
    const first = await site.ok("GET", `/front?sort=${sort}&limit=7`, reader);
    await pass(10);
    const finish = async () => {
      await settle();
      return postIds([...first.posts, ...(await site.walk("/front?limit=7", reader, first.next_cursor))]);
    };
    return { names, posts, voter, finish };
  }

  test("keeps its order while votes arrive", async () => {
    const { posts, voter, finish } = await start();
    const votes = posts.map(({ id }, i) => ({ item_id: id, item_type: "post", value: i % 2 ? 1 : -1 }));
    await site.ok("POST", "/votes", voter, { votes });
    expect(await finish()).toEqual(naiveFeed(posts, sort));
  });

  test("repeats nothing when posts arrive", async () => {
    const { names, posts, finish } = await start();
    await plant(names.map((name) => ({ name, ups: 50 })));
    expect(await finish()).toEqual(naiveFeed(posts, sort));
  });

  test("skips nothing when posts go", async () => {
    const { posts, finish } = await start();
    const order = naiveFeed(posts, sort);
    for (const i of [0, 1, 9]) await site.ok("POST", `/items/${order[i]}/remove`, site.admin);
    expect(await finish()).toEqual(order.toSpliced(9, 1));
  });
});

test("500 subscriptions merge exactly, and there is no room for more", async () => {
  const random = seeded(5);
  const names = times(500, () => unique("many"));
  const posts = await plant([...names, ...times(40, (i) => names[i % 2])].map((name) => randomPost(random, name)));
  const reader = await readerOf(names);
  await pass(SECOND);
  for (const [sort, window] of [
    ["hot", "all"],
    ["top", "week"],
    ["balanced", "all"],
  ]) {
    const first = await site.ok("GET", `/front?sort=${sort}&t=${window}&limit=100`, reader);
    const second = await site.ok("GET", `/front?limit=100&cursor=${first.next_cursor}`, reader);
    expect(postIds([...first.posts, ...second.posts])).toEqual(naiveFeed(posts, sort, window).slice(0, 200));
  }

  const { name } = await site.subreddit();
  expect(await site.attempt("POST", `/subreddits/${name}/subscribe`, reader)).toBe("400 too_many");
  expect(await site.attempt("POST", "/subreddits", reader, { name: unique("own") })).toBe("400 too_many");
  expect(await site.attempt("POST", `/subreddits/${names[0]}/subscribe`, reader)).toBe("202");
});
