import { expect, test } from "vitest";
import { HOUR, MINUTE, SECOND } from "../../src/domain/time.ts";
import { outcome } from "../support/api.ts";
import { castVote, draft, shardOfPerson } from "./community.ts";
import { expectToCatchUp, useStage } from "./stage.ts";

const stage = useStage();

const inFeed = async ({ id, subreddit }) =>
  (await stage.site.walk(`/r/${subreddit}?sort=new`)).find(({ post_id }) => post_id === id);
const ban = (person, subreddit) =>
  stage.site.attempt("PUT", `/subreddits/${subreddit}/bans/${person.username}`, stage.site.admin);

test.for([1.2 * SECOND, 61 * SECOND, 4 * MINUTE])(
  "a ban that missed its shard for %i ms bites within five seconds of the shard's return",
  async (outage) => {
    const { rig, site, model, members } = stage;
    const [post] = model.posts;
    await rig.inject([{ hop: "> AccountShard:\\d+\\.copyBan", faults: ["fail"] }]);
    expect(await ban(members[1], post.subreddit)).toBe("204");
    await rig.advance(outage);
    await rig.inject([]);
    await rig.advance(4 * SECOND);
    expect(outcome(await castVote(site, members[1], post, 1))).toBe("403 banned");
    expect(await site.ok("GET", "/admin/status", site.admin)).toMatchObject({ copies_due: 0, dead_letters: 0 });
  },
);

test("bans that are stuck on one shard do not hold up a ban on another", async () => {
  const { rig, site, model, members } = stage;
  const [post] = model.posts;
  const down = shardOfPerson(members[1]);
  const { true: stuck, false: others } = Object.groupBy(await site.accounts(450), (one) => shardOfPerson(one) === down);
  await rig.inject([{ hop: "> AccountShard:\\d+\\.copyBan", faults: ["overload"] }]);
  for (const person of [...stuck.slice(0, 101), others[0]]) await ban(person, post.subreddit);
  await rig.inject([{ hop: `> ${down}\\.copyBan`, faults: ["overload"] }]);
  await rig.advance(SECOND);
  expect(outcome(await castVote(site, others[0], post, 1))).toBe("403 banned");
  expect(await site.ok("GET", "/admin/status", site.admin)).toMatchObject({ copies_due: 101 });
});

test("a ban that neither its shard nor the queue takes is not acknowledged, and still arrives", async () => {
  const { rig, site, model, members } = stage;
  const [post] = model.posts;
  await rig.inject([{ hop: "> (AccountShard:\\d+\\.copyBan|Queue)", faults: ["fail"] }]);
  expect(await ban(members[1], post.subreddit)).toBe("503 unavailable");
  await rig.inject([]);
  await rig.advance(4 * MINUTE);
  await rig.cron();
  await rig.advance(SECOND);
  expect(outcome(await castVote(site, members[1], post, 1))).toBe("403 banned");
});

test("a shard whose alarm was dropped is woken by cron", async () => {
  const { rig, site, model, members } = stage;
  const [post] = model.posts;
  await castVote(site, members[1], post, 1);
  await rig.dropAlarm(shardOfPerson(members[1]));
  await rig.advance(MINUTE);
  expect((await inFeed(post)).score).toBe(1);
  await rig.cron();
  await rig.advance(5 * SECOND);
  expect((await inFeed(post)).score).toBe(2);
});

test("a post whose alarm was dropped is woken by cron, which then forgets it", async () => {
  const { rig, site, model, members } = stage;
  const [post] = model.posts;
  await rig.inject([{ hop: "> Ranking:\\w+\\.apply", faults: ["fail"] }]);
  await site.ok("DELETE", `/posts/${post.id}`, members[0]);
  await rig.advance(20 * SECOND);
  const { verdict } = await site.ok("GET", "/admin/status", site.admin);
  expect(verdict).toMatchObject({ state: "degraded", problems: [{ parts: [`Post ${post.id}`] }] });
  await rig.inject([]);
  await rig.dropAlarm(`Post:${post.id}`);
  await rig.advance(MINUTE);
  expect(await inFeed(post)).toBeDefined();
  await rig.cron();
  await rig.advance(5 * SECOND);
  expect(await inFeed(post)).toBeUndefined();
  await rig.advance(3 * MINUTE);
  await rig.cron();
  expect(await rig.sql("D1", "SELECT * FROM watched_objects WHERE name = ?", post.id)).toEqual([]);
});

test("a ranking whose alarm was dropped sets it again when it next starts", async () => {
  const { rig, site, model, members } = stage;
  const [post] = model.posts;
  const scoreInD1 = async () => (await rig.sql("D1", "SELECT score FROM posts WHERE id = ?", Number(post.id)))[0].score;
  await castVote(site, members[1], post, 1);
  await rig.advance(SECOND);
  await rig.dropAlarm(`Ranking:${post.subreddit.toLowerCase()}`);
  await rig.advance(HOUR + MINUTE);
  expect(await scoreInD1()).toBe(1);
  await inFeed(post);
  await rig.advance(5 * SECOND);
  expect(await scoreInD1()).toBe(2);
});

test("a shard that starts while r/all's ranking is down takes votes and comments, with their full weight", async () => {
  await stage.restartIsolate();
  const { rig, site, model, members } = stage;
  const [post] = model.posts;
  await rig.inject([{ hop: "> Ranking:all", faults: ["fail"] }]);
  expect((await castVote(site, members[1], post, 1)).status).toBe(202);
  expect((await draft(site, model, members[2], post.subreddit, post)()).status).toBe(201);
  await rig.advance(10 * SECOND);
  await expectToCatchUp(stage);
  const [{ voter }] = await rig.sql(
    `Post:${post.id}`,
    "SELECT voter FROM votes WHERE account = ?",
    Number(members[1].account_id),
  );
  expect(JSON.parse(voter).standing).toBe("regular");
});
