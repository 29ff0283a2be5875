import { expect, test } from "vitest";
import { usage } from "../../src/platform/usage.ts";
import { runChecks } from "../../src/services/integrity/checks.ts";
import { crowdsOf } from "../support/crowds.ts";
import { settle, site, stopClock } from "../support/site.ts";
import { holdQueue } from "./queue.ts";

stopClock();
holdQueue();
const { voteAll, town } = crowdsOf(site);

test("lockstep checks share their call for voters' histories, and an author's first posts need none", async () => {
  const { name, members } = await town();
  const checks = [];
  for (let i = 0; i < 6; i++) {
    const { post_id } = await site.post(members[23], name);
    await voteAll(members.slice(i * 3, i * 3 + 6), post_id);
    checks.push({ kind: "lockstep", post: Number(post_id), item: 0, since: Date.now() });
  }
  await settle();
  const callsFor = async (some) => {
    const before = usage.objectCalls;
    await runChecks(some);
    return usage.objectCalls - before;
  };
  // Each check asks for its voters and for its author's items.
  expect([await callsFor(checks.slice(0, 3)), await callsFor(checks.slice(3))]).toEqual([6, 7]);
});
