import { expect, onTestFinished, test, vi } from "vitest";
import { GroupCommit } from "../../src/durable-objects/account-shard/writes/group-commit.ts";
import { sleep } from "../support/api.ts";
import { env } from "../support/runtime.ts";
import { rowsIn, settle, settleFully, site, stopClock } from "../support/site.ts";

stopClock();

/** Keeps a group open until this many calls have reached the shard, however slow the machine. */
function holdGroupFor(calls) {
  const arrived = vi.spyOn(GroupCommit.prototype, "write").mock.calls;
  vi.spyOn(scheduler, "wait").mockImplementation(async () => {
    while (arrived.length < calls) await sleep(5);
  });
  onTestFinished(() => void vi.restoreAllMocks());
}

test("concurrent calls of one vote share an outbox entry, and each has its own outcome and counts once", async () => {
  const { name, founder } = await site.subreddit();
  const voters = await site.regulars(name, 18);
  const [open, locked] = [(await site.post(founder, name)).post_id, (await site.post(founder, name)).post_id];
  await site.ok("POST", `/items/${locked}/lock`, founder);
  await settleFully();

  // Twelve upvotes, three of which are sent twice, three downvotes, and three votes that are refused.
  const calls = [...voters, ...voters.slice(0, 3)].map((who) => {
    const place = voters.indexOf(who) % 6;
    return { who, item_id: place === 4 ? locked : open, value: place === 5 ? -1 : 1 };
  });
  holdGroupFor(calls.length);
  const replies = await Promise.all(
    calls.map(({ who, ...vote }) => site.ok("POST", "/votes", who, { votes: [{ ...vote, item_type: "post" }] })),
  );
  expect(replies.map(({ results }) => results)).toMatchObject(
    calls.map(({ item_id, value }) => [
      item_id === open ? { item_id, status: 202, your_vote: value } : { item_id, error: { code: "locked" } },
    ]),
  );

  // The first call finds the shard idle and commits alone. All the others commit together.
  const entries = await rowsIn(env.ACCOUNT_SHARD.getByName("0"), `SELECT size FROM outbox WHERE tasks LIKE '%"vote"%'`);
  expect(entries.length).toBeLessThanOrEqual(2);
  expect(entries.reduce((sum, { size }) => sum + size, 0)).toBe(15);

  await settle();
  expect(await site.tally(open)).toMatchObject({ ups: 13, downs: 3 });
  expect(await site.tally(locked)).toMatchObject({ ups: 1, downs: 0 });
});
