import { expect, onTestFinished, test } from "vitest";
import { shardOf } from "../../src/domain/ids.ts";
import { clientOf, postIds } from "../support/api.ts";
import { crowdsOf } from "../support/crowds.ts";
import { expectSoon } from "../support/expect-soon.ts";
import { newLink, planFlood } from "../support/links.ts";
import { startServer } from "../support/server.ts";

test.each([
  ["a new site with default settings", {}, 1],
  ["an old site with four shards", { ACCOUNT_SHARDS: "4" }, 4],
])("on %s, 3 of 100 posts of one link are listed, though all are sent twice at once", async (_, vars, shards) => {
  const server = await startServer({ vars });
  onTestFinished(() => server.stop());
  const api = clientOf(server);
  if (shards > 1) await crowdsOf(api).visitors(1);
  const spammers = await crowdsOf(api).throwaways(20);
  expect(new Set(spammers.map(({ account_id }) => shardOf(Number(account_id)))).size > 1).toBe(shards > 1);
  const { names, posts } = await planFlood(api, spammers, newLink());

  const send = ({ author, body }) => api.call("POST", "/api/v1/posts", author, body, { "idempotency-key": body.title });
  const raced = await Promise.all([...posts, ...posts].map(send));
  // A repeat that overtakes its post's delivery is told to try again.
  expect(raced.filter(({ status }) => status !== 201 && status !== 503)).toEqual([]);
  const made = [];
  for (const post of posts) made.push((await send(post)).json);
  const { held, live } = Object.groupBy(made, (post) => (post.held ? "held" : post.state));
  expect([live.length, held.length]).toEqual([3, 97]);

  const listedIn = async (feeds) => {
    const lists = await Promise.all(feeds.map((name) => api.walk(`/r/${name}?sort=new`)));
    return postIds(lists.flat()).sort();
  };
  const queued = async () => {
    const pages = await Promise.all(
      names.map((name, i) => api.pages(`/subreddits/${name}/queue?show=held`, spammers[i])),
    );
    return pages.flat().flatMap(({ items }) => items.map(({ item_id }) => item_id));
  };
  await expectSoon(async () => new Set(await queued())).toEqual(new Set(postIds(held)));
  for (const feeds of [names, ["all"]]) await expectSoon(() => listedIn(feeds)).toEqual(postIds(live).sort());

  const releases = await Promise.all(
    held.map((post) =>
      api.attempt("POST", `/items/${post.post_id}/restore`, spammers[names.indexOf(post.subreddit_id)]),
    ),
  );
  expect(releases.sort()).toEqual([...Array(3).fill("204"), ...Array(94).fill("403 forbidden")]);
  await expectSoon(() => listedIn(["all"])).toHaveLength(6);
});
