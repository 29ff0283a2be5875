import { expect, test } from "vitest";
import { MINUTE } from "../../src/domain/time.ts";
import { unique } from "../support/api.ts";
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

test.for(["> AccountShard:1.enrol", "> D1.insert into shards"])(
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
