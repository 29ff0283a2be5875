import { expect, test } from "vitest";
import { shardOf } from "../../src/domain/ids.ts";
import { usage } from "../../src/platform/usage.ts";
import { runChecks } from "../../src/services/integrity/checks.ts";
import { crowdsOf } from "../support/crowds.ts";
import { settle, site, stopClock } from "../support/site.ts";
import { voteOf, plant } from "../support/threads.ts";
import { holdQueue } from "./queue.ts";

stopClock();
holdQueue();
const { voteAll, town } = crowdsOf(site);

test("lockstep checks share their calls to a shard, and do not count a crowd again that was too large to link", async () => {
  const { members } = await town();
  const checks = [];
  for (let i = 0; i < 4; i++) {
    const { post, vote } = await plant([]);
    await vote(Array.from({ length: 600 }, () => [0, voteOf(1)]));
    await voteAll(members.slice(0, 6), post);
  }
  for (let i = 0; i < 2; i++) {
    const { post } = await plant([]);
    await voteAll(members.slice(0, 6), post);
    checks.push({ kind: "lockstep", post: Number(post), item: 0, since: Date.now() });
  }
  await settle();
  await runChecks(checks);
  const before = usage.objectCalls;
  await runChecks(checks);
  const shards = new Set(members.slice(0, 6).map(({ account_id }) => shardOf(Number(account_id)))).size;
  // Each check samples its voters, and counts the other small post.
  expect(usage.objectCalls - before).toBe(4 + shards);
});
