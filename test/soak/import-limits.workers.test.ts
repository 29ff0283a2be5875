import { expect, test } from "vitest";
import { usage } from "../../src/platform/usage.ts";
import { site, stopClock } from "../support/site.ts";

stopClock();

test("an import of 1,000 posts into 1,000 new subreddits stays within one invocation's limits", async () => {
  const threads = Array.from({ length: 1000 }, (_, i) => ({ subreddit_id: `topic${i}` }));
  const before = { ...usage };
  expect(await site.importThreads("unused", threads)).toHaveLength(1000);
  expect(usage.databaseQueries - before.databaseQueries).toBeLessThan(20);
  expect(usage.objectCalls - before.objectCalls).toBeLessThan(3100);
}, 600_000);
