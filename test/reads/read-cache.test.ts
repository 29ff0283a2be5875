import { afterEach, expect, test, vi } from "vitest";
import { MINUTE, SECOND } from "../../src/domain/time.ts";
import type { OwnVote } from "../../src/durable-objects/account-shard/messages.ts";
import { peekCached, putCached } from "../../src/platform/cache.ts";
import { usage } from "../../src/platform/usage.ts";
import { readCached } from "../../src/services/read-cache.ts";
import { SharedPage } from "../../src/services/shared-page.ts";
import { env } from "../support/runtime.ts";
import { pass, send, settleFully, site, stopClock } from "../support/site.ts";

stopClock();
afterEach(() => vi.restoreAllMocks());

/** Counts a request's object calls, and the most of them that ran one after another. */
async function costOf(request) {
  let [finished, trips] = [0, 0];
  for (const namespace of [env.ACCOUNT_SHARD, env.POST, env.RANKING]) {
    const real = namespace.getByName.bind(namespace);
    const timed =
      (stub, method) =>
      async (...args) => {
        const depth = finished + 1;
        trips = Math.max(trips, depth);
        const reply = await stub[method](...args);
        finished = Math.max(finished, depth);
        return reply;
      };
    vi.spyOn(namespace, "getByName").mockImplementation(
      (...args) => new Proxy({}, { get: (_, method) => timed(real(...args), method) }),
    );
  }
  const before = usage.objectCalls;
  const reply = await request();
  vi.restoreAllMocks();
  return { trips, calls: usage.objectCalls - before, reply };
}

async function scene() {
  const { name } = await site.subreddit();
  const [author, reader] = await site.regulars(name, 2);
  const { post_id: post } = await site.post(author, name);
  const { comment_id: comment } = await site.comment(author, post);
  await site.vote(reader, post, 1);
  await site.vote(reader, comment, -1);
  await settleFully();
  return { name, author, reader, post };
}

test("a cold signed-in read asks for the viewer and the page at once", async () => {
  const { name, reader, post } = await scene();
  const cold = async (request) => {
    await pass(MINUTE);
    return costOf(request);
  };
  const api = (path) => cold(() => site.ok("GET", path, reader));
  expect(await api(`/r/${name}`)).toMatchObject({ trips: 1, calls: 2, reply: { posts: [{ your_vote: 1 }] } });
  expect(await api(`/posts/${post}/comments`)).toMatchObject({
    trips: 1,
    calls: 2,
    reply: { comments: [{ your_vote: -1 }] },
  });
  expect(await api(`/posts/${post}`)).toMatchObject({ trips: 1, calls: 2, reply: { your_vote: 1 } });
  expect(await api("/front")).toMatchObject({ trips: 2, calls: 2, reply: { posts: [{ your_vote: 1 }] } });
  expect(await cold(() => site.call("GET", `/comments/${post}`, reader))).toMatchObject({ trips: 1, calls: 3 });
  const web = await cold(() => send(`/r/${name}/comments/${post}`, { headers: { cookie: `upwell=${reader.token}` } }));
  expect(web).toMatchObject({ trips: 1, calls: 4 });
  expect((await web.reply.text()).match(/aria-pressed="true"/g)).toHaveLength(2);
});

test("an author's cold thread is loaded once, and a warm one is loaded again", async () => {
  const { author, post } = await scene();
  const read = () => costOf(() => site.ok("GET", `/posts/${post}/comments`, author));
  await site.comment(author, post);
  expect(await read()).toMatchObject({ trips: 1, calls: 2, reply: { comments: [{}, {}] } });
  await site.comment(author, post);
  expect(await read()).toMatchObject({ calls: 2, reply: { comments: [{}, {}, {}] } });
});

test("votes that are older than a reader's latest 300 are still shown", async () => {
  const { name, reader, post } = await scene();
  const row = { author: null, body: "Text", created_at: new Date().toISOString(), ups: 1, downs: 0 };
  const comments = Array.from({ length: 301 }, (_, i) => ({ ...row, source_id: `c${i}` }));
  const [{ post_id: newer }] = await site.importThreads(name, [{ comments }]);
  const ids = (await site.walkThread(`/posts/${newer}/comments?limit=500`)).map(({ comment_id }) => comment_id);
  for (let from = 0; from < ids.length; from += 100) {
    const votes = ids.slice(from, from + 100).map((item_id) => ({ item_id, item_type: "comment", value: 1 }));
    await site.ok("POST", "/votes", reader, { votes });
    await settleFully();
  }
  const { posts } = await site.ok("GET", `/r/${name}?sort=new`, reader);
  expect(posts.map(({ post_id, your_vote }) => [post_id, your_vote])).toEqual([
    [newer, 0],
    [post, 1],
  ]);
  const thread = await site.walkThread(`/posts/${newer}/comments?limit=500`, reader);
  expect(thread.map(({ your_vote }) => your_vote)).toEqual(Array(301).fill(1));
});

test("every kind of entry expires on the second, and shares one budget", async () => {
  await pass(SECOND - (Date.now() % SECOND) + 900);
  let loads = 0;
  const read = () => readCached({ key: "count", load: async () => ++loads });
  expect([await read(), await read()]).toEqual([1, 1]);
  await pass(100);
  expect(await read()).toBe(2);
  const text = "x".repeat(1_000_000);
  for (let i = 0; i < 17; i++) putCached(`text ${i}`, { parts: [text] });
  expect([peekCached("count"), peekCached("text 0"), peekCached("text 16")]).toEqual([
    undefined,
    undefined,
    { parts: [text] },
  ]);
});

test("a page takes new scores of any length, and keeps its votes and its text", () => {
  const body = 'é "score":5,"your_vote":0';
  const items = (...figures) => figures.map(([score, your_vote]) => ({ body, score, depth: 0, your_vote }));
  const shared = new SharedPage(JSON.stringify(items([9, 0], [0, 0], [-1, 0], [3, 0])), [1, 2, 3, 4]);
  const votes: OwnVote[] = [
    [1, 1],
    [2, -1],
    [3, 1],
    [4, 1],
    [5, 1],
  ];
  const page = votes.reduce((each, [id, value]) => each.withScore(id, (_, score) => score + value), shared);
  expect(page.parse(votes)).toEqual(items([10, 1], [-1, -1], [0, 1], [4, 1]));
  expect(shared.parse()).toEqual(items([9, 0], [0, 0], [-1, 0], [3, 0]));
});
