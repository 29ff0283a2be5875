import { beforeEach, describe, expect, test } from "vitest";
import { DAY, MINUTE, SECOND } from "../../src/domain/time.ts";
import { usage } from "../../src/platform/usage.ts";
import { outcome, unique } from "../support/api.ts";
import { pass, send as sendRaw, settle, site, stopClock } from "../support/site.ts";

stopClock();

let name, member, post_id;
beforeEach(async () => {
  ({ name, founder: member } = await site.subreddit());
  ({ post_id } = await site.post(member, name));
  await pass(DAY);
});

const send = (method, path, who, body?) => site.call(method, `/api/v1${path}`, who, body);
const submit = (fields) =>
  send("POST", "/posts", member, { subreddit_id: name, title: "Hello", kind: "text", ...fields });
const vote = (who) => send("POST", "/vote", who, { item_id: post_id, item_type: "post", value: 1 });
const votes = (who, count) =>
  send("POST", "/votes", who, { votes: Array(count).fill({ item_id: post_id, item_type: "post", value: 1 }) });

/** Sends a burst, and expects the next to be refused until one token is back. */
async function expectLimit(burst, refill, request) {
  for (let sent = 0; sent < burst; sent += 50) {
    const replies = await Promise.all(Array.from({ length: Math.min(50, burst - sent) }, () => request()));
    expect(replies.map(({ status }) => status)).not.toContain(429);
  }
  const refused = await request();
  expect([outcome(refused), refused.headers.get("retry-after")]).toEqual([
    "429 rate_limited",
    `${Math.ceil(refill / SECOND)}`,
  ]);
  await pass(refill);
  expect((await request()).status).not.toBe(429);
  expect((await request()).status).toBe(429);
}

describe("an account", () => {
  test("has 120 votes, and two more a second, on whichever route", async () => {
    await expectLimit(120, SECOND / 2, () => vote(member));
    expect(outcome(await site.call("POST", `/posts/${post_id}/vote`, member, { direction: "up" }))).toBe(
      "429 rate_limited",
    );
    await pass(SECOND);
    expect((await votes(member, 3)).json.results).toMatchObject([
      { status: 202 },
      { status: 202 },
      { status: 429, retry_after: 1 },
    ]);
    expect(outcome(await vote(await site.account()))).toBe("202");
  });

  test("is refused with one call to its shard, and nothing written", async () => {
    await Promise.all([votes(member, 100), votes(member, 20), ...Array.from({ length: 30 }, () => submit({}))]);
    await pass(100);
    const { objectCalls, rowsWritten } = usage;
    expect([outcome(await vote(member)), outcome(await submit({}))]).toEqual(Array(2).fill("429 rate_limited"));
    expect(usage).toMatchObject({ objectCalls: objectCalls + 2, rowsWritten });
  });

  test("has 60 comments, and ten more a minute", () =>
    expectLimit(60, 6 * SECOND, () => send("POST", "/comments", member, { post_id, body: "Hi" })));

  test("has 30 posts, and one more a minute", () => expectLimit(30, MINUTE, () => submit({})));

  test("has 10 subreddits, and ten more a day, not counting names that were taken", async () => {
    expect(outcome(await send("POST", "/subreddits", member, { name }))).toBe("409 taken");
    await expectLimit(10, DAY / 10, () => send("POST", "/subreddits", member, { name: unique("spree") }));
  });

  test("has 600 other changes, and two more a second", async () => {
    await expectLimit(600, SECOND / 2, () => send("POST", `/subreddits/${name}/subscribe`, member));
    expect(outcome(await send("PATCH", `/posts/${post_id}`, member, { body: "Edit" }))).toBe("429 rate_limited");
    expect(outcome(await send("POST", `/items/${post_id}/lock`, site.admin))).toBe("204");
  });

  test("has 10 wrong passwords from one address, which does not lock out another, and 100 in all", async () => {
    const guess = (ip) => send("POST", "/sessions", { ip }, { username: member.username, password: "guess" });
    await expectLimit(10, MINUTE, () => guess("198.51.100.1"));
    expect(outcome(await guess("198.51.100.2"))).toBe("401 wrong_password");
    await pass(DAY);
    let host = 0;
    await Promise.all(Array.from({ length: 100 }, () => guess(`198.51.101.${host++}`)));
    expect(outcome(await guess("198.51.102.1"))).toBe("429 rate_limited");
  });
});

describe("an address", () => {
  const signUp = (ip) => send("POST", "/accounts", { ip }, { username: member.username, password: "long enough" });

  test("has 200 sign-ups, and five more a minute, across its whole IPv6 /64", async () => {
    let host = 0;
    await expectLimit(200, 12 * SECOND, () => signUp(`2001:db8:0:1::${host++}`));
    expect(outcome(await signUp("2001:db8:0:2::1"))).toBe("409 taken");
  });

  test("has 600 log-ins, and one more a second", () =>
    expectLimit(600, SECOND, () =>
      send("POST", "/sessions", { ip: "203.0.113.1" }, { username: "nobody", password: "x" }),
    ));

  test("has 10,000 votes across its accounts, unless it is loopback", async () => {
    const [last, ...crowd] = await site.accounts(101);
    await Promise.all(crowd.map((who) => votes({ ...who, ip: "203.0.113.2" }, 100)));
    expect(outcome(await vote({ ...last, ip: "203.0.113.2" }))).toBe("429 rate_limited");
    expect(outcome(await vote({ ...last, ip: "::ffff:203.0.113.2" }))).toBe("429 rate_limited");
    expect(outcome(await vote({ ...last, ip: "203.0.113.3" }))).toBe("202");
    await pass(MINUTE);
    await Promise.all(crowd.map((who) => votes({ ...who, ip: "127.0.0.1" }, 100)));
    expect(outcome(await vote({ ...last, ip: "127.0.0.1" }))).toBe("202");
  });
});

describe("text", () => {
  const link = (url) => submit({ kind: "link", url });
  const fields = [
    ["title", 300, (title) => submit({ title })],
    ["body", 40_000, (body) => submit({ body })],
    ["body", 40_000, (body) => send("PATCH", `/posts/${post_id}`, member, { body })],
    [
      "content",
      40_000,
      (content) => site.call("POST", `/r/${name}/posts`, member, { title: "A", content_type: "text", content }),
    ],
    ["body", 10_000, (body) => send("POST", "/comments", member, { post_id, body })],
    ["body", 10_000, (body) => site.call("POST", `/posts/${post_id}/comments`, member, { body })],
    ["description", 2000, (description) => send("PATCH", `/subreddits/${name}`, member, { description })],
  ] as const;

  test.each(fields)("in a %s is at most %i code points, with something visible", async (field, limit, request) => {
    expect((await request(`${"a".repeat(limit - 1)}😀`)).status).toBeLessThan(300);
    expect((await request("😀".repeat(limit))).status).toBeLessThan(300);
    expect((await request("a".repeat(limit + 1))).json.error).toMatchObject({
      field,
      message: expect.stringContaining(String(limit)),
    });
    for (const bad of [" \n\t", "\u200b\u200d\ufeff", "\u3164\u2800", "half \ud83d"]) {
      expect(await request(bad)).toMatchObject({ status: 400, json: { error: { field } } });
    }
  });

  test("in a link is an http or https URL of at most 2,048", async () => {
    const long = "https://example.com/".padEnd(2048, "a");
    expect([outcome(await link(long)), outcome(await link(`${long}a`))]).toEqual(["201", "400 invalid"]);
    const schemes = [
      "javascript:alert(1)",
      "JaVaScRiPt:alert(1)",
      " javascript:alert(1)",
      "java\tscript:alert(1)",
      "DATA:text/html,x",
      " data:,x",
    ];
    for (const url of [...schemes, "ftp://example.com", "//example.com", "https://", " https://example.com", ""]) {
      expect((await link(url)).json.error.field, url).toBe("url");
    }
  });
});

describe("a request body", () => {
  const padded = (body, size) => JSON.stringify(body).padEnd(size);

  test("is at most 512 kB, even when its length is not declared", async () => {
    const comment = (size) => padded({ post_id, body: "Hi" }, size);
    expect(outcome(await send("POST", "/comments", member, comment(512 * 1024)))).toBe("201");
    expect(outcome(await send("POST", "/comments", member, comment(512 * 1024 + 1)))).toBe("413 too_large");
    const streamed = async (size) => {
      const headers = { authorization: `Bearer ${member.token}`, "content-type": "application/json" };
      const body = new Response(comment(size)).body.pipeThrough(new TransformStream());
      const response = await sendRaw("/api/v1/comments", { method: "POST", headers, body });
      return outcome({ status: response.status, json: await response.json() });
    };
    expect([await streamed(1000), await streamed(600_000)]).toEqual(["201", "413 too_large"]);
  });

  test("is at most 16 MB for the operator, and 1,000 accounts", async () => {
    const provision = (accounts, size = 0) =>
      site.attempt("POST", "/admin/accounts", site.admin, padded({ accounts }, size));
    expect([await provision([], 16 * 2 ** 20), await provision([], 16 * 2 ** 20 + 1)]).toEqual([
      "201",
      "413 too_large",
    ]);
    const accounts = Array.from({ length: 1001 }, () => ({ username: unique("crowd") }));
    expect([await provision(accounts), await provision(accounts.slice(1))]).toEqual(["400 invalid", "201"]);
  });
});

describe("headers", () => {
  const reads = () => [
    `/r/${name}?limit=1`,
    "/front",
    `/posts/${post_id}`,
    `/posts/${post_id}/comments`,
    `/subreddits/${name}`,
    "/subreddits",
    `/users/${member.username}`,
    "/openapi.json",
  ];
  const conditional = (path, who, etag) =>
    site.call("GET", `/api/v1${path}`, who, undefined, { "if-none-match": etag });

  test("let an anonymous read be cached briefly and revalidated, and nothing else", async () => {
    await site.post(member, name);
    await settle();
    for (const path of reads()) {
      const { headers } = await send("GET", path, null);
      expect([headers.get("cache-control"), headers.get("vary")], path).toEqual(["public, max-age=1", "Authorization"]);
      await pass(2 * SECOND);
      expect(await conditional(path, null, `"other", ${headers.get("etag")}`), path).toMatchObject({
        status: 304,
        text: "",
      });
      const own = await conditional(path, member, headers.get("etag"));
      expect([own.status, own.headers.get("cache-control"), own.headers.get("etag")], path).toEqual([
        200,
        "no-store",
        null,
      ]);
    }
    const others = [
      await vote(member),
      await send("GET", "/me", member),
      await send("GET", "/r/nowhere", null),
      await send("GET", "/no/route", null),
    ];
    expect(others.map(({ headers }) => headers.get("cache-control"))).toEqual(Array(4).fill("no-store"));
  });

  test("change the ETag when the page changes", async () => {
    const etag = (await send("GET", `/r/${name}`, null)).headers.get("etag");
    await vote(await site.account());
    await settle();
    expect((await conditional(`/r/${name}`, null, etag)).status).toBe(200);
  });

  test("let a page on any origin call the API, and read ETag and Retry-After", async () => {
    const origin = "https://client.example";
    const asking = {
      origin,
      "access-control-request-method": "PATCH",
      "access-control-request-headers": "authorization",
    };
    for (const path of ["/api/v1/me", `/posts/${post_id}/vote`]) {
      const { status, headers } = await site.call("OPTIONS", path, null, undefined, asking);
      expect([
        status,
        headers.get("access-control-allow-origin"),
        headers.get("access-control-allow-credentials"),
      ]).toEqual([204, "*", null]);
      expect(headers.get("access-control-allow-methods")).toMatch(/PUT.*DELETE.*PATCH/);
      expect(headers.get("access-control-allow-headers")).toMatch(/Authorization.*Content-Type.*Idempotency-Key/i);
    }
    const [read, refused] = [await send("GET", "/r/all", null), await send("GET", "/me", null)];
    for (const { headers } of [read, refused, await vote(member), await send("DELETE", `/posts/${post_id}`, member)]) {
      expect(headers.get("access-control-allow-origin")).toBe("*");
    }
    expect(read.headers.get("access-control-expose-headers")).toMatch(/\*|etag/i);
    expect(refused.headers.get("access-control-expose-headers")).toMatch(/\*|retry-after/i);
  });
});
