import { expect, test } from "vitest";
import { DAY, HOUR, MINUTE, SECOND } from "../../src/domain/time.ts";
import { OVERLAY_CAPACITY } from "../../src/durable-objects/ranking/apply.ts";
import { rankingObject } from "../../src/durable-objects/ranking/client.ts";
import { usage } from "../../src/platform/usage.ts";
import { postIds, seeded } from "../support/api.ts";
import { env, evictDurableObject, runDurableObjectAlarm } from "../support/runtime.ts";
import { pass, rowsIn, site, stopClock } from "../support/site.ts";
import { cardPost, listed, send } from "./cards.ts";
import { naiveFeed, ORDERINGS } from "./naive-feed.ts";

stopClock();

const vote = ({ ups }) => ({ ups: ups + 1 });

async function start(count, age = (i) => 2 * HOUR + i) {
  const { name } = await site.subreddit();
  const posts = Array.from({ length: count }, (_, i) => cardPost(name, age(i), 5));
  const stub = env.RANKING.getByName(name);
  const wait = (time) => pass(time).then(() => runDurableObjectAlarm(stub));
  await send(posts);
  await wait(5 * SECOND);
  return { name, posts, stub, wait };
}

async function used(counter, work) {
  const before = usage[counter];
  await work();
  return usage[counter] - before;
}

const scoreInD1 = ({ id }) => env.DB.prepare("SELECT score FROM posts WHERE id = ?").bind(Number(id)).first("score");

test("a batch of votes writes one row, awake or not, and D1 gets a row per post an hour later", async () => {
  const { posts, stub, wait } = await start(30);
  await send([posts[0]], vote);
  expect(await used("rowsWritten", () => send([posts[1]], vote))).toBe(1);
  await evictDurableObject(stub);
  expect(await used("rowsWritten", () => send(posts.slice(0, 20), vote))).toBe(1);
  await wait(59 * MINUTE);
  expect(await scoreInD1(posts[0])).toBe(5);
  // And one to delete the event.
  expect(await used("rowsWritten", () => wait(MINUTE))).toBe(20 + 1);
  expect([await scoreInD1(posts[0]), await scoreInD1(posts[19])]).toEqual([7, 6]);
});

test("every ordering is exact through votes, removals, folds and evictions", async () => {
  const random = seeded(4);
  const { name, posts, stub, wait } = await start(80, () => random(9 * DAY));
  const change = ({ live }) => (random(8) === 0 ? { live: !live } : { ups: random(30), downs: random(9) });
  for (const time of [SECOND, HOUR, DAY, 3 * DAY, SECOND]) {
    for (let i = 0; i < 6; i++)
      await send(
        posts.filter(() => random(5) === 0),
        change,
      );
    await evictDurableObject(stub);
    await wait(time);
    for (const [sort, window] of ORDERINGS) {
      const { posts: page } = await site.ok("GET", `/r/${name}?sort=${sort}&t=${window}&limit=100`);
      expect(postIds(page), `${sort} of the ${window}`).toEqual(naiveFeed(listed(posts), sort, window));
    }
  }
  await wait(HOUR);
  for (const post of posts) expect(await scoreInD1(post)).toBe(post.ups - post.downs);
});

test("the journal stays short, and waking reads little of it", async () => {
  const { name, posts, stub } = await start(50);
  for (let round = 0; round < 60; round++) {
    await send(posts, vote);
    await pass(3 * MINUTE);
  }
  expect((await rowsIn(stub, "SELECT 1 FROM journal")).length).toBeLessThan(8);
  expect((await rowsIn(stub, "SELECT 1 FROM snapshots")).length).toBe(0);
  await evictDurableObject(stub);
  const wake = async () => expect((await rankingObject(name).keysOf(Number(posts[0].id))).top).toBe(65);
  expect(await used("rowsRead", wake)).toBeLessThan(30);
});

test("the longest unchanged posts are folded when the overlay is full or they are idle, and D1 gets them", async () => {
  const { posts, stub, wait } = await start(OVERLAY_CAPACITY + 1);
  const folded = async () => (await rowsIn(stub, "SELECT count(*) AS n FROM cards WHERE top > 5"))[0].n;
  await send(posts.slice(0, -1), vote);
  expect(await folded()).toBe(0);
  await send(posts.slice(-1), vote);
  expect(await folded()).toBe(0.1 * OVERLAY_CAPACITY + 1);
  await wait(5 * SECOND);
  expect(await scoreInD1(posts[0])).toBe(6);
  await pass(2 * DAY);
  await send([posts[0]], vote);
  expect(await folded()).toBe(posts.length);
});
