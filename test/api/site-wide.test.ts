import { beforeAll, expect, test } from "vitest";
import { firstImportId } from "../../src/domain/ids.ts";
import { DAY, HOUR, MINUTE } from "../../src/domain/time.ts";
import { rankingObject } from "../../src/durable-objects/ranking/client.ts";
import { postIds, seeded } from "../support/api.ts";
import { env } from "../support/runtime.ts";
import { pass, rowsIn, runCron, settle, site, stopClock } from "../support/site.ts";
import { naiveSiteFeed, ORDERINGS, plant } from "./naive-feed.ts";

// r/all past its capacity. Most posts exist only as cards there, since 31,000 objects would take minutes to make.

stopClock();

const name = "crowded";
const CROWD = 31_000;
let posts, middling, newest, leader, voters;

const held = async (where = "true") =>
  (await rowsIn(env.RANKING.getByName("all"), `SELECT count(*) AS n FROM cards WHERE ${where}`))[0].n;
const first = async (query) => (await site.ok("GET", `/r/all?${query}`)).posts[0];

beforeAll(async () => {
  const random = seeded(9);
  const crowd = Array.from({ length: CROWD }, (_, i) => {
    const at = Date.now() - MINUTE - i - [0, 2 * HOUR, 2 * DAY, 500 * DAY][i % 4];
    return {
      id: `${firstImportId(at)}`,
      at,
      ups: 10 + random(4),
      siteShare: [1, 0.5][random(2)],
      downs: 1 + random(2),
    };
  });
  const rest = { subreddit: name, version: 1, moderationVersion: 0, numComments: 0, traffic: null, newItems: [] };
  const snapshots = crowd.map(({ id, ups, siteShare, downs }) => ({
    ...rest,
    id: Number(id),
    ups,
    siteUps: ups * siteShare,
    downs,
    shown: ups - downs,
    card: `{"post_id":"${id}"}`,
  }));
  await rankingObject("all").apply(snapshots, null);
  [middling, newest, leader] = await plant([
    { name, age: 600 * DAY, ups: 9 },
    { name, ups: 0 },
    { name, age: 600 * DAY, ups: 11 + 2 },
  ]);
  posts = [...crowd, middling, newest, leader];
  voters = await site.regulars(name, 6);
  await runCron();
  await pass(13 * MINUTE);
  await runCron();
  await pass(5000);
});

test("trimming drops most posts, and none from the first 1,000 of any ordering", async () => {
  expect(await held()).toBeLessThan(CROWD / 2);
  expect(await held(`id = ${middling.id}`)).toBe(0);
  for (const [sort, window] of ORDERINGS) {
    const feed = await site.walk(`/r/all?sort=${sort}&t=${window}&limit=100`);
    expect(postIds(feed), `${sort} of the ${window}`).toEqual(naiveSiteFeed(posts, sort, window));
  }
});

test("the floors stay when cron finds the ranking trimmed", async () => {
  const { floors } = await rankingObject("all").site();
  await runCron();
  expect(floors.top.length).toBeGreaterThan(0);
  expect((await rankingObject("all").site()).floors).toEqual(floors);
});

test("a post that is there only for being new keeps its score up to date", async () => {
  await site.vote(voters[0], newest.id, 1);
  await settle();
  expect(await first("sort=new")).toMatchObject({ post_id: newest.id, score: 1 });
});

test("a dropped post stays out while it is under the floors, and comes back when it passes one", async () => {
  await site.vote(voters[0], middling.id, 1);
  await settle();
  expect(await held(`id = ${middling.id}`)).toBe(0);
  for (const voter of voters) await site.vote(voter, middling.id, 1);
  await settle();
  expect(await first("sort=top&t=all")).toMatchObject({ post_id: middling.id, score: 15 });
});

test("a post that falls under the floors, or is removed, leaves the top", async () => {
  for (const voter of voters) await site.vote(voter, middling.id, 0);
  await settle();
  expect((await first("sort=top&t=all")).post_id).toBe(leader.id);
  await site.ok("POST", `/items/${leader.id}/remove`, site.admin);
  await settle();
  expect((await first("sort=top&t=all")).score).toBe(12);
});
