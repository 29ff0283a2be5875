import { expect, test } from "vitest";
import { usage } from "../../src/platform/usage.ts";
import { unique } from "../support/api.ts";
import { settle, site, stopClock } from "../support/site.ts";

stopClock();

async function queriesFor(threads) {
  const before = usage.databaseQueries;
  await site.importThreads("unused", threads);
  return usage.databaseQueries - before;
}

const inNewSubreddits = (length) =>
  Array.from({ length }, () => ({ source_id: unique("source"), subreddit_id: unique("Topic") }));

test("an import asks no more of D1 for twenty new subreddits than for one", async () => {
  await site.account();
  const [one, twenty] = [await queriesFor(inNewSubreddits(1)), inNewSubreddits(20)];
  expect(await queriesFor(twenty)).toBe(one);
  expect(await queriesFor(twenty)).toBeLessThan(one);
  await settle();
  const { subreddit_id } = twenty.at(-1);
  expect((await site.ok("GET", `/r/${subreddit_id}`)).posts).toMatchObject([{ subreddit_id }]);
});

test("an import into a subreddit that exists leaves its settings and moderators alone", async () => {
  const { name } = await site.subreddit();
  const before = await site.ok("GET", `/subreddits/${name}`);
  await site.importThreads(name.toUpperCase(), [{}]);
  await settle();
  expect(await site.ok("GET", `/subreddits/${name}`)).toEqual(before);
});
