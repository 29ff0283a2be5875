import { expect, test } from "vitest";
import { DAY } from "../../src/domain/time.ts";
import { address, crowdsOf } from "../support/crowds.ts";
import { env } from "../support/runtime.ts";
import { pass, rowsIn, runAlarms, runCron, settleFully, site, stopClock } from "../support/site.ts";
import { holdQueue } from "./queue.ts";

stopClock();
const { visitors, voteAll, town, casesOn } = crowdsOf(site);
const { runChecks } = holdQueue();
const shard = () => env.ACCOUNT_SHARD.getByName("0");

async function networksOn(post) {
  const query =
    "SELECT voter ->> 'network' AS network FROM votes WHERE network IS NOT NULL ORDER BY item, account, seq";
  return (await rowsIn(env.POST.getByName(post), query)).map(({ network }) => network);
}

async function storedIn(post) {
  const tables = ["votes", "comments", "facts"];
  return JSON.stringify(
    await Promise.all(tables.map((name) => rowsIn(env.POST.getByName(post), `SELECT * FROM ${name}`))),
  );
}

async function finishWork() {
  await settleFully();
  for (let round = 0; round < 2; round++) await runAlarms(env.POST);
}

/** Accounts with histories and nothing else in common, so that only their network tells against them. */
async function oneNetwork(count) {
  const [crowd, { post }] = [await visitors(count), await town()];
  await voteAll(crowd, post);
  await pass(20 * DAY);
  return crowd.map((who, i) => ({ ...who, ip: address(0xffff, i + 1) }));
}

test("a shard keeps no network, and a changed vote still has the first one's", async () => {
  const [{ post }, [voter]] = [await town(), await visitors(1)];
  await site.vote(voter, post, 1);
  await site.vote({ ...voter, ip: address() }, post, -1);
  await finishWork();
  const [first, changed] = await networksOn(post);
  expect([first, changed]).toEqual([expect.stringMatching(/^[^#]+$/), first]);
  expect(await rowsIn(shard(), "SELECT 1 FROM votes WHERE voter LIKE '%network%'")).toEqual([]);
  expect(JSON.stringify(await rowsIn(shard(), "SELECT * FROM outbox"))).not.toContain(first);
});

test("deleting an account takes the hash off its vote, and leaves the score alone", async () => {
  const [{ post }, voters] = [await town(), await visitors(4)];
  await voteAll(voters, post);
  await finishWork();
  const [[hash, ...others], tally] = [await networksOn(post), await site.tally(post)];
  await site.ok("DELETE", "/me", voters[0]);
  await finishWork();
  expect(await storedIn(post)).not.toContain(hash);
  expect([await networksOn(post), await site.tally(post)]).toEqual([["#deleted", ...others], tally]);
});

test("deleting accounts frees no vote from a case about their network", async () => {
  const [bots, { post, founder }] = [await oneNetwork(24), await town()];
  await voteAll(bots, post);
  await runChecks();
  await site.ok("POST", `/cases/${post}-1/confirm`, founder);
  for (const bot of bots.slice(0, 10)) await site.ok("DELETE", "/me", bot);
  await finishWork();
  expect(await casesOn(post)).toMatchObject([
    { votes: 24, reasons: [expect.anything(), expect.stringContaining("one network")] },
  ]);
  expect(await site.tally(post)).toMatchObject({ net: 1, effective: 1 });
});

test("after 30 days a thread holds no hash, and its caps and cases mean what they did", async () => {
  const [bots, { post, founder }] = [await oneNetwork(24), await town()];
  const { comment_id: comment } = await site.comment(founder, post);
  await voteAll(bots, post);
  await voteAll(bots.slice(0, 8), comment);
  await runChecks();
  await finishWork();
  const state = async () => [await site.tally(post), await site.tally(comment), await casesOn(post)];
  const [[hash], before] = [await networksOn(post), await state()];
  expect(before).toMatchObject([{ effective: 2 }, { effective: expect.closeTo(4 + Math.log(6)) }, [{ votes: 24 }]]);

  const expire = async (days) => {
    await pass(days * DAY);
    await runCron();
    await runChecks();
    await finishWork();
  };
  await expire(29);
  expect(await storedIn(post)).toContain(hash);
  await expire(1.1);
  expect(await storedIn(post)).not.toContain(hash);
  expect(await storedIn(post)).not.toContain("salt");
  expect(await state()).toEqual(before);

  await site.vote(bots[20], comment, 1);
  await finishWork();
  expect(await storedIn(post)).not.toContain(hash);
});

test("a shard's purge takes networks off the votes that an upgrade marks", async () => {
  const [{ post }, voters] = [await town(), await visitors(2)];
  await voteAll(voters, post);
  await rowsIn(shard(), `UPDATE votes SET voter = json_set(voter, '$.network', 'hash')`);
  await rowsIn(shard(), `INSERT OR REPLACE INTO facts VALUES ('tidied', '{"networks":0}')`);
  await runCron();
  expect(await rowsIn(shard(), "SELECT 1 FROM votes WHERE voter LIKE '%network%'")).toEqual([]);
  expect(await rowsIn(shard(), "SELECT value FROM facts WHERE name = 'tidied'")).toEqual([{ value: "{}" }]);
});
