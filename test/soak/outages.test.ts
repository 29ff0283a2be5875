import { expect, test } from "vitest";
import { MINUTE, SECOND } from "../../src/domain/time.ts";
import { burstsOn, retryDeadLetters } from "../faults/brigade.ts";
import { castVote, draft, shardOfPerson } from "../faults/community.ts";
import { tallyOf, voteOf } from "../faults/model.ts";
import { recover } from "../faults/schedule.ts";
import { expectToCatchUp, useStage } from "../faults/stage.ts";

const stage = useStage();

const status = () => stage.site.ok("GET", "/admin/status", stage.site.admin);
const flip = (person, item) => castVote(stage.site, person, item, voteOf(item, person) === 1 ? -1 : 1);

async function scoreInFeed({ id, subreddit }) {
  return (await stage.site.walk(`/r/${subreddit}?sort=new`)).find(({ post_id }) => post_id === id)?.score;
}

async function expectPagesToLoad() {
  const [{ id, subreddit }] = stage.model.posts;
  for (const path of [`/r/${subreddit}`, "/r/all", "/front", `/posts/${id}`, `/posts/${id}/comments`]) {
    for (const who of [undefined, stage.members[0]]) await stage.site.ok("GET", path, who);
  }
}

/** Ten minutes, with `act` twice a minute and one restart of every object on the way. */
async function tenMinutesOf(hop: string, act: (round: number) => Promise<void>) {
  await stage.rig.inject([{ hop, faults: ["fail"] }]);
  for (let round = 0; round < 20; round++) {
    await act(round);
    await expectPagesToLoad();
    if (round === 10) await stage.rig.crash(1);
    if (round % 2 === 0) await stage.rig.cron();
    await stage.rig.advance(25 * SECOND);
  }
}

/** A vote and a comment, which readers must see within five seconds. */
async function takePart(person, post = stage.model.posts[0]) {
  expect((await flip(person, post)).status).toBe(202);
  expect((await draft(stage.site, stage.model, person, post.subreddit, post)()).status).toBe(201);
  await stage.rig.advance(5 * SECOND);
  expect(await scoreInFeed(post)).toBe(tallyOf(post).net);
}

test("without D1, people read, post, comment and vote, and what is owed to it does not grow with the votes", async () => {
  const { rig, site, model, members } = stage;
  const [{ subreddit }] = model.posts;
  await tenMinutesOf("> D1", async (round) => {
    if (round === 0) await draft(site, model, members[1], subreddit)();
    await takePart(members[round % 4]);
  });
  expect(model.posts).toHaveLength(3);
  const [{ owed }] = await rig.sql(`Ranking:${subreddit.toLowerCase()}`, "SELECT total(size) AS owed FROM outbox");
  expect(owed).toBeLessThanOrEqual(model.posts.length);
  const signUp = await site.call("POST", "/api/v1/accounts", undefined, {
    username: "late",
    password: "a long password",
  });
  expect([signUp.status, signUp.headers.get("retry-after")]).toEqual([503, "2"]);
  const report = await status();
  expect(report).toMatchObject({ database_reachable: false, copies_due: null });
  // The new post's row, and the newest karma of one post on each shard but its author's.
  expect(report.outbox_depth).toBeLessThanOrEqual(report.shards.length);
  expect(report.flush_lag_ms).toBeGreaterThanOrEqual(10 * MINUTE);
  await expectToCatchUp(stage);
});

test("without one shard, its people still read, their writes get a 503, and others carry on", async () => {
  const { rig, site, model, members } = stage;
  const [author, [post]] = [members[0], model.posts];
  const elsewhere = await memberElsewhere(author);
  // Acknowledged, and still in the shard's outbox when the shard goes.
  await flip(author, model.posts[1]);
  const down = shardOfPerson(author);
  await tenMinutesOf(`> ${down}\\.|^${down} `, async () => {
    const refused = await flip(author, post);
    expect([refused.status, refused.headers.get("retry-after")]).toEqual([503, "2"]);
    await takePart(elsewhere);
  });
  const report = await status();
  expect(report.shards.filter(({ reachable }) => !reachable)).toMatchObject([{ shard: Number(down.split(":")[1]) }]);
  // Only the karma of the author's post waits, as one job for each round.
  expect(report.shards.filter(({ outbox_depth }) => outbox_depth > 0)).toEqual([]);
  expect(report.copies_due).toBeLessThanOrEqual(20);
  expect(await site.tally(model.posts[1].id)).toMatchObject({ ups: 1, downs: 0 });
  await rig.crash([down]);
  await expectToCatchUp(stage);
});

async function memberElsewhere(person) {
  for (;;) {
    const [member] = await stage.enrol(1);
    if (shardOfPerson(member) !== shardOfPerson(person)) return member;
  }
}

test("without the queue, a brigade is still capped, and its case opens afterwards", async () => {
  const { rig, site, model, members } = stage;
  const [post, other] = model.posts;
  const throwaways = await site.accounts(30);
  await tenMinutesOf("Queue", async (round) => {
    if (round === 0) for (const throwaway of throwaways) await castVote(site, throwaway, post, 1);
    await takePart(members[round % 4], other);
  });
  expect((await site.tally(post.id)).effective).toBeLessThan(10);
  expect([await burstsOn(site, post), await status()]).toMatchObject([[], { outbox_depth: 0, dead_letters: 0 }]);
  expect((await status()).checks_due).toBeGreaterThan(0);

  await recover(rig);
  expect([await burstsOn(site, post), await status()]).toMatchObject([[{ votes: 30 }], { checks_due: 0 }]);
});

test("a check that fails every retry is counted as a dead letter, until the operator sends it again", async () => {
  const { rig, site, model } = stage;
  const [post] = model.posts;
  await rig.inject([{ hop: `> Post:${post.id}\\.review`, faults: ["fail"] }]);
  for (const throwaway of await site.accounts(30)) await castVote(site, throwaway, post, 1);
  await rig.advance(2 * MINUTE);
  await recover(rig);
  expect([await burstsOn(site, post), await status()]).toMatchObject([[], { dead_letters: 1 }]);

  await retryDeadLetters(stage);
  expect([await burstsOn(site, post), await status()]).toMatchObject([[{ votes: 30 }], { dead_letters: 0 }]);
});

test("without r/all's ranking, votes reach their subreddits, and r/all catches up", async () => {
  await stage.rig.inject([{ hop: "> Ranking:all", faults: ["fail"] }]);
  for (const member of stage.members) await takePart(member);
  await expectToCatchUp(stage);
});

test("a post that refuses every letter holds up no other, and gets its letters once it is mended", async () => {
  const { members, model } = stage;
  const [poisoned, healthy] = model.posts;
  await tenMinutesOf(`> Post:${poisoned.id}\\.receive`, async (round) => {
    expect((await flip(members[1], poisoned)).status).toBe(202);
    await takePart(members[round % 4], healthy);
  });
  const { outbox_depth, shards } = await status();
  expect([outbox_depth, shards.flatMap(({ failing }) => failing)]).toEqual([
    20,
    [{ subject: `post ${poisoned.id}`, tasks: 20 }],
  ]);
  await expectToCatchUp(stage);
});

// Time passes for these as the callers' own timers run out.
test.for([
  ["a post", ({ id }) => `> Post:${id}\\.`],
  ["a subreddit's ranking", ({ subreddit }) => `> Ranking:${subreddit.toLowerCase()}\\.`],
  ["D1", () => "alarm > D1.insert into posts \\(id, subreddit\\)"],
])("while %s hangs, a vote elsewhere in the same outbox shows within five seconds", async ([, hopOf]) => {
  const { rig, site, model, members } = stage;
  const [stuck, healthy] = model.posts;
  await flip(members[1], stuck);
  await draft(site, model, members[1], stuck.subreddit)();
  await flip(members[1], healthy);
  await rig.inject([{ hop: hopOf(stuck), faults: ["hang"] }]);
  const start = await rig.advance(0);
  await rig.advance(300);
  // This one is cast after the relay that met the hang.
  await flip(members[1], healthy);
  await rig.inject([]);
  expect((await rig.advance(300)) - start).toBeLessThan(5 * SECOND);
  await rig.advance(SECOND);
  expect(await scoreInFeed(healthy)).toBe(tallyOf(healthy).net);
  await expectToCatchUp(stage);
});

test("a post that hangs refuses only its own votes in a batch", async () => {
  const { rig, site, model, members } = stage;
  await rig.inject([{ hop: `> Post:${model.posts[0].id}\\.`, faults: ["hang"] }]);
  const votes = model.posts.map(({ id }) => ({ item_id: id, item_type: "post", value: -1 }));
  const { results } = await site.ok("POST", "/votes", members[1], { votes });
  expect(results).toMatchObject([{ status: 503, retry_after: 2 }, { status: 202 }]);
});

test.for(["AccountShard", "Post", "Ranking"])(
  "an overloaded %s gives a 503 with Retry-After, and is asked once",
  async (kind) => {
    const { rig, site, model, members } = stage;
    const [post] = model.posts;
    await rig.inject([{ hop: `> ${kind}:`, faults: ["overload"] }]);
    await rig.trace();
    const reply = await (kind === "AccountShard"
      ? flip(members[1], post)
      : site.call("GET", kind === "Post" ? `/api/v1/posts/${post.id}/comments` : `/api/v1/r/${post.subreddit}`));
    expect([reply.status, reply.headers.get("retry-after"), reply.json.error.code]).toEqual([503, "2", "unavailable"]);
    expect(await rig.trace()).toHaveLength(1);
  },
);
