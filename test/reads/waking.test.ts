import { expect, test } from "vitest";
import { SECOND } from "../../src/domain/time.ts";
import { usage } from "../../src/platform/usage.ts";
import { env, evictDurableObject } from "../support/runtime.ts";
import { pass, settle, site, stopClock } from "../support/site.ts";

stopClock();

const restartShard = () => evictDurableObject(env.ACCOUNT_SHARD.getByName("0"));

test("a shard that wakes from sleep lets its readers use the cache, and one that restarts after an edit does not", async () => {
  const { name, founder } = await site.subreddit();
  const { post_id } = await site.post(founder, name, { body: "First" });
  await settle();
  await pass(10 * SECOND);
  const read = async () => {
    const before = usage.objectCalls;
    const { posts } = await site.ok("GET", `/r/${name}`, founder);
    return [posts[0].body, usage.objectCalls - before];
  };
  await restartShard();
  expect(await read()).toEqual(["First", 2]);
  expect(await read()).toEqual(["First", 1]);

  await site.ok("PATCH", `/posts/${post_id}`, founder, { body: "Edited" });
  await restartShard();
  expect(await read()).toEqual(["Edited", 2]);
});
