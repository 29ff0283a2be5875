import { expect, test } from "vitest";
import { replay } from "../../src/domain/integrity/replay.ts";
import { OPERATOR } from "../../src/domain/permissions.ts";
import { rulingsOf } from "../../src/durable-objects/post/cases/rulings.ts";
import { PostStore } from "../../src/durable-objects/post/store.ts";
import { usage } from "../../src/platform/usage.ts";
import { seeded } from "../support/api.ts";
import { abortAllDurableObjects, env, runInDurableObject } from "../support/runtime.ts";
import { stopClock } from "../support/site.ts";
import { plant, voteOf } from "../support/threads.ts";

stopClock();

const VOTES = 12_000;
const APPROVE = { action: "approve", by: OPERATOR };

/** Some accounts change their votes, and some changes arrive late. */
async function busyPost() {
  const [thread, random] = [await plant([]), seeded(3)];
  const vote = () => voteOf(random(3) - 1, 1 + random(VOTES), 1 + random(50), random(2) ? "visitor" : "regular");
  const cast = (length) => thread.vote(Array.from({ length }, () => [0, vote()]));
  await cast(VOTES);
  return { ...thread, cast };
}

/** Checks the stored tally against a replay in one step, and returns the rulings. */
const expectExact = (stub) =>
  runInDurableObject(stub, (_, { storage }) => {
    const store = new PostStore(storage);
    const votable = store.votable(0);
    const rulings = rulingsOf(store, votable);
    const rows = store.sql.all("SELECT * FROM votes WHERE item = 0 ORDER BY arrival");
    const log = rows.map((row) => ({ ...row, voided: row.voided === 1, voter: JSON.parse(row.voter) }));
    expect(votable.summary.tally).toEqual(replay(votable.baseline, rulings, log));
    return rulings;
  });

/** Repeats `meanwhile` until `call` ends, and returns the most rows that were read from one repeat to the next. */
async function longestWait(call, meanwhile) {
  const state = { isDone: false, longest: 0 };
  const ended = call.finally(() => (state.isDone = true));
  while (!state.isDone) {
    const before = usage.rowsRead;
    await meanwhile();
    // Calls within one process would otherwise keep timers from ever firing.
    await scheduler.wait(0);
    state.longest = Math.max(state.longest, usage.rowsRead - before);
  }
  await ended;
  return state.longest;
}

test("a recount and a case's history let other calls in, and count the votes that they bring", async () => {
  const { stub, cast } = await busyPost();
  const found = { kind: "lockstep", accounts: Array.from({ length: 30 }, (_, i) => i + 1), occasions: 4 };
  const orders = [APPROVE, { action: "packs", enforce: true, version: 1, found }];
  const reviews = Promise.all(orders.map((order) => stub.review(0, order)));
  // In one step, each of them reads over three rows for each vote.
  expect(await longestWait(reviews, () => cast(20))).toBeLessThan(2 * VOTES);
  expect(await expectExact(stub)).toMatchObject({ approved: true, cases: [{ finding: found }] });

  const { net } = await stub.tally(0);
  const history = Promise.resolve(stub.caseHistory(0, 1, 10));
  expect(await longestWait(history, () => stub.items([], false))).toBeLessThan(2 * VOTES);
  expect((await history).series.at(-1).recorded).toBe(net);
});

test("a crash in the middle of a recount leaves the old rulings with their own tally", async () => {
  const { post, stub, cast } = await busyPost();
  const review = stub.review(0, APPROVE).then(
    () => "finished",
    () => "failed",
  );
  await cast(20);
  await abortAllDurableObjects();
  expect(await review).toBe("failed");
  const again = env.POST.getByName(post);
  expect(await expectExact(again)).toMatchObject({ approved: false });
  await again.review(0, APPROVE);
  expect(await expectExact(again)).toMatchObject({ approved: true });
});

test("a vote that is rolled back during a recount is not counted", async () => {
  const { stub, vote, cast } = await busyPost();
  const review = Promise.resolve(stub.review(0, APPROVE));
  await cast(20);
  // The second vote names no comment, so the batch fails after the first was votable.
  const failed = await vote([
    [0, voteOf(1, VOTES + 1)],
    [5, voteOf(1)],
  ]).then(
    () => false,
    () => true,
  );
  await review;
  expect([failed, (await expectExact(stub)).approved]).toEqual([true, true]);
});
