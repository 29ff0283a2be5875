import { expect, test } from "vitest";
import { HOUR, SECOND } from "../../src/domain/time.ts";
import { rankingObject } from "../../src/durable-objects/ranking/client.ts";
import { pass, settle, site, stopClock } from "../support/site.ts";
import { cardPost, send } from "./cards.ts";

stopClock();

test("a removal bites though a thousand later changes crowd it out of the subreddit's list", async () => {
  const { name } = await site.subreddit();
  const [{ post_id }] = await site.importThreads(name, [{}]);
  const [voter] = await site.regulars(name, 1);
  await site.vote(voter, post_id, 1);
  await settle();
  await site.ok("POST", `/items/${post_id}/remove`, site.admin);
  const crowd = Array.from({ length: 1000 }, (_, i) => cardPost(name, HOUR + i, 1));
  await send(crowd, () => ({ live: false }));
  await pass(4 * SECOND);

  const { moderationVersions } = await rankingObject(name).community();
  expect([Object.keys(moderationVersions).length, moderationVersions[post_id]]).toEqual([100, undefined]);
  const reply = await site.attempt("POST", "/vote", voter, { item_id: post_id, item_type: "post", value: -1 });
  expect(reply).toMatch(/^40[34] /);
});
