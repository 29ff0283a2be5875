import { expect, test } from "vitest";
import { MINUTE } from "../../src/domain/time.ts";
import { unique } from "../support/api.ts";
import { castVote } from "./community.ts";
import { useStage } from "./stage.ts";

const stage = useStage();

const SHARDS = ["AccountShard:0", "AccountShard:1", "AccountShard:2"];

/** The subreddit's subscribers, the accounts that the shards store, and the names in D1. */
async function counts() {
  const { rig, site, model } = stage;
  await rig.advance(MINUTE);
  const stored = await Promise.all(SHARDS.map((shard) => rig.sql(shard, "SELECT id FROM accounts")));
  const { subscribers } = await site.ok("GET", `/subreddits/${model.subreddits[0].name}`);
  return { subscribers, stored: stored.flat().length, named: (await rig.sql("D1", "SELECT 1 FROM usernames")).length };
}

/** Gives every shard an account, and returns a request that will reach them all. */
async function provisioning() {
  await stage.rig.seed(1);
  await stage.site.accounts(30);
  const subscriptions = [{ subreddit_id: stage.model.subreddits[0].name }];
  const accounts = Array.from({ length: 30 }, () => ({ username: unique("member"), subscriptions }));
  return () => stage.site.attempt("POST", "/admin/accounts", stage.site.admin, { accounts });
}

test.for(["> AccountShard:1.createAccounts", "> D1.insert into shards"])(
  "provisioning that fails at %s leaves nothing, and can be sent again",
  async (hop) => {
    const send = await provisioning();
    const before = await counts();
    await stage.rig.inject([{ hop, faults: ["fail"] }]);
    expect(await send()).toBe("503 unavailable");
    await stage.rig.inject([]);
    expect(await counts()).toEqual(before);
    expect(await send()).toBe("201");
    expect((await counts()).subscribers).toBe(before.subscribers + 30);
  },
);

async function sweep() {
  await stage.rig.advance(5.2 * MINUTE);
}

test.for([
  ["> AccountShard:1.createAccounts", "lose-reply"],
  ["> AccountShard:1.createAccounts", "crash-after"],
  ["> D1.insert into usernames", "fail"],
  ["> D1.insert into usernames", "crash-before"],
])("the shards withdraw what is left by a fault at %s (%s)", async ([hop, fault]) => {
  const { rig, site } = stage;
  const send = await provisioning();
  const before = await counts();
  await rig.inject([{ hop, faults: [fault] }]);
  expect(await send()).toBe("503 unavailable");
  await rig.inject([{ hop: hop.replace(":1", ":\\d"), faults: [fault] }]);
  const applicant = { username: unique("late"), password: "a long password" };
  expect(await site.attempt("POST", "/accounts", undefined, applicant)).toBe("503 unavailable");
  // Too soon: a claim could still be on its way.
  await rig.inject([]);
  await rig.advance(MINUTE);
  expect((await counts()).stored).toBeGreaterThan(before.stored);
  // Without D1 nothing is decided, and nothing is skipped.
  await rig.inject([{ hop: "alarm > D1.select", faults: ["fail"] }]);
  await sweep();
  await rig.inject([]);
  await sweep();
  expect(await counts()).toEqual(before);
});

test("accounts whose names were claimed just before a crash all stay", async () => {
  const send = await provisioning();
  const { subscribers, stored, named } = await counts();
  await stage.rig.inject([{ hop: "> D1.insert into usernames", faults: ["crash-after"] }]);
  await send();
  await stage.rig.inject([]);
  await sweep();
  expect(await counts()).toEqual({ subscribers: subscribers + 30, stored: stored + 30, named: named + 30 });
});

test("an account that has voted stays, though D1 has lost its name", async () => {
  const [voter] = await stage.enrol(1);
  await castVote(stage.site, voter, stage.model.posts[0], 1);
  await stage.rig.sql("D1", "DELETE FROM usernames WHERE account_id = ?", Number(voter.account_id));
  await sweep();
  expect(await stage.site.attempt("GET", "/me", voter)).toBe("200");
});
