import { afterAll, beforeAll, expect, test } from "vitest";
import { clientOf } from "../support/api.ts";
import { address, crowdsOf } from "../support/crowds.ts";
import { expectSoon } from "../support/expect-soon.ts";
import { startServer } from "../support/server.ts";

let server, site, crowds;

beforeAll(async () => {
  server = await startServer();
  site = clientOf(server);
  crowds = crowdsOf(site, 32);
});

afterAll(() => server?.stop());

test.each([20, 5000])("5,000 throwaways on %i networks are worth one vote", async (networks) => {
  const { name, founder, members, post } = await crowds.town();
  const rival = (await site.post(founder, name)).post_id;
  await crowds.voteAll(members.slice(0, 10), post);
  await crowds.voteAll(members, rival);
  const bots = (await crowds.throwaways(5000)).map((bot, i) => ({
    ...bot,
    ip: address(40_000 + (i % networks), i + 1),
  }));

  let highest = 0;
  for (let sent = 0; sent < bots.length; sent += 250) {
    await crowds.voteAll(bots.slice(sent, sent + 250), post);
    highest = Math.max(highest, (await site.tally(post)).effective);
  }
  await expectSoon(() => site.tally(post)).toEqual({ ups: 5011, downs: 0, net: 5011, effective: 12 });
  expect(highest - 11).toBeLessThanOrEqual(8);
  expect(await crowds.casesOn(post)).toMatchObject([{ kind: "burst", state: "open", votes: 5000 }]);
  await expectSoon(async () => (await site.ok("GET", `/r/${name}`)).posts.map(({ post_id }) => post_id)).toEqual([
    rival,
    post,
  ]);
  await expectSoon(async () => (await site.ok("GET", "/me", founder)).karma).toBe(10 + 1 + 24);
});

test("400 regulars in a rush from behind one NAT all count", async () => {
  const { name, post } = await crowds.town();
  const regulars = (await crowds.regulars(400, name)).map((who) => ({ ...who, ip: "192.0.2.1" }));
  await crowds.voteAll(regulars, post);
  await expectSoon(() => site.tally(post)).toEqual({ ups: 401, downs: 0, net: 401, effective: 401 });
  await expectSoon(async () => (await site.ok("GET", `/r/${name}`)).posts[0].score).toBe(401);
  expect(await crowds.casesOn(post)).toEqual([]);
});
