import { beforeAll, beforeEach, expect, test, vi } from "vitest";
import { DAY, HOUR, MINUTE, SECOND, tickOf } from "../../src/domain/time.ts";
import { rankingObject } from "../../src/durable-objects/ranking/client.ts";
import { usage } from "../../src/platform/usage.ts";
import { postIds, seeded, unique } from "../support/api.ts";
import { env } from "../support/runtime.ts";
import { pass, site, stopClock } from "../support/site.ts";
import { cardPost, listed, send } from "./cards.ts";
import { naiveFeed, ORDERINGS, plant } from "./naive-feed.ts";

// Front pages that r/all merges. Of 4,000 posts, 30 subreddits have 40 each and three have 15.

stopClock();

const random = seeded(2);
const siteWide = { siteWide: true };
const namesOf = (count) => Array.from({ length: count }, () => unique("front"));
const [many, few, crowd] = [namesOf(30), namesOf(3), namesOf(1)];
const posts = [];

const another = (name) =>
  cardPost(name, MINUTE + random([HOUR, 9 * DAY, 40 * DAY, 900 * DAY][random(4)]), random(30), random(5));
const postsIn = (names) => listed(posts).filter(({ name }) => names.includes(name));

async function readerOf(names) {
  const subscriptions = names.map((subreddit_id) => ({ subreddit_id, since: new Date().toISOString() }));
  const [reader] = await site.accounts(1, () => ({ subscriptions }));
  await pass(10 * SECOND);
  return reader;
}

async function measure(query, reader) {
  const { rowsRead, objectCalls } = usage;
  const page = await site.ok("GET", `/front?${query}`, reader);
  return { ...page, ids: postIds(page.posts), rows: usage.rowsRead - rowsRead, calls: usage.objectCalls - objectCalls };
}

/** Runs `work` while every call to r/all fails. */
async function whileDown(work) {
  const getByName = env.RANKING.getByName.bind(env.RANKING);
  const spy = vi.spyOn(env.RANKING, "getByName").mockImplementation((name) => {
    if (name === "all") throw new Error("r/all is down");
    return getByName(name);
  });
  return work().finally(() => spy.mockRestore());
}

beforeAll(async () => {
  posts.push(
    ...(await plant([...many, ...few, ...crowd].map((name) => ({ name, age: 999 * DAY })))).map((post) => ({
      ...post,
      live: true,
      isPlanted: true,
    })),
  );
  const cards = [
    [many, 40],
    [few, 15],
    [crowd, 2750],
  ].flatMap(([names, each]) => names.flatMap((name) => Array.from({ length: each }, () => another(name))));
  posts.push(...cards);
  await send(cards, undefined, siteWide);
  await send(cards, () => ({ ups: random(30) }), siteWide);
});

beforeEach(() => pass(2 * MINUTE));

test.each([
  ["a large", many],
  ["a small", few],
])("every order of %s share of the site takes two calls", async (_, names) => {
  const reader = await readerOf(names);
  for (const [sort, window] of [...ORDERINGS, ["balanced", "all"]]) {
    await pass(SECOND);
    const first = await measure(`sort=${sort}&t=${window}`, reader);
    const second = await measure(`cursor=${first.next_cursor ?? ""}&sort=${sort}&t=${window}`, reader);
    const ids = [...first.ids, ...(first.next_cursor ? second.ids : [])];
    expect(ids, `${sort} of the ${window}`).toEqual(naiveFeed(postsIn(names), sort, window).slice(0, 50));
    expect([first.calls, second.calls], `${sort} of the ${window}`).toEqual([2, first.next_cursor ? 2 : 1]);
    expect(first.rows).toBeLessThan(2500);
  }
});

test.each([
  ["balanced", few],
  ["top", few],
  ["balanced", many],
  ["hot", many],
  ["controversial", many],
])("paging by %s drops and repeats nothing under votes, removals, restorations and late posts", async (sort, names) => {
  const reader = await readerOf(names);
  const pinned = naiveFeed(postsIn(names), sort);
  const own = posts.filter(({ name, isPlanted }) => names.includes(name) && !isPlanted);
  const [seen, everGone] = [[], new Set()];
  for (let cursor = "", pages = 0; cursor !== null && pages < 5; pages++) {
    const page = await measure(`sort=${sort}&t=all&limit=${names.length * 3}&cursor=${cursor}`, reader);
    expect(page.calls === 2, "from r/all").toBe(seen.length + names.length * 3 <= 100);
    seen.push(...page.ids);
    cursor = page.next_cursor;
    const late = another(names[0]);
    posts.push(late);
    const change = ({ live }) => (random(30) === 0 ? { live: !live } : { ups: random(30), downs: random(5) });
    await send([late, ...own.filter(() => random(2))], change, siteWide);
    for (const { id, live } of own) if (!live) everGone.add(id);
    await pass(20 * SECOND);
  }
  const stayed = (id) => pinned.includes(id) && !everGone.has(id);
  expect(new Set(seen).size).toBe(seen.length);
  expect(seen.filter(stayed)).toEqual(pinned.filter(stayed).slice(0, seen.filter(stayed).length));
});

test("a cursor goes on when r/all goes down, which is then left alone, and keeps to the subreddits", async () => {
  const reader = await readerOf(few);
  const first = await measure("limit=10", reader);
  const second = await whileDown(async () => {
    const page = await measure(`limit=10&cursor=${first.next_cursor}`, reader);
    expect((await measure("sort=new", reader)).calls).toBe(1 + few.length);
    return page;
  });
  await pass(2 * MINUTE);
  const third = await measure(`limit=10&cursor=${second.next_cursor}`, reader);
  expect([first.calls, second.calls, third.calls]).toEqual([2, 2 + few.length, 1 + few.length]);
  expect([...first.ids, ...second.ids, ...third.ids]).toEqual(naiveFeed(postsIn(few), "hot").slice(0, 30));
});

test.each(["top", "hot", "balanced"])(
  "paging by %s drops and repeats no post whose vote r/all had yet to hear of",
  async (sort) => {
    const reader = await readerOf(few);
    const everything = naiveFeed(postsIn(few), sort);
    const own = (ids) => posts.filter(({ id, isPlanted }) => !isPlanted && ids.includes(id));
    const [risers, fallers] = [own(everything.slice(10, 14)), own(everything.slice(0, 4))];
    await send(risers, () => ({ ups: 9e9 }));
    await send(fallers, () => ({ ups: 0, downs: 9e9 }));
    await pass(SECOND);
    let page = await measure(`sort=${sort}&t=all&limit=7`, reader);
    expect(page.ids).toEqual(everything.slice(0, 7));
    const seen = page.ids;
    await whileDown(async () => {
      while (page.next_cursor) seen.push(...(page = await measure(`limit=7&cursor=${page.next_cursor}`, reader)).ids);
    });
    expect(seen.toSorted()).toEqual(everything.toSorted());
    await send([...risers, ...fallers], () => ({ ups: random(30), downs: 0 }), siteWide);
  },
);

test("a post that enters above a page from r/all is not on the next", async () => {
  const reader = await readerOf(few);
  const pinned = naiveFeed(postsIn(few), "top");
  const first = await measure("sort=top&t=all&limit=10", reader);
  posts.push(cardPost(few[0], 0, 500));
  await send(posts.slice(-1), undefined, siteWide);
  const next = () => measure(`limit=10&cursor=${first.next_cursor}`, reader);
  expect((await next()).ids).toEqual(pinned.slice(10, 20));
  await pass(SECOND);
  expect((await whileDown(next)).ids).toEqual(pinned.slice(10, 20));
});

test("an author sees their post at once, though r/all has missed it", async () => {
  const author = await readerOf(many);
  const { post_id } = await whileDown(() => site.post(author, many[0]));
  expect((await measure("sort=new", author)).ids[0]).toBe(post_id);
});

test("a page that would cost too much is refused, and not asked for again", async () => {
  const quiet = namesOf(3);
  const cards = Array.from({ length: 600 }, (_, i) => cardPost(quiet[i % 3], 950 * DAY + i, 1));
  await plant(quiet.map((name) => ({ name, age: 999 * DAY })));
  await send(cards, undefined, siteWide);
  const reader = await readerOf(quiet);
  const first = await measure("sort=new", reader);
  await pass(SECOND);
  const again = await measure("sort=new", reader);
  expect(first.ids).toEqual(naiveFeed(cards, "new").slice(0, 25));
  expect([first.calls, again.calls]).toEqual([2 + quiet.length, 1 + quiet.length]);
  expect(first.rows).toBeLessThan(13_000);
});

test("a busy isolate shares the subreddits' slices, and a busy r/all turns pages away", async () => {
  const reader = await readerOf(many);
  for (let limit = 1; limit <= 6; limit++) await measure(`limit=${limit}`, reader);
  await pass(SECOND);
  expect([(await measure("limit=1", reader)).calls, (await measure("limit=2", reader)).calls]).toEqual([
    1 + many.length,
    1,
  ]);

  const query = { subreddits: few, sort: "new", window: "all", tick: tickOf(Date.now()), after: null, count: 1 };
  const replies = await Promise.all(Array.from({ length: 60 }, () => rankingObject("all").front(query)));
  expect(replies.filter((reply) => reply === "busy")).toHaveLength(10);
});
