import { expect, test } from "vitest";
import { settle, site, stopClock } from "../support/site.ts";

stopClock();

test("a vote moves a post up its feed, and shows as the voter's own at once", async () => {
  const { name, founder } = await site.subreddit();
  const older = await site.post(founder, name);
  const newer = await site.post(founder, name);
  const voter = await site.account();
  const feed = async () =>
    (await site.ok("GET", `/r/${name}`, voter)).posts.map((p) => [p.post_id, p.score, p.your_vote]);

  await site.vote(voter, older.post_id, 1);
  expect((await feed()).find(([id]) => id === older.post_id)[2]).toBe(1);

  await settle();
  expect(await feed()).toEqual([
    [older.post_id, 2, 1],
    [newer.post_id, 1, 0],
  ]);
});
