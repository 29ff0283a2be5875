import { afterAll, beforeAll, expect, test } from "vitest";
import { DAY } from "../../src/domain/time.ts";
import { ago, clientOf, postIds } from "../support/api.ts";
import { address, crowdsOf } from "../support/crowds.ts";
import { expectSoon } from "../support/expect-soon.ts";
import { startServer } from "../support/server.ts";

let server, site, crowds;
beforeAll(async () => {
  server = await startServer();
  site = clientOf(server);
  crowds = crowdsOf(site, 16);
});
afterAll(() => server.stop());

const counted = (post, net) => expectSoon(() => site.tally(post)).toMatchObject({ net });

test("on a new site, an account dated 2015 does not make 30 new members strangers", async () => {
  await site.accounts(1, () => ({ created_at: "2015-01-01T00:00:00Z" }));
  const { name, founder } = await site.subreddit();
  const { post_id: post } = await site.post(founder, name);
  await crowds.voteAll(await crowds.throwaways(30), post);
  await counted(post, 31);
  expect([(await site.tally(post)).effective, await crowds.casesOn(post)]).toEqual([31, []]);
  await expectSoon(() => site.ok("GET", "/me", founder)).toMatchObject({ karma: 30 });
});

test("500 aged accounts that join a subreddit of 8 regulars gain little, and their case states its size", async () => {
  const { name } = await site.subreddit();
  const [author, ...regulars] = await crowds.regulars(8, name);
  const { post_id: post } = await site.post(author, name);
  await crowds.voteAll(regulars, post);
  const aged = await site.accounts(500, (i) => ({ created_at: ago((400 + i) * DAY), karma: 25 }));
  const joiners = aged.map((account) => ({ ...account, ip: address() }));
  for (const who of joiners) await site.ok("POST", `/subreddits/${name}/subscribe`, who);
  await crowds.voteAll(joiners, post);
  await counted(post, 508);
  expect((await site.tally(post)).effective - 8).toBeLessThanOrEqual(15);
  await expectSoon(() => crowds.casesOn(post)).toMatchObject([{ kind: "burst", discounts: true, votes: 500 }]);
  expect((await crowds.casesOn(post))[0].reasons[0]).toMatch(/^500 accounts/);
  expect((await site.tally(post)).effective).toBe(9);
});

test("a founder who approves 1,000 throwaways' votes wins their own subreddit, but neither r/all nor karma", async () => {
  const { name: honestName } = await site.subreddit();
  const [author, ...readers] = await crowds.regulars(20, honestName);
  const { post_id: honest } = await site.post(author, honestName);
  await crowds.voteAll(readers, honest);

  const { name, founder } = await site.subreddit();
  const { post_id: farmed } = await site.post(founder, name);
  await site.ok("POST", `/items/${farmed}/approve`, founder);
  await crowds.voteAll(await crowds.throwaways(1000), farmed);
  await counted(farmed, 1001);
  expect((await site.tally(farmed)).effective).toBe(1001);
  for (const sort of ["hot", "top"]) {
    const order = async () => {
      const { posts } = await site.ok("GET", `/r/all?sort=${sort}`);
      const both = posts.filter(({ post_id }) => [honest, farmed].includes(post_id));
      return [postIds(both), both.map(({ score }) => score)];
    };
    await expectSoon(order).toEqual([
      [honest, farmed],
      [20, 1001],
    ]);
  }
  await expectSoon(() => site.ok("GET", "/me", author)).toMatchObject({ post_karma: 19 });
  expect((await site.ok("GET", "/me", founder)).karma).toBe(0);
});
