import { describe, expect, onTestFinished, test, vi } from "vitest";
import { MINUTE, SECOND } from "../../src/domain/time.ts";
import { usage } from "../../src/platform/usage.ts";
import { crowdsOf } from "../support/crowds.ts";
import { childrenOf, get } from "../support/reddit.ts";
import { env } from "../support/runtime.ts";
import { pass, send, settle, settleFully, site, stopClock } from "../support/site.ts";

stopClock();

/** A post and a comment, each at score 1, with a neighbour on each page that nobody votes on. */
async function scene() {
  const { name } = await site.subreddit();
  const [author, voter, other] = await site.regulars(name, 3);
  const { post_id: post } = await site.post(author, name, { body: 'It says "score":7' });
  const { comment_id: comment } = await site.comment(author, post, null, 'It says "score":7');
  await site.post(author, name, { title: "Ünrelated" });
  await site.comment(author, post, null, "Ünrelated");
  await settleFully();
  return { name, author, voter, other, post, comment };
}

/** The item's score on every route and page that shows it. */
async function scoresOf(id, { name, author, post }, who) {
  const api = (path) => site.ok("GET", path, who);
  const short = async (path) => (await site.call("GET", path, who)).json;
  const among = (items) => items.find((item) => (item.comment_id ?? item.id ?? item.post_id) === id).score;
  const dialect = async (path, query?) => among(childrenOf((await get(path, who, query)).json));
  const thread = async (part) => among(childrenOf((await get(`/comments/${post}`, who)).json[part]));
  const web = async (path) => {
    const html = await (await send(path, { headers: who ? { cookie: `upwell=${who.token}` } : {} })).text();
    return Number(new RegExp(`class="votes" data-id="${id}".*?class="score">(-?\\d+)`).exec(html)[1]);
  };
  const user = author.username;
  if (id === post) {
    return {
      item: (await api(`/posts/${id}`)).score,
      feed: among((await api(`/r/${name}`)).posts),
      front: among((await api("/front?sort=new")).posts),
      history: among((await api(`/users/${user}/posts`)).posts),
      listing: await dialect(`/r/${name}/hot`),
      rising: await dialect(`/r/${name}/rising`),
      info: await dialect("/api/info", { id: `t3_${id}` }),
      submitted: await dialect(`/user/${user}/submitted`, { sort: "top" }),
      thread: await thread(0),
      webFeed: await web(`/r/${name}`),
      webThread: await web(`/r/${name}/comments/${post}`),
      webProfile: await web(`/u/${user}`),
    };
  }
  return {
    item: (await api(`/comments/${id}`)).score,
    tree: among((await api(`/posts/${post}/comments`)).comments),
    flat: among((await short(`/posts/${post}/comments`)).comments),
    history: among((await api(`/users/${user}/comments`)).comments),
    stream: await dialect(`/r/${name}/comments`),
    info: await dialect("/api/info", { id: `t1_${id}` }),
    overview: await dialect(`/user/${user}/overview`),
    thread: await thread(1),
    webThread: await web(`/r/${name}/comments/${post}`),
    webFocus: await web(`/r/${name}/comments/${post}/_/${id}`),
    webProfile: await web(`/u/${user}?show=comments`),
    arrivals: await web(`/app/arrivals/${post}?id=${id}`),
  };
}

async function expectEverywhere(score, id, place, who?) {
  const scores = await scoresOf(id, place, who);
  expect(scores).toEqual(Object.fromEntries(Object.keys(scores).map((route) => [route, score])));
}

/** Delivers votes without letting any cache expire. */
async function relayOnly() {
  const now = Date.now();
  await settle();
  vi.setSystemTime(now);
}

describe.each(["post", "comment"])("a voter's score for a %s", (kind) => {
  test("holds their vote once, before and after the relay, as it is changed and cleared", async () => {
    const place = await scene();
    const [id, { voter, other }] = [place[kind], place];
    await site.vote(voter, id, 1);
    await expectEverywhere(2, id, place, voter);
    await expectEverywhere(1, id, place, other);
    await relayOnly();
    await expectEverywhere(2, id, place, voter);
    await site.vote(voter, id, -1);
    await pass(1100);
    await expectEverywhere(0, id, place, voter);
    await settle();
    await expectEverywhere(0, id, place, voter);
    await site.vote(voter, id, 0);
    await expectEverywhere(1, id, place, voter);
  });

  test("holds their vote while the relay is stuck, and as it recovers", async () => {
    const place = await scene();
    await site.vote(place.voter, place[kind], -1);
    await pass(10 * MINUTE);
    await expectEverywhere(0, place[kind], place, place.voter);
    await relayOnly();
    await expectEverywhere(0, place[kind], place, place.voter);
    const again = await site.call("POST", `/${kind}s/${place[kind]}/vote`, place.voter, { direction: "up" });
    await pass(10 * MINUTE);
    const stuck = await site.call("POST", `/${kind}s/${place[kind]}/vote`, place.voter, { direction: "up" });
    expect([again.json, stuck.json]).toEqual([{ new_score: 2 }, { new_score: 2 }]);
  });
});

test("a feed holds a changed vote while its post is down", async () => {
  const { name, voter, post } = await scene();
  await site.vote(voter, post, 1);
  await settleFully();
  await site.vote(voter, post, 0);
  await site.vote(voter, post, -1);
  const down = vi.spyOn(env.POST, "getByName").mockImplementation(() => {
    throw new Error("down");
  });
  onTestFinished(() => down.mockRestore());
  const { posts } = await site.ok("GET", `/r/${name}?sort=new`, voter);
  expect(posts.map(({ score }) => score)).toEqual([1, 0]);
});

test("an author who takes back the vote that came with their post sees that at once", async () => {
  const { name, author } = await scene();
  const { post_id } = await site.post(author, name);
  await site.vote(author, post_id, 0);
  expect((await site.ok("GET", `/posts/${post_id}`, author)).score).toBe(0);
});

test("a voided voter is shown the same as a counted one, before and after the relay", async () => {
  const { name, voter, post } = await scene();
  const [voided] = await crowdsOf(site).throwaways(1);
  await site.ok("POST", `/admin/accounts/${voided.username}/void`, site.admin);
  await settleFully();
  const seen = async (who) => [await site.ok("GET", `/posts/${post}`, who), await site.ok("GET", `/r/${name}`, who)];
  for (const who of [voter, voided]) await site.vote(who, post, 1);
  for (const step of [async () => {}, relayOnly, settle, settleFully]) {
    await step();
    expect(await seen(voided)).toEqual(await seen(voter));
  }
});

test("only an unsettled vote on the page costs a call", async () => {
  const { name, author, voter, other, post, comment } = await scene();
  const calls = async (who, path) => {
    await site.ok("GET", path);
    const before = usage.objectCalls;
    await site.ok("GET", path, who);
    return usage.objectCalls - before;
  };
  await site.vote(voter, post, 1);
  await site.vote(other, comment, 1);
  expect([await calls(voter, `/r/${name}`), await calls(voter, `/r/${name}`)]).toEqual([2, 1]);
  expect([await calls(other, `/r/${name}`), await calls(voter, `/posts/${post}/comments`)]).toEqual([1, 1]);
  await site.comment(author, post);
  // The viewer and the fresh page, and nothing for the vote that came with the comment.
  expect(await calls(author, `/posts/${post}/comments`)).toBe(2);
  await settle();
  await pass(6 * SECOND);
  await settle();
  expect(await calls(voter, `/r/${name}`)).toBe(1);
});
