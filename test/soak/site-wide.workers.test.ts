import { beforeAll, expect, test } from "vitest";
import { DAY, HOUR, MINUTE, tickOf } from "../../src/domain/time.ts";
import { rankingMaintenance, rankingObject } from "../../src/durable-objects/ranking/client.ts";
import { usage } from "../../src/platform/usage.ts";
import { cardPost, listed, send } from "../api/cards.ts";
import { naiveFeed, naiveSiteFeed, ORDERINGS } from "../api/naive-feed.ts";
import { postIds, seeded } from "../support/api.ts";
import { env } from "../support/runtime.ts";
import { pass, rowsIn, runAlarms, runCron, site, stopClock } from "../support/site.ts";

// r/all past its capacity stays right to its full depth, though the posts that it dropped get no further vote.

stopClock();

const random = seeded(11);
const siteWide = { siteWide: true };
let posts;

const held = async () => (await rowsIn(env.RANKING.getByName("all"), "SELECT count(*) AS n FROM cards"))[0].n;

async function isRefillingAfterTrim() {
  await rankingObject("all").prune();
  return (await rankingMaintenance("all").mustHold([{ id: Number.MAX_SAFE_INTEGER }], false)).length === 0;
}

async function cronAfter(...waits) {
  for (const wait of waits) {
    await pass(wait);
    await runCron();
    await runAlarms(env.RANKING);
  }
  await pass(5000);
}

async function expectEveryOrdering() {
  for (const [sort, window] of ORDERINGS) {
    const feed = await site.walk(`/r/all?sort=${sort}&t=${window}&limit=100`);
    expect(postIds(feed), `${sort} of the ${window}`).toEqual(naiveSiteFeed(listed(posts), sort, window));
  }
}

/** Each page is exact or refused, and r/all gives the first. */
async function expectFrontPages(sort, window) {
  const subreddits = [posts[0].name];
  const expected = naiveFeed(
    listed(posts).filter(({ name }) => name === subreddits[0]),
    sort,
    window,
  );
  const seen = [];
  const query = { subreddits, sort, window, tick: tickOf(Date.now()), count: 100 };
  for (let page = []; (page = await rankingObject("all").front({ ...query, after: seen.at(-1) ?? null }))?.length;) {
    seen.push(...page);
    await pass(1000);
  }
  expect(seen.length).toBeGreaterThanOrEqual(Math.min(100, expected.length));
  expect(
    seen.map(({ id }) => `${id}`),
    `${sort} of the ${window}`,
  ).toEqual(expected.slice(0, seen.length));
}

function firstBy(sort, count) {
  const ids = new Set(naiveFeed(listed(posts), sort).slice(0, count));
  return posts.filter(({ id }) => ids.has(id));
}

beforeAll(async () => {
  const names = [];
  for (let i = 0; i < 3; i++) names.push((await site.subreddit()).name);
  // Within a day the older posts score higher, so those that outrank the rest are the first to leave its window.
  posts = Array.from({ length: 36_000 }, (_, i) => {
    const age = 2 * HOUR + i * 2000;
    return cardPost(names[i % 3], age, 2 + random(100) + (i > 33_000 ? 500 : 0), random(30));
  });
  await send(posts, undefined, siteWide);
  await cronAfter(0, 13 * MINUTE);
});

test("it holds far fewer posts, and cron then reads only those and calls no subreddit", async () => {
  const size = await held();
  const { rowsRead, rowsWritten } = usage;
  expect([await isRefillingAfterTrim(), usage.rowsWritten]).toEqual([false, rowsWritten]);
  expect(usage.rowsRead - rowsRead).toBeLessThan(size + 200);
  expect(size).toBeLessThan(25_000);
  await expectEveryOrdering();
});

test("a front page is served from it as far as its floors, and no further", async () => {
  for (const [sort, window] of ORDERINGS) await expectFrontPages(sort, window);
});

test("when the leaders age out of a window, before cron or after", async () => {
  await pass(6 * HOUR);
  await expectEveryOrdering();
  await cronAfter(8 * HOUR, 13 * MINUTE);
  await expectEveryOrdering();
});

test("a cursor keeps its order when a crowd overtakes its posts and cron trims", async () => {
  await pass(5 * MINUTE);
  const pinned = naiveSiteFeed(listed(posts), "top");
  const first = await site.ok("GET", "/r/all?sort=top&t=all&limit=100");
  await pass(MINUTE);
  await send(posts.slice(0, 4000), ({ ups }) => ({ ups: ups + 1000 }), siteWide);
  await cronAfter(MINUTE, 7 * MINUTE);
  expect(postIds([...first.posts, ...(await site.walk("/r/all?limit=100", null, first.next_cursor))])).toEqual(pinned);
  await cronAfter(13 * MINUTE, 13 * MINUTE);
});

test.each([
  ["fall", "top", () => ({ ups: 0, downs: 0 })],
  ["are deleted", "new", () => ({ live: false })],
  ["calm down", "controversial", () => ({ downs: 0 })],
])("when 7,000 leaders %s, and posts under the floors have changed unseen", async (_, sort, change) => {
  await send(
    posts.filter(() => random(10) === 0),
    ({ ups }) => ({ ups: Math.max(0, ups - random(20)) }),
    siteWide,
  );
  await send(firstBy(sort, 7000), change, siteWide);
  expect(await isRefillingAfterTrim()).toBe(true);
  await cronAfter(MINUTE, ...Array(30).fill(10_000));
  expect(await isRefillingAfterTrim()).toBe(false);
  await expectFrontPages(sort, "all");
  await expectEveryOrdering();
  await cronAfter(13 * MINUTE, 13 * MINUTE);
});

test("when the site-wide leaders lose only their trust from outside", async () => {
  for (let round = 0; round < 3; round++) {
    const leaders = new Set(naiveSiteFeed(listed(posts), "top"));
    await send(
      posts.filter(({ id }) => leaders.has(id)),
      () => ({ siteShare: 0 }),
      siteWide,
    );
  }
  expect(await isRefillingAfterTrim()).toBe(true);
  await cronAfter(MINUTE, ...Array(30).fill(10_000));
  expect(await isRefillingAfterTrim()).toBe(false);
  await expectEveryOrdering();
});

test("when thousands of new posts lead at home alone, r/all loses no post and its pages cost as before", async () => {
  async function firstPages() {
    const { rowsRead } = usage;
    const pages = [];
    for (const sort of ["top", "controversial"]) pages.push((await site.ok("GET", `/r/all?sort=${sort}&t=all`)).posts);
    return { pages, rows: usage.rowsRead - rowsRead };
  }
  await cronAfter(13 * MINUTE, 13 * MINUTE);
  const before = await firstPages();
  const { name } = await site.subreddit();
  const flood = Array.from({ length: 6000 }, (_, i) => cardPost(name, MINUTE + i, 90_000, 80_000));
  posts.push(...flood);
  await send(flood, () => ({ siteShare: 0 }), siteWide);
  await cronAfter(MINUTE, 13 * MINUTE, 13 * MINUTE);
  const { floors } = await rankingObject("all").site();
  expect([floors.top.at(-1).key, floors.site_top.at(-1).key < 2000]).toEqual([10_000, true]);
  const after = await firstPages();
  expect(after.pages).toEqual(before.pages);
  // Each sort reads a page's length of the one age band that was empty.
  expect(after.rows).toBeLessThanOrEqual(before.rows + 2 * 27);
  await expectEveryOrdering();
  const front = { subreddits: [posts[0].name], sort: "top", window: "all", after: null, count: 25 };
  expect(await rankingObject("all").front({ ...front, tick: tickOf(Date.now()) })).toBeNull();
});

test("when every post has left the day, the week and the month", async () => {
  await cronAfter(6 * DAY + 2 * HOUR, 23 * DAY);
  await expectEveryOrdering();
});
