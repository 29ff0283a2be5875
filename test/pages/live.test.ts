import { expect, onTestFinished, test, vi } from "vitest";
import { SOCKETS_PER_ADDRESS, SOCKETS_PER_POST } from "../../src/domain/live.ts";
import { ago } from "../support/api.ts";
import { env, evictDurableObject, runInDurableObject, SELF } from "../support/runtime.ts";
import { runAlarms, site } from "../support/site.ts";

const UPGRADE = { upgrade: "websocket" };

async function listen(id, ip?) {
  const headers = { ...UPGRADE, ...(ip && { "cf-connecting-ip": ip }) };
  return heed(await SELF.fetch(`http://127.0.0.1/api/v1/posts/${id}/live`, { headers }));
}

function heed(reply) {
  const [socket, heard] = [reply.webSocket, []];
  socket?.accept();
  socket?.addEventListener("message", ({ data }) => void heard.push(data === "pong" ? data : JSON.parse(data)));
  onTestFinished(() => socket?.close());
  const next = () => vi.waitUntil(() => heard.shift(), { timeout: 30_000 });
  return { reply, socket, heard, next };
}

async function thread() {
  const { name, founder } = await site.subreddit();
  const { post_id } = await site.post(founder, name);
  return { name, founder, post_id, object: env.POST.getByName(post_id) };
}

test("frames carry scores and comments as the API shows them, across hibernation, with no alarm", async () => {
  const { founder, post_id, object } = await thread();
  const { next } = await listen(post_id);
  const { comment_id } = await site.comment(founder, post_id);
  expect(await next()).toEqual({
    scores: { [comment_id]: 1 },
    num_comments: 1,
    post: null,
    comments: [await site.ok("GET", `/comments/${comment_id}`)],
    partial: false,
  });

  await evictDurableObject(object);
  const votes = [
    { item_id: post_id, item_type: "post", value: 1 },
    { item_id: comment_id, item_type: "comment", value: -1 },
  ];
  await site.ok("POST", "/votes", await site.account(), { votes });
  expect(await next()).toMatchObject({ scores: { [post_id]: 2, [comment_id]: 0 }, post: null, comments: [] });
  expect(await runInDurableObject(object, (_post, state) => state.storage.getAlarm())).toBeNull();
});

test("changes that come together share a frame, and removed text is not in it", async () => {
  const { founder, post_id, object } = await thread();
  const { comment_id } = await site.comment(founder, post_id);
  const [{ next }, item] = [await listen(post_id), Number(comment_id.slice(0, 16))];
  const by = { role: "moderator", id: Number(founder.account_id), banned: false };
  await runInDurableObject(object, (post) => {
    for (const target of [item, 0]) {
      void post.change(target, { action: "edit", links: [], by, body: "Rude" });
      void post.change(target, { action: "remove", by });
    }
  });
  const gone = { state: "removed", body: null, author: null };
  expect(await next()).toMatchObject({ num_comments: 0, post: { ...gone, title: null }, comments: [gone] });
});

test("a write that changes nothing visible sends no frame", async () => {
  const { founder, post_id } = await thread();
  const { comment_id } = await site.comment(founder, post_id);
  const [{ next }, voter] = [await listen(post_id), await site.account()];
  const votes = [1, 0].map((value) => ({ item_id: comment_id, item_type: "comment", value }));
  await site.ok("POST", "/votes", voter, { votes });
  await runAlarms(env.ACCOUNT_SHARD);
  await site.vote(voter, post_id, 1);
  expect((await next()).scores).toEqual({ [post_id]: 2 });
});

test("a flood is cut to a small frame that says so", async () => {
  const { name } = await site.subreddit();
  const [{ post_id }] = await site.importThreads(name, [{ source_id: "flood" }]);
  const { next } = await listen(post_id);
  const comments = Array.from({ length: 300 }, (_, i) => ({
    source_id: `c${i}`,
    parent_source_id: null,
    author: null,
    body: "Text",
    created_at: ago(1000),
    ups: 1,
    downs: 0,
  }));
  await site.importThreads(name, [{ source_id: "flood", comments }]);
  const { partial, num_comments, scores, comments: sent } = await next();
  expect([partial, num_comments, Object.keys(scores).length, sent.length]).toEqual([true, 300, 200, 20]);
});

test("sockets are capped for an address and for a post, and a closed one frees its place", async () => {
  const { post_id, object } = await thread();
  const open = [];
  while (open.length < SOCKETS_PER_ADDRESS) open.push(await listen(post_id, "198.18.0.1"));
  expect((await listen(post_id, "198.18.0.1")).reply.status).toBe(429);
  while (open.length < SOCKETS_PER_POST) open.push(heed(await object.fetch("https://post/", { headers: UPGRADE })));
  expect(new Set(open.map(({ reply }) => reply.status))).toEqual(new Set([101]));
  const { reply } = await listen(post_id, "198.18.1.1");
  expect([reply.status, reply.headers.get("retry-after")]).toEqual([429, "30"]);
  open[0].socket.close();
  await expect.poll(async () => (await listen(post_id)).reply.status, { timeout: 30_000 }).toBe(101);
});

test("a socket answers ping, closes on anything else, and needs a real post", async () => {
  const { post_id } = await thread();
  const { socket, next } = await listen(post_id);
  socket.send("ping");
  expect(await next()).toBe("pong");
  const closed = new Promise((resolve) => socket.addEventListener("close", resolve));
  socket.send("hello");
  expect((await closed).code).toBe(1008);
  expect((await listen("1000000000000000")).reply.status).toBe(404);
  expect((await site.call("GET", `/api/v1/posts/${post_id}/live`)).status).toBe(400);
});
