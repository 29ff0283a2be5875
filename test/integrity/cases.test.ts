import { describe, expect, test } from "vitest";
import { crowdsOf } from "../support/crowds.ts";
import { expectSoon } from "../support/expect-soon.ts";
import { site } from "../support/site.ts";

const { throwaways, visitors, voteAll, town, casesOn } = crowdsOf(site);
const karmaOf = async (who) => (await site.ok("GET", "/me", who)).karma;

/** Five regulars and thirty throwaways upvote an item. */
async function brigade(kind = "post") {
  const place = await town();
  const item = kind === "post" ? place.post : (await site.comment(place.founder, place.post)).comment_id;
  const bots = await throwaways(30);
  await voteAll(place.members.slice(0, 5), item);
  await voteAll(bots, item);
  await expectSoon(async () => (await casesOn(item)).find(({ kind }) => kind === "burst")?.votes).toBe(30);
  const found = (await casesOn(item)).find(({ kind }) => kind === "burst");
  return { ...place, item, bots, found };
}

describe.each(["post", "comment"])("a brigade on a %s", (kind) => {
  test("counts as one vote, and each verdict moves the tally, score and karma once", async () => {
    const { founder, item, found } = await brigade(kind);
    const score = async () => (await site.ok("GET", `/${kind}s/${item}`, founder)).score;
    expect(found).toMatchObject({ item_id: item, state: "open", discounts: true });
    expect(await site.tally(item)).toEqual({ ups: 36, downs: 0, net: 36, effective: 7 });
    await expectSoon(() => karmaOf(founder)).toBe(6);

    const expected = {
      confirm: { net: 6, effective: 6, shown: 6, noise: 0, karma: 5 },
      // Five trusted votes let fifteen count.
      dismiss: { net: 36, effective: 36, shown: 36, noise: 0, karma: 15 },
      reopen: { net: 36, effective: 7, shown: 6, noise: 3, karma: 6 },
    };
    for (const [verdict, { net, effective, shown, noise, karma }] of Object.entries(expected)) {
      for (const _repeat of [1, 2]) {
        await site.ok("POST", `/cases/${found.case_id}/${verdict}`, founder);
        expect(await site.tally(item)).toMatchObject({ net, effective });
      }
      await expectSoon(() => karmaOf(founder)).toBe(karma);
      expect(Math.abs((await score()) - shown)).toBeLessThanOrEqual(noise);
    }
    const { decisions } = await site.ok("GET", `/cases/${found.case_id}`, founder);
    expect(decisions.map(({ action, by }) => [action, by])).toEqual(
      ["reopen", "dismiss", "confirm"].map((action) => [action, founder.username]),
    );
  });

  test("is lifted by approval, and a recount changes nothing", async () => {
    const { founder, item } = await brigade(kind);
    const recount = () => site.ok("POST", `/admin/items/${item}/recount`, site.admin);
    expect((await recount()).effective).toBe(7);
    await site.ok("POST", `/items/${item}/approve`, founder);
    expect((await recount()).effective).toBe(36);
    await site.ok("POST", `/items/${item}/unapprove`, founder);
    expect((await site.tally(item)).effective).toBe(7);
  });
});

test("the feed ranks by effective score, and follows a verdict", async () => {
  const { name, founder, members, item, found } = await brigade();
  const honest = (await site.post(founder, name)).post_id;
  await voteAll(members.slice(0, 12), honest);
  const top = async () => (await site.ok("GET", `/r/${name}?sort=top`, founder)).posts.map(({ post_id }) => post_id);
  await expectSoon(top).toEqual([honest, item]);
  await site.ok("POST", `/cases/${found.case_id}/dismiss`, founder);
  await expectSoon(top).toEqual([item, honest]);
});

test("later matching votes join a case, and a regular's or a visitor's does not", async () => {
  const { members, item, post, found } = await brigade();
  const [visitor] = await visitors(1);
  await site.vote(visitor, (await site.comment(members[0], post)).comment_id, 1);
  await site.ok("POST", `/admin/cases/${found.case_id}/confirm`, site.admin);
  await voteAll([...(await throwaways(4)), members[10], visitor], item);
  await expectSoon(() => site.tally(item)).toMatchObject({ net: 8, effective: 8 });
  await expectSoon(async () => (await casesOn(item))[0].votes).toBe(34);
});

test("a vote stays void while either its case or its account says so", async () => {
  const { members, item, bots, found } = await brigade();
  const admin = (path) => site.ok("POST", `/admin${path}`, site.admin);
  const net = async () => (await site.tally(item)).net;
  for (const who of [bots[0], members[0]]) await admin(`/accounts/${who.username}/void`);
  await expectSoon(net).toBe(34);
  await admin(`/cases/${found.case_id}/dismiss`);
  expect(await net()).toBe(34);
  await admin(`/cases/${found.case_id}/confirm`);
  for (const who of [bots[0], members[0]]) await admin(`/accounts/${who.username}/restore`);
  await expectSoon(net).toBe(6);
  await admin(`/cases/${found.case_id}/reopen`);
  expect(await site.tally(item)).toMatchObject({ net: 36, effective: 7 });
});

test("a case gives its reasons, and the recorded against the effective score", async () => {
  const { founder, found } = await brigade();
  const { reasons, series } = await site.ok("GET", `/cases/${found.case_id}`, founder);
  expect(reasons).toContain(
    "In its first five minutes, 100% of the votes were the first vote that the account ever cast; 0% is usual here.",
  );
  expect(series[0]).toMatchObject({ recorded: 0, effective: 0 });
  expect(series.slice(-2)).toMatchObject(Array(2).fill({ recorded: 36, effective: 7 }));
});

test("only the subreddit's moderators and the operator reach a case", async () => {
  const { name, members, item, found } = await brigade();
  const stranger = (await site.subreddit()).founder;
  const routes = [
    ["GET", `/subreddits/${name}/cases`],
    ["GET", `/cases/${found.case_id}`],
    ["POST", `/items/${item}/approve`],
    ["POST", `/items/${item}/unapprove`],
    ["GET", "/admin/cases"],
    ["GET", `/admin/cases/${found.case_id}`],
    ...["confirm", "reopen", "dismiss"].flatMap((verdict) => [
      ["POST", `/cases/${found.case_id}/${verdict}`],
      ["POST", `/admin/cases/${found.case_id}/${verdict}`],
    ]),
    ["POST", `/admin/items/${item}/recount`],
    ["GET", "/admin/dead-letters"],
  ];
  for (const [method, path] of routes) {
    const statuses = [];
    for (const who of [undefined, members[0], stranger])
      statuses.push((await site.call(method, `/api/v1${path}`, who)).status);
    expect(statuses, path).toEqual([401, 403, 403]);
  }
  const untouched = { state: "open", approved: false, decisions: [] };
  expect(await site.ok("GET", `/cases/${found.case_id}`, site.admin)).toMatchObject(untouched);
  for (const id of ["x", `${item}-9`, `${item}-0`, "1000000000000000-1"]) {
    expect((await site.call("POST", `/api/v1/admin/cases/${id}/confirm`, site.admin)).status, id).toBe(404);
  }
});

test("cases page newest first, and filter by state", async () => {
  const { name, founder, bots, found } = await brigade();
  const second = (await site.post(founder, name)).post_id;
  await voteAll(bots, second);
  await expectSoon(async () => (await casesOn(second)).length).toBe(1);
  await site.ok("POST", `/cases/${found.case_id}/confirm`, founder);
  const list = (query) => site.ok("GET", `/subreddits/${name}/cases?${query}`, founder);
  const first = await list("limit=1");
  expect(first.cases[0].item_id).toBe(second);
  expect(await list(`limit=1&cursor=${first.next_cursor}`)).toMatchObject({
    cases: [{ case_id: found.case_id, state: "confirmed" }],
    next_cursor: null,
  });
  expect((await list("state=open")).cases.map(({ item_id }) => item_id)).toEqual([second]);
});

test("an imported baseline counts in full, and survives a recount", async () => {
  const { name } = await town();
  const [{ post_id }] = await site.importThreads(name, [{ ups: 500, downs: 20 }]);
  await voteAll(await throwaways(2), post_id);
  await expectSoon(() => site.tally(post_id)).toMatchObject({ net: 482, effective: 481 });
  expect(await site.ok("POST", `/admin/items/${post_id}/recount`, site.admin)).toMatchObject({
    net: 482,
    effective: 481,
  });
});
