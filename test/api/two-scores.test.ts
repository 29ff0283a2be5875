import { beforeAll, beforeEach, expect, test } from "vitest";
import { DAY, HOUR, MINUTE, SECOND } from "../../src/domain/time.ts";
import { rankingMaintenance, rankingObject } from "../../src/durable-objects/ranking/client.ts";
import { usage } from "../../src/platform/usage.ts";
import { postIds, seeded } from "../support/api.ts";
import { env, evictDurableObject } from "../support/runtime.ts";
import { pass, site, stopClock } from "../support/site.ts";
import { cardPost, listed, send, snapshotOf } from "./cards.ts";
import { naiveFeed, naiveSiteFeed, ORDERINGS } from "./naive-feed.ts";

// r/all goes by the site-wide score, and every other feed by the score at home.

stopClock();

const random = seeded(6);
const siteWide = { siteWide: true };
const [names, posts] = [[], []];
const ageOf = () => MINUTE + random([HOUR, DAY, 9 * DAY, 40 * DAY, 900 * DAY][random(5)]);

/** Changes both scores, or the site-wide one alone. */
const vote = () => (random(2) ? { ups: random(40), downs: random(9) } : { siteShare: random(5) / 4 });
const read = async (path) => postIds(await site.walk(`${path}&limit=100`));
const idsOf = (some) => some.map(({ id }) => Number(id));

beforeAll(async () => {
  for (let i = 0; i < 3; i++) names.push((await site.subreddit()).name);
  for (let i = 0; i < 300; i++) posts.push(cardPost(names[i % 3], ageOf(), random(40), random(9)));
  await send(posts, undefined, siteWide);
});
beforeEach(() => pass(SECOND));

test.each([
  ["as they arrive", async () => {}],
  ["after votes and removals", () => send(posts, () => (random(20) ? vote() : { live: false }), siteWide)],
  ["after a restart", () => evictDurableObject(env.RANKING.getByName("all"))],
  ["once half are folded", () => rankingMaintenance("all").flush(idsOf(posts.slice(150)))],
])("every ordering of every feed goes by its own score, %s", async (_, change) => {
  await change();
  await pass(SECOND);
  const live = listed(posts);
  const own = live.filter(({ name }) => name === names[0]);
  expect(naiveSiteFeed(live, "top")).not.toEqual(naiveFeed(live, "top"));
  for (const [sort, window] of ORDERINGS) {
    const query = `sort=${sort}&t=${window}`;
    expect(await read(`/r/all?${query}`), query).toEqual(naiveSiteFeed(live, sort, window));
    expect(await read(`/front?${query}`), query).toEqual(naiveSiteFeed(live, sort, window));
    expect(await read(`/r/${names[0]}?${query}`), query).toEqual(naiveFeed(own, sort, window));
  }
  const asOne = live.map((post) => ({ ...post, name: "all" }));
  expect(await read("/front?sort=balanced")).toEqual(naiveSiteFeed(asOne, "balanced"));
});

test.each(["hot", "top", "controversial"])(
  "paging by %s keeps each order, through enough votes for the journal to save a snapshot",
  async (sort) => {
    const subscriptions = names.map((subreddit_id) => ({ subreddit_id, since: new Date().toISOString() }));
    const [reader] = await site.accounts(1, () => ({ subscriptions }));
    await pass(10 * SECOND);
    const feeds = [
      { path: "/r/all", who: null, pinned: naiveSiteFeed(listed(posts), sort), calls: 1, cursor: "" },
      { path: "/front", who: reader, pinned: naiveFeed(listed(posts), sort), calls: 2, cursor: "" },
    ];
    for (let from = 0; from < 100; from += 25) {
      for (const feed of feeds) {
        const { objectCalls } = usage;
        const page = await site.ok("GET", `${feed.path}?sort=${sort}&t=all&cursor=${feed.cursor}`, feed.who);
        expect(postIds(page.posts), feed.path).toEqual(feed.pinned.slice(from, from + 25));
        expect(usage.objectCalls - objectCalls, feed.path).toBe(feed.calls);
        feed.cursor = page.next_cursor;
      }
      for (let round = 0; round < 4; round++) await send(posts, vote, siteWide).then(() => pass(5 * SECOND));
    }
  },
);

test("the site-wide orderings cost r/all three rows for a new post, and none for a vote or an edit", async () => {
  const post = cardPost(names[0], 0, 1);
  async function rowsOf(change, name) {
    const { rowsWritten } = usage;
    await rankingObject(name).apply([snapshotOf({ ...post, ...change })], null);
    return usage.rowsWritten - rowsWritten;
  }
  const rows = [];
  for (const change of [
    { version: 1 },
    { version: 2, moderationVersion: 1 },
    { version: 3, moderationVersion: 1, ups: 9, siteShare: 0.5 },
  ])
    rows.push(await rowsOf(change, "all"));
  // A new post has a row, five entries for its home and subreddit, three site-wide, and a row in the journal.
  expect(rows).toEqual([10, 2, 1]);
});
