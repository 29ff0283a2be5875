import { expect, test, vi } from "vitest";
import { crowdsOf } from "../support/crowds.ts";
import { env } from "../support/runtime.ts";
import { pass, runAlarms, runCron, settle, site, stopClock } from "../support/site.ts";
import { holdQueue } from "./queue.ts";

stopClock();
const { throwaways, voteAll, town, casesOn } = crowdsOf(site);
const { sent, deliver, relay, runChecks } = holdQueue();
const MINUTE = 60_000;

async function attacked() {
  const place = await town();
  await voteAll(await throwaways(25), place.post);
  await relay();
  return place;
}

test("checks on many items share a message", async () => {
  const { founder, post } = await town();
  const bots = await throwaways(22);
  for (let i = 0; i < 4; i++) await voteAll(bots, (await site.comment(founder, post)).comment_id);
  await relay();
  expect(sent.map(({ body }) => body.checks.map(({ kind }) => kind))).toEqual([
    Array(4).fill("burst"),
    Array(4).fill("lockstep"),
  ]);
});

test("messages that repeat or come in any order open one case, and never undo a verdict", async () => {
  const { founder, post } = await attacked();
  await deliver([...sent.toReversed(), ...sent]);
  const [found, ...others] = await casesOn(post);
  expect([found.case_id, found.votes, others]).toEqual([`${post}-1`, 25, []]);

  await site.ok("POST", `/cases/${found.case_id}/dismiss`, founder);
  await deliver(sent);
  expect(await casesOn(post)).toMatchObject([{ state: "dismissed" }]);
  expect(await site.tally(post)).toMatchObject({ net: 26, effective: 26 });
});

test("the sweep sends a lost check again, and it finds the burst however late", async () => {
  const { post } = await attacked();
  const lost = sent.splice(0);
  await runCron();
  expect(sent).toEqual([]);
  await pass(30 * MINUTE);
  await runCron();
  expect(sent.map(({ body }) => body)).toEqual(expect.arrayContaining(lost.map(({ body }) => body)));
  await deliver(sent.splice(0));
  expect(await casesOn(post)).toHaveLength(1);
  // The recount's karma.
  await runAlarms(env.POST);
  await deliver(sent.splice(0));
  await pass(30 * MINUTE);
  await runCron();
  expect(sent).toEqual([]);
});

test("a local server that starts sends the lost jobs at once", async () => {
  const { post } = await attacked();
  sent.length = 0;
  await pass(1);
  await runCron("@reboot");
  await deliver(sent.splice(0));
  expect(await casesOn(post)).toHaveLength(1);
});

test("a queue that refuses messages holds up no vote, and its checks run once it is back", async () => {
  vi.spyOn(env.CHECKS, "sendBatch").mockRejectedValueOnce(new Error("down")).mockRejectedValueOnce(new Error("down"));
  const { post } = await attacked();
  expect([(await site.tally(post)).net, sent]).toEqual([26, []]);
  await pass(5 * MINUTE);
  await runCron();
  await deliver(sent);
  expect(await casesOn(post)).toHaveLength(1);
});

test("a check that fails is retried, and a dead one waits for the operator", async () => {
  const { post } = await attacked();
  const [burst] = sent.splice(0);
  vi.spyOn(env.POST, "getByName").mockImplementationOnce(() => {
    throw new Error("down");
  });
  expect((await deliver([burst])).retryMessages).toHaveLength(1);

  await deliver([burst], "upwell-dead-letters");
  const list = async () => (await site.ok("GET", "/admin/dead-letters", site.admin)).dead_letters;
  expect(await list()).toMatchObject([{ dead_letter_id: burst.body.id, checks: [{ kind: "burst", item_id: post }] }]);
  await site.ok("POST", `/admin/dead-letters/${burst.body.id}/retry`, site.admin);
  await deliver(sent);
  expect([await list(), (await casesOn(post)).length]).toEqual([[], 1]);
  expect((await site.call("POST", `/api/v1/admin/dead-letters/${burst.body.id}/retry`, site.admin)).status).toBe(404);
});

test("a ring is named on its fourth post; enforcing packs recounts its first, and can be undone", async () => {
  const { name, founder, members } = await town();
  const [ring, posts] = [members.slice(0, 15), []];
  for (let i = 0; i < 4; i++) {
    for (const earlier of posts) expect(await casesOn(earlier)).toEqual([]);
    posts.push((await site.post(founder, name)).post_id);
    await voteAll([...ring, members[15 + i]], posts[i]);
    await runChecks();
  }
  const effective = async () => [(await site.tally(posts[0])).effective, (await site.tally(posts[3])).effective];
  for (const post of posts)
    expect(await casesOn(post)).toMatchObject([{ kind: "lockstep", votes: 15, discounts: false }]);
  expect(await effective()).toEqual([17, 17]);

  for (const [packs, expected] of [
    ["enforce", 3],
    ["report", 17],
  ]) {
    await site.ok("PATCH", `/subreddits/${name}`, founder, { packs });
    await runChecks();
    expect(await effective()).toEqual([expected, expected]);
    await deliver(sent.splice(0));
    expect((await site.ok("GET", "/me", founder)).karma).toBe(4 * (expected - 1));
  }
});

test("readers who vote on the same thread's comments are no pack", async () => {
  const { founder, members, post } = await town();
  const items = [];
  for (let i = 0; i < 5; i++) items.push((await site.comment(founder, post)).comment_id);
  for (const item of items) await voteAll(members.slice(0, 10), item);
  await runChecks();
  await settle();
  for (const item of items) expect(await casesOn(item)).toEqual([]);
});
