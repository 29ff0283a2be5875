import { expect, test } from "vitest";
import { MINUTE } from "../../src/domain/time.ts";
import { retryDeadLetters } from "./brigade.ts";
import { castVote } from "./community.ts";
import { recover } from "./schedule.ts";
import { useStage } from "./stage.ts";
import { expectOutageToShow, OUTAGES, statusOf } from "./status-cases.ts";

const stage = useStage();

const unwell = async () =>
  (await statusOf(stage.site)).parts.flatMap(({ kind, state }) => (state === "ok" ? [] : `${kind} ${state}`));

async function brigade() {
  for (const account of await stage.site.accounts(30)) await castVote(stage.site, account, stage.model.posts[0], 1);
}

test.for(OUTAGES)("when calls to $hop fail, the site is $state", (outage) => expectOutageToShow(stage, outage, "fail"));

test("what could not be learned is null, and not 0", async () => {
  await stage.rig.inject([{ hop: "> (D1|AccountShard)", faults: ["fail"] }]);
  const unknown = { outbox_depth: null, flush_lag_ms: null, copies_due: null, checks_due: null, dead_letters: null };
  expect(await statusOf(stage.site)).toMatchObject(unknown);
  expect(await unwell()).toContain("queue unknown");
});

test.for(["> Queue", "^Queue"])("a queue that fails at %s shows by the age of its work", async (hop) => {
  await stage.rig.inject([{ hop, faults: ["fail"] }]);
  await brigade();
  await stage.rig.advance(MINUTE);
  expect(await unwell()).toEqual(["queue behind"]);
  await recover(stage.rig);
  expect(await unwell()).toEqual([]);
});

test("a dead letter stays in the verdict until it is retried", async () => {
  await stage.rig.inject([{ hop: "> Post:\\d+\\.review", faults: ["fail"] }]);
  await brigade();
  await stage.rig.advance(2 * MINUTE);
  await recover(stage.rig);
  expect((await statusOf(stage.site)).verdict.problems).toMatchObject([{ action: expect.stringMatching(/retry/) }]);
  await retryDeadLetters(stage);
  expect(await unwell()).toEqual([]);
});

test("votes that cannot be delivered show, though every part answers", async () => {
  await stage.rig.inject([{ hop: "> Post:\\d+\\.receive", faults: ["fail"] }]);
  await castVote(stage.site, stage.members[1], stage.model.posts[0], 1);
  await stage.rig.advance(MINUTE);
  expect(await unwell()).toEqual(["shard behind"]);
});
