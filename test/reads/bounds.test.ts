import { describe, expect, onTestFinished, test, vi } from "vitest";
import { MAX_REPLY_BYTES } from "../../src/domain/content.ts";
import { MINUTE } from "../../src/domain/time.ts";
import { usage } from "../../src/platform/usage.ts";
import { postIds } from "../support/api.ts";
import { address } from "../support/crowds.ts";
import { allIds, childrenOf, get } from "../support/reddit.ts";
import { env } from "../support/runtime.ts";
import { pass, send, settle, site, stopClock } from "../support/site.ts";

stopClock();

const missing = (count) => Array.from({ length: count }, (_, i) => `t3_${3_000_000_000_000_000 + i}`).join();

/** An address with all but `left` of its lookups spent. */
async function spentAddress(left) {
  const who = { ip: address() };
  const down = vi.spyOn(env.POST, "getByName").mockImplementation(() => ({ items: async () => null }));
  for (let spent = 0; spent < 2000 - left; spent += 100) {
    expect((await get("/api/info", who, { id: missing(Math.min(100, 2000 - left - spent)) })).status).toBe(200);
  }
  down.mockRestore();
  return who;
}

async function write(count, make) {
  const made = [];
  for (let i = 0; i < count; i++) {
    made.unshift(await make());
    await pass(10 * MINUTE);
  }
  await settle();
  return made;
}

describe("an address that has spent its lookups", () => {
  test("is refused every read that fans out, before it does, and still gets the others", async () => {
    const { name, founder } = await site.subreddit();
    const posts = await write(5, () => site.post(founder, name, { body: "Long ".repeat(100) }));
    for (const { post_id } of posts) await site.comment(founder, post_id);
    await settle();
    const who = await spentAddress(0);
    const user = founder.username;
    for (const path of [
      `/api/info?id=${missing(100)}`,
      "/api/info?sr_name=aa,bb,cc",
      `/user/${user}/comments?sort=top&limit=1`,
      `/user/${user}/submitted`,
      `/api/v1/users/${user}/comments`,
      `/u/${user}`,
      `/r/${name}/comments`,
      `/r/${name}/rising`,
      `/r/${name}/hot`,
      `/r/${name}+aa+bb+cc/new`,
      `/r/${name}+aa+bb+cc/comments`,
    ]) {
      const before = usage.objectCalls;
      expect([path, (await site.call("GET", path, who)).status]).toEqual([path, 429]);
      expect(usage.objectCalls - before).toBeLessThanOrEqual(4);
    }
    expect((await site.ok("GET", `/r/${name}`, who)).posts).toHaveLength(5);
    expect((await get(`/user/${user}/submitted`, { ip: address() })).status).toBe(200);
    await pass(MINUTE);
    expect((await get(`/user/${user}/submitted`, who)).status).toBe(200);
  });

  test("stops reaching D1 with names that do not exist", async () => {
    const who = await spentAddress(10);
    const status = async (path) => (await site.call("GET", path, who)).status;
    expect([await status("/api/v1/r/nowhere1"), await status("/api/v1/r/nowhere2")]).toEqual([404, 429]);
    const before = { ...usage };
    for (const path of [
      "/api/v1/r/nowhere3",
      "/r/nowhere4",
      "/r/nowhere5/comments",
      "/api/v1/users/nobody",
      "/r/nowhere/feed.xml",
    ]) {
      expect([path, await status(path)]).toEqual([path, 429]);
    }
    expect(usage).toEqual(before);
  });

  test.for([
    "/comments/abc123",
    "/r/any/comments/abc123",
    "/api/info?id=t3_abc123",
    "/new?after=t3_abc123",
    "/r/nowhere/about/moderators",
  ])("pays for %s, which D1 does not know", async (path) => {
    const who = await spentAddress(10);
    const status = async () => (await site.call("GET", path, who)).status;
    expect(await status()).toBeLessThan(429);
    expect(await status()).toBe(429);
    const before = { ...usage };
    expect([await status(), usage]).toEqual([429, before]);
  });

  test("can read while the shard that counts is down", async () => {
    const who = await spentAddress(0);
    const down = vi.spyOn(env.ACCOUNT_SHARD, "getByName").mockImplementation(() => {
      throw new Error("down");
    });
    onTestFinished(() => down.mockRestore());
    expect((await get("/api/info", who, { id: missing(5) })).status).toBe(200);
  });
});

test("a history passes over a bounded number of deleted items, and goes on from there", async () => {
  const { name, founder } = await site.subreddit();
  const { post_id } = await site.post(founder, name);
  const comments = await write(111, () => site.comment(founder, post_id));
  const oldest = comments.pop().comment_id;
  for (const { comment_id } of comments) await site.ok("DELETE", `/comments/${comment_id}`, founder);
  const before = usage.objectCalls;
  const pages = await site.pages(`/users/${founder.username}/comments?limit=1`);
  expect(usage.objectCalls - before).toBeLessThan(15);
  expect(pages.map((page) => page.comments.map(({ comment_id }) => comment_id))).toEqual([[], [oldest]]);
  expect(childrenOf((await get(`/user/${founder.username}/comments`, null, { limit: "1" })).json)).toEqual([]);
  expect(await allIds(`/user/${founder.username}/comments`, null, { limit: "1" })).toEqual([oldest]);
});

describe("no list passes the largest reply", () => {
  /** Follows `after` without `raw_json`, which is the larger encoding. */
  async function walk(path) {
    const pages = [];
    for (let after = ""; after !== null;) {
      const { text, json } = await site.call("GET", `${path}&after=${after}`);
      expect(Buffer.byteLength(text)).toBeLessThanOrEqual(MAX_REPLY_BYTES);
      pages.push(childrenOf(json).map(({ id }) => id));
      after = json.data.after;
    }
    expect(pages.length).toBeGreaterThan(1);
    return pages.flat();
  }

  test("of posts", async () => {
    const { name, founder } = await site.subreddit();
    const ids = postIds(await write(10, () => site.post(founder, name, { body: `x${'"\u0001'.repeat(19_999)}` })));
    for (const path of [
      `/r/${name}/new?limit=100`,
      `/r/${name}/rising?limit=100`,
      `/user/${founder.username}/submitted?limit=100`,
      `/api/info?id=${ids.map((id) => `t3_${id}`).join()}`,
    ]) {
      expect(await walk(path)).toEqual(ids);
    }
    const { text, json } = await site.call("GET", `/r/${name}/new?before=t3_${ids.at(-1)}`);
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(MAX_REPLY_BYTES);
    expect(childrenOf(json).at(-1).id).toBe(ids.at(-2));
  });

  test("of imported posts", async () => {
    const { name } = await site.subreddit();
    const body = `x${"\u0001".repeat(199_999)}`;
    const ids = postIds(await write(4, async () => (await site.importThreads(name, [{ body }]))[0]));
    expect(await walk(`/r/${name}/new?limit=100`)).toEqual(ids);
  });

  test("of comments", async () => {
    const { name, founder } = await site.subreddit();
    const { post_id } = await site.post(founder, name);
    const made = await write(70, () => site.comment(founder, post_id, null, `x${"\u0001".repeat(9999)}`));
    const ids = made.map(({ comment_id }) => comment_id);
    expect(await walk(`/r/${name}/comments?limit=100`)).toEqual(ids);
    const pages = await site.pages(`/users/${founder.username}/comments?limit=100`);
    expect(Math.max(...pages.map((page) => JSON.stringify(page).length))).toBeLessThanOrEqual(MAX_REPLY_BYTES);
    expect(pages.flatMap(({ comments }) => comments.map(({ comment_id }) => comment_id))).toEqual(ids);
  });

  test("of arrivals, which take one call to the post", async () => {
    const { name } = await site.subreddit();
    const row = { author: null, body: '"'.repeat(200_000), created_at: new Date().toISOString(), ups: 1, downs: 0 };
    const [{ post_id }] = await site.importThreads(name, [
      { comments: ["a", "b", "c", "d"].map((source_id) => ({ ...row, source_id })) },
    ]);
    const ids = (await site.walkThread(`/posts/${post_id}/comments?sort=new`)).map(({ comment_id }) => comment_id);
    const before = usage.objectCalls;
    const html = await (await send(`/app/arrivals/${post_id}?id=${ids.join("&id=")}`)).text();
    expect(usage.objectCalls - before).toBeLessThanOrEqual(2);
    expect(html.length).toBeLessThanOrEqual(MAX_REPLY_BYTES);
    expect(html).toContain(`item-${ids[0]}`);
  });
});
