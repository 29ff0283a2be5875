import { expect, test } from "vitest";
import { usage } from "../../src/platform/usage.ts";
import { env, evictDurableObject } from "../support/runtime.ts";
import { pass, rowsIn, settle, settleFully, site, stopClock } from "../support/site.ts";

stopClock();

const shard = () => env.ACCOUNT_SHARD.getByName("0");
const depth = async () => (await site.ok("GET", "/admin/status", site.admin)).outbox_depth;
const voteRows = async () => (await rowsIn(shard(), `SELECT 1 FROM outbox WHERE tasks LIKE '[{"kind":"vote"%'`)).length;

/** Far enough apart that each vote is a row of its own. */
async function voteInTurn(voters, post, value) {
  for (const voter of voters) await site.vote(voter, post, value).then(() => pass(50));
}

test("new votes overwrite the rows of delivered ones, which a restart does not deliver again", async () => {
  const { name, founder } = await site.subreddit();
  const [voters, { post_id }] = [await site.regulars(name, 20), await site.post(founder, name)];
  await voteInTurn(voters, post_id, 1);
  await settleFully();
  const spare = await voteRows();
  expect([spare > 15, await depth()]).toEqual([true, 0]);

  await evictDurableObject(shard());
  const calls = usage.objectCalls;
  await settle();
  expect(usage.objectCalls).toBe(calls);

  await voteInTurn(voters.slice(0, 10), post_id, -1);
  await evictDurableObject(shard());
  expect([await voteRows(), await depth()]).toEqual([spare, 10]);
  await settleFully();
  expect([await site.tally(post_id), await depth()]).toMatchObject([{ ups: 11, downs: 10 }, 0]);
});
