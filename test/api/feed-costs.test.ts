import { beforeAll, describe, expect, test, vi } from "vitest";
import { DAY, HOUR, MINUTE, SECOND } from "../../src/domain/time.ts";
import { rankingMaintenance, rankingObject } from "../../src/durable-objects/ranking/client.ts";
import { SNAPSHOT_DEPTH } from "../../src/durable-objects/ranking/cards.ts";
import { usage } from "../../src/platform/usage.ts";
import { postIds, seeded, unique } from "../support/api.ts";
import { pass, site, stopClock } from "../support/site.ts";
import { cardPost, snapshotOf, listed, send } from "./cards.ts";
import { naiveFeed } from "./naive-feed.ts";

stopClock();

// While r/all is being rebuilt, front pages are merged from the subreddits' rankings.
beforeAll(() => rankingMaintenance("all").startRebuild({ finishedAt: null }));

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

/** One page, with the rows that it read and the characters of JSON that it parsed. */
async function measure(path, who?) {
  await pass(SECOND);
  const { rowsRead, objectCalls } = usage;
  const parse = vi.spyOn(JSON, "parse");
  const page = await site.ok("GET", path, who);
  const parsed = parse.mock.calls.reduce((sum, [text]) => sum + text.length, 0);
  parse.mockRestore();
  const cost = { rows: usage.rowsRead - rowsRead, calls: usage.objectCalls - objectCalls, parsed };
  return { ids: postIds(page.posts), cursor: page.next_cursor, ...cost };
}

async function readerOf(count) {
  const names = times(count, () => unique("joined"));
  await site.importThreads(
    null,
    names.map((subreddit_id) => ({ subreddit_id, created_at: "2010-01-01T00:00:00Z" })),
  );
  const subscriptions = names.map((subreddit_id) => ({ subreddit_id, since: new Date().toISOString() }));
  const [reader] = await site.accounts(1, () => ({ subscriptions }));
  const seeds = await site.walk("/front?sort=new&limit=100", reader);
  return { names, reader, others: (ids) => ids.filter((id) => !postIds(seeds).includes(id)) };
}

describe("after 20,000 posts have moved", () => {
  const name = unique("storm");
  const random = seeded(3);
  const posts = times(20_000, (i) => cardPost(name, 2 * HOUR + i * 100, 5 + random(40), random(4)));

  test.each([
    ["up", "top", ({ ups }) => ({ ups: ups + 100 })],
    ["anywhere", "hot", () => ({ ups: random(50), downs: random(9) })],
  ])("%s, page two of %s costs about what page one did", async (_, sort, change) => {
    if (posts[0].version === 0) await send(posts);
    const path = `/r/${name}?sort=${sort}&t=all`;
    const [pinned, first] = [naiveFeed(posts, sort), await measure(path)];
    await pass(SECOND);
    await send(posts, change, { batch: 20_000 });
    const second = await measure(`${path}&cursor=${first.cursor}`);
    expect([...first.ids, ...second.ids]).toEqual(pinned.slice(0, 50));
    expect(second.rows).toBeLessThanOrEqual(first.rows + 10);
    expect(first.parsed).toBeLessThan(20_000);
    expect(second.parsed).toBeLessThan(300_000);
    const deep = [];
    for (let { cursor } = second; deep.length <= SNAPSHOT_DEPTH;) {
      const page = await site.ok("GET", `${path}&limit=100&cursor=${cursor}`);
      deep.push(...postIds(page.posts));
      cursor = page.next_cursor;
    }
    expect(deep).toEqual(pinned.slice(50, 50 + deep.length));
  });
});

test("posts that were removed cost a page little, before its first page or after", async () => {
  const name = unique("purged");
  const posts = times(5000, (i) => cardPost(name, 2 * HOUR + i, 5000 - i));
  await send(posts);
  const path = `/r/${name}?sort=top&t=all`;
  const first = await measure(path);
  await pass(SECOND);
  await send(posts.slice(30, -100), () => ({ live: false }));
  const [second, fresh] = [await measure(`${path}&cursor=${first.cursor}`), await measure(path + "&limit=50")];
  expect([...first.ids, ...second.ids]).toEqual(naiveFeed(listed(posts), "top").slice(0, 50));
  expect(fresh.ids).toEqual([...first.ids, ...second.ids]);
  // Only those in the snapshot are looked for, at three rows each.
  expect(second.rows).toBeLessThan(3 * SNAPSHOT_DEPTH + 100);
  expect(fresh.rows).toBeLessThan(300);
});

test.each(["balanced", "hot", "top", "controversial"])(
  "paging by %s drops and repeats nothing under votes, removals, restorations and late posts",
  async (sort) => {
    const random = seeded(sort.length);
    const { names, reader, others } = await readerOf(3);
    const another = () => cardPost(names[random(3)], HOUR + random(9 * DAY), random(30), random(5));
    const posts = times(450, another);
    await send(posts, () => ({ live: random(5) > 0 }));
    await pass(SECOND);
    const pinned = naiveFeed(listed(posts), sort);
    const [seen, everGone] = [[], new Set()];
    for (let cursor = ""; cursor !== null; await pass(20 * SECOND)) {
      const page = await site.ok("GET", `/front?sort=${sort}&t=all&limit=20&cursor=${cursor}`, reader);
      seen.push(...postIds(page.posts));
      cursor = page.next_cursor;
      await pass(random(2) * SECOND);
      posts.push(another(), another());
      const change = ({ live }) => (random(40) === 0 ? { live: !live } : { ups: random(30), downs: random(5) });
      await send(
        posts.filter(({ version }) => version === 0 || random(2)),
        change,
        { batch: 30 },
      );
      for (const { id, live } of posts) if (!live) everGone.add(id);
    }
    const stayed = (id) => pinned.includes(id) && !everGone.has(id);
    expect(new Set(seen).size).toBe(seen.length);
    expect(others(seen).filter(stayed)).toEqual(pinned.filter(stayed));
  },
);

test("a post restored ahead of the cursor shifts no round of balanced", async () => {
  const { names, reader, others } = await readerOf(2);
  const posts = times(12, (i) => cardPost(names[i % 2], HOUR + i, 100 - i));
  await send(posts, (post) => ({ live: post !== posts[0] }));
  const [pinned, first] = [naiveFeed(listed(posts), "balanced"), await measure("/front?sort=balanced&limit=4", reader)];
  await send([posts[0]], () => ({ live: true }));
  await pass(SECOND);
  const rest = await site.walk("/front?sort=balanced&limit=4", reader, first.cursor);
  expect(others([...first.ids, ...postIds(rest)])).toEqual(pinned);
});

test("a deep page of balanced reads no more than a hundred posts ahead of it", async () => {
  const { names, reader, others } = await readerOf(1);
  const posts = times(1500, (i) => cardPost(names[0], HOUR + i * 8 * MINUTE, 1 + (i % 7)));
  await send(posts);
  const pages = [];
  for (let cursor = ""; cursor !== null; cursor = pages.at(-1).cursor)
    pages.push(await measure(`/front?sort=balanced&limit=100&cursor=${cursor}`, reader));
  expect(others(pages.flatMap(({ ids }) => ids))).toEqual(naiveFeed(posts, "balanced"));
  expect(Math.max(...pages.slice(2).map(({ rows }) => rows))).toBeLessThan(700);
});

test("a front page of 100 subreddits reads a few rows of each", async () => {
  const random = seeded(5);
  const { names, reader } = await readerOf(100);
  const posts = times(5000, (i) => cardPost(names[i % 100], HOUR + random(3 * DAY), 2 + random(500)));
  await send(posts);
  for (const sort of ["hot", "top", "balanced"]) {
    const page = await measure(`/front?sort=${sort}&t=all`, reader);
    expect(page.ids).toEqual(naiveFeed(posts, sort).slice(0, 25));
    expect(page.rows).toBeLessThan(100 * 30);
    expect(page.calls).toBeLessThan(110);
  }
});

test("a subreddit's usual traffic is read again only when a recent post's has changed", async () => {
  const ranking = rankingObject((await site.subreddit()).name);
  const snapshots = times(40, (i) => snapshotOf({ ...cardPost("any", HOUR + i, 1), version: 1 }));
  await ranking.apply(snapshots, null);
  const { rowsRead } = usage;
  expect((await ranking.community()).usual.peak).toBe(0);
  expect(usage.rowsRead).toBe(rowsRead);
  await ranking.apply(
    snapshots.map((snapshot) => ({ ...snapshot, version: 2, traffic: { peak: 7 } })),
    null,
  );
  expect((await ranking.community()).usual.peak).toBe(7);
});
