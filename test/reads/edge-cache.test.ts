import { afterEach, expect, test, vi } from "vitest";
import { MINUTE, SECOND } from "../../src/domain/time.ts";
import { connect } from "../support/api.ts";
import { createExecutionContext, env } from "../support/runtime.ts";
import { pass, settleFully, site, stopClock } from "../support/site.ts";

stopClock();
afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllGlobals();
});

/** Another copy of the Worker's modules, with caches of its own. */
async function isolate() {
  vi.resetModules();
  const [{ serve }, { usage }] = [
    await import("../../src/routes/serve.ts"),
    await import("../../src/platform/usage.ts"),
  ];
  const send = (path, init) => serve(new Request(`http://127.0.0.1${path}`, init), env, createExecutionContext());
  const api = connect(send, env.ADMIN_TOKEN);
  return async (path, who?) => {
    const before = usage.objectCalls;
    const body = await api.ok("GET", path, who);
    return { calls: usage.objectCalls - before, body };
  };
}

/** Stores go through the real Cache API. Lookups are answered from what it gave back, so a busy machine times none out. */
function watchCache() {
  const open = caches.open.bind(caches);
  const copies = new Map();
  const seen = {
    lookups: 0,
    stored: [],
    async until(isTrue) {
      while (!isTrue()) await scheduler.wait(1);
    },
    /** A page takes two stores: its claim and its copy. */
    holds: (pages) => seen.until(() => seen.stored.length >= 2 * pages),
  };
  vi.spyOn(caches, "open").mockImplementation(async (name) => ({
    async match(url) {
      seen.lookups++;
      return copies.has(url) ? new Response(...copies.get(url)) : undefined;
    },
    async put(url, reply) {
      const cache = await open(name);
      await cache.put(url, reply);
      const copy = await cache.match(url);
      const text = await copy.text();
      copies.set(url, [text, { headers: copy.headers }]);
      seen.stored.push(text);
    },
  }));
  return seen;
}

async function scene() {
  const { name } = await site.subreddit();
  const [author, voter] = await site.regulars(name, 2);
  const posts = [await site.post(author, name), await site.post(author, name)];
  const post = posts[1].post_id;
  await site.vote(voter, (await site.comment(author, post)).comment_id, -1);
  await site.vote(voter, post, 1);
  await settleFully();
  await pass(MINUTE - (Date.now() % MINUTE));
  return { name, author, voter, post, feed: `/r/${name}?sort=new`, thread: `/posts/${post}/comments` };
}

const [first, second] = [await isolate(), await isolate()];

test("a first page that one isolate has loaded costs another no call, until its second ends", async () => {
  const { feed, thread, voter } = await scene();
  const cache = watchCache();
  for (const [i, path] of [feed, thread].entries()) {
    const own = await first(path, voter);
    await cache.holds(i + 1);
    expect(own.calls).toBe(2);
    const shared = await second(path);
    expect([shared.calls, shared.body]).toEqual([0, (await first(path)).body]);
    expect(await second(path, voter)).toEqual({ calls: 1, body: own.body });
    expect(JSON.stringify(own.body)).toMatch(/"your_vote":-?1/);
  }
  expect(cache.stored.join()).not.toMatch(new RegExp(`"your_vote": ?-?1|${voter.username}`));
  await pass(SECOND - 1);
  expect((await (await isolate())(feed)).calls).toBe(0);
  await pass(1);
  expect([(await second(feed)).calls, (await second(thread)).calls]).toEqual([1, 1]);
});

test.for([
  ["succeeds", 0],
  ["fails", 1],
])("while one isolate's load is under way another waits, and if it %s makes %i calls", async ([outcome, calls]) => {
  const { feed } = await scene();
  const cache = watchCache();
  const gate = Promise.withResolvers();
  const getByName = env.RANKING.getByName.bind(env.RANKING);
  const delayed = (stub) =>
    new Proxy(
      {},
      {
        get:
          (_, method) =>
          (...args) =>
            gate.promise.then(() => stub[method](...args)),
      },
    );
  vi.spyOn(env.RANKING, "getByName").mockImplementationOnce((...args) => delayed(getByName(...args)));
  const leading = first(feed).catch(() => {});
  await cache.until(() => cache.stored.length === 1);
  const following = second(feed);
  await cache.until(() => cache.lookups >= 3);
  if (outcome === "succeeds") gate.resolve(null);
  else gate.reject(new Error("down"));
  expect(await following).toMatchObject({ calls, body: { posts: [{}, {}] } });
  await leading;
});

test("an author sees their write through an isolate that finds an older copy", async () => {
  const { name, feed, thread, author, post } = await scene();
  const cache = watchCache();
  await Promise.all([first(feed), first(thread)]);
  await cache.holds(2);
  await site.post(author, name);
  await site.comment(author, post);
  expect((await second(feed, author)).body.posts).toHaveLength(3);
  expect((await second(thread, author)).body.comments).toHaveLength(2);
});

test("later pages and pages of several subreddits are not shared", async () => {
  const { name, feed, voter } = await scene();
  await site.ok("POST", `/subreddits/${(await site.subreddit()).name}/subscribe`, voter);
  const { next_cursor } = (await first(`${feed}&limit=1`)).body;
  const cache = watchCache();
  await first(`/r/${name}?cursor=${next_cursor}`);
  await first("/front", voter);
  expect([cache.lookups, cache.stored]).toEqual([0, []]);
});

test.for([
  ["is missing", undefined],
  ["fails", { open: () => Promise.reject(new Error("down")) }],
  ["hangs", { open: async () => ({ match: () => new Promise(() => {}), put: async () => {} }) }],
])("pages load where the Cache API %s", async ([, stub]) => {
  const { feed } = await scene();
  vi.stubGlobal("caches", stub);
  expect(await first(feed)).toMatchObject({ calls: 1, body: { posts: [{}, {}] } });
});

test("many misses on other pages do not stop an isolate that has a hit each second", async () => {
  const { feed } = await scene();
  const cache = watchCache();
  const [leader, follower] = [await isolate(), second];
  for (let seconds = 0; seconds < 3; seconds++) {
    await leader(feed);
    for (let limit = 1; limit <= 5; limit++) await follower(`${feed}&limit=${limit}`);
    await cache.holds(6 * (seconds + 1));
    expect((await follower(feed)).calls).toBe(0);
    await pass(SECOND);
  }
  await follower(feed);
  await cache.holds(19);
});

test("an isolate that finds nothing stops asking, but for a few pages a minute", async () => {
  const { feed } = await scene();
  const cache = watchCache();
  for (let seconds = 0; seconds < 3; seconds++) await pass(SECOND).then(() => first(feed));
  cache.lookups = 0;
  for (let seconds = 0; seconds < 60; seconds++) await pass(SECOND).then(() => first(feed));
  expect(cache.lookups).toBe(1);
  await pass(MINUTE - (Date.now() % MINUTE));
  for (let limit = 1; limit <= 10; limit++) await first(`${feed}&limit=${limit}`);
  expect(cache.lookups).toBe(1 + 4);
});
