import { expect, onTestFinished, test } from "vitest";
import { shardOf } from "../../src/domain/ids.ts";
import { HOUR, SECOND } from "../../src/domain/time.ts";
import { REGIONS, SHARDS_PER_REGION } from "../../src/platform/settings.ts";
import { usage } from "../../src/platform/usage.ts";
import { outcome, unique } from "../support/api.ts";
import { env, listDurableObjectIds } from "../support/runtime.ts";
import { pass, runAlarms, rowsIn, send, settle, settleFully, site, stopClock } from "../support/site.ts";

stopClock();

const TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB '_*' AND name NOT GLOB 'sqlite*'";

/** The kinds of store that hold this text in any row of any table. */
async function holdersOf(text) {
  const stores = [["DB", async (query) => (await env.DB.prepare(query).all()).results]];
  for (const kind of ["ACCOUNT_SHARD", "POST", "RANKING"]) {
    for (const id of await listDurableObjectIds(env[kind]))
      stores.push([kind, (query) => rowsIn(env[kind].get(id), query)]);
  }
  const holders = new Set();
  for (const [kind, select] of stores) {
    for (const { name } of await select(TABLES)) {
      if (JSON.stringify(await select(`SELECT * FROM ${name}`)).includes(text)) holders.add(kind);
    }
  }
  return [...holders];
}

/** A link, a text post and a comment that each say `word`, and the way to find the public routes that show it. */
async function publish(word) {
  const { name, founder } = await site.subreddit();
  const [author, reader] = await site.regulars(name, 2);
  const fields = { subreddit_id: name, title: `The ${word}`, kind: "text", body: word };
  const text = await site.ok("POST", "/posts", author, fields, { "idempotency-key": "key" });
  const link = await site.post(author, name, { kind: "link", body: null, url: `https://example.com/${word}` });
  const comment = await site.comment(author, text.post_id, null, word);
  await site.comment(author, text.post_id, comment.comment_id, "A reply");
  const items = [`/posts/${text.post_id}`, `/posts/${link.post_id}`, `/comments/${comment.comment_id}`];
  const feeds = ["hot", "new", "top", "controversial"].flatMap((sort) =>
    [`/r/${name}`, "/r/all", "/front"].map((feed) => `${feed}?sort=${sort}`),
  );
  const histories = [`/users/${author.username}/posts`, `/users/${author.username}/comments`];
  const paths = [
    ...[...items, ...feeds, ...histories, `${items[0]}/comments`].map((path) => `/api/v1${path}`),
    `/r/${name}/posts`,
    `${items[0]}/comments`,
  ];
  async function showing() {
    const found = [];
    for (const path of paths) {
      for (const who of [null, reader]) if ((await site.call("GET", path, who)).text.includes(word)) found.push(path);
    }
    return found;
  }
  await pass(SECOND);
  expect(await showing()).toHaveLength(2 * paths.length);
  return { founder, author, items, showing };
}

test("deleted text leaves every route within five seconds, and every table", async () => {
  const { author, items, showing } = await publish("aardvark");
  expect(await holdersOf("aardvark")).toEqual(["ACCOUNT_SHARD", "POST", "RANKING"]);
  for (const item of items) await site.ok("DELETE", item, author);
  await settle();
  await pass(3 * SECOND);
  expect(await showing()).toEqual([]);
  expect(await holdersOf("aardvark")).toEqual([]);
  expect(JSON.stringify(await site.ok("GET", `${items[0]}/comments`))).toContain("A reply");
});

test("removed text leaves every route, and every table but its own post's", async () => {
  const { founder, items, showing } = await publish("bandicoot");
  for (const item of items) await site.ok("POST", `/items/${item.split("/")[2]}/remove`, founder);
  await settle();
  for (const item of items) expect(JSON.stringify(await site.ok("GET", item, founder))).toContain("bandicoot");
  expect(await showing()).toEqual([]);
  expect(await holdersOf("bandicoot")).toEqual(["POST"]);
});

test("text that was edited away is kept nowhere", async () => {
  const { name, founder } = await site.subreddit();
  const { post_id } = await site.post(founder, name, { body: "capybara" });
  await site.ok("PATCH", `/posts/${post_id}`, founder, { body: "" });
  await settle();
  expect(await holdersOf("capybara")).toEqual([]);
});

test("no table holds a password, a token or an address", async () => {
  const { name, founder } = await site.subreddit();
  const ip = "203.0.113.77";
  const { token } = await site.ok("POST", "/accounts", { ip }, { username: "careful", password: "dormouse dormouse" });
  await site.vote({ token, ip }, (await site.post(founder, name)).post_id, 1);
  await settle();
  for (const secret of ["dormouse", token.slice(17), "203.0.113"]) expect(await holdersOf(secret)).toEqual([]);
});

test("D1 gets each post's totals", async () => {
  const { name, founder } = await site.subreddit();
  const { post_id } = await site.post(founder, name);
  for (const voter of await site.regulars(name, 3)) await site.vote(voter, post_id, 1);
  await site.comment(founder, post_id);
  await settleFully();
  await pass(HOUR);
  await runAlarms(env.RANKING);
  const row = await env.DB.prepare("SELECT * FROM posts WHERE id = ?").bind(Number(post_id)).first();
  expect(row).toMatchObject({ subreddit: name, score: 4, num_comments: 1, live: 1 });
});

test("asking for what does not exist stores nothing", async () => {
  const account = await site.account();
  const post = "3100000000000007";
  const stranger = { token: "3100000000000042_abcdef" };
  // An account's first write has its shard note, once, that the site has its founders.
  await site.call("POST", `/posts/${post}/vote`, account, { direction: "up" });
  await settleFully();
  const written = usage.rowsWritten;
  const replies = [
    await site.call("GET", `/api/v1/posts/${post}`),
    await site.call("GET", `/api/v1/posts/${post}/comments`),
    await site.call("GET", `/api/v1/comments/${post}${post}`),
    await site.call("GET", `/api/v1/admin/items/${post}/tally`, site.admin),
    await site.call("POST", `/api/v1/items/${post}/remove`, site.admin),
    await site.call("DELETE", `/api/v1/posts/${post}`, account),
    await site.call("POST", `/posts/${post}/vote`, account, { direction: "up" }),
    await site.call("POST", `/posts/${post}/comments`, account, { body: "Hello" }),
    await site.call("GET", "/api/v1/r/nowhere"),
    await site.call("POST", "/api/v1/subreddits/nowhere/subscribe", account),
    await site.call("GET", "/api/v1/me", stranger),
    await site.call("POST", `/posts/${post}/vote`, stranger, { direction: "up" }),
    await site.call("DELETE", "/api/v1/sessions/current", stranger),
  ];
  expect(replies.map(outcome)).toEqual([
    ...Array(8).fill("404 not_found"),
    ...Array(2).fill("404 no_such_subreddit"),
    ...Array(3).fill("401 unauthenticated"),
  ]);
  expect(usage.rowsWritten).toBe(written);
  for (const stub of [env.POST.getByName(post), env.RANKING.getByName("nowhere"), env.ACCOUNT_SHARD.getByName("42")]) {
    expect(await rowsIn(stub, TABLES)).toEqual([]);
  }
});

test("a new account lives in the offered region nearest to where it signed up", async () => {
  env.SHARD_REGIONS = "wnam, enam, weur, apac";
  onTestFinished(() => void (env.SHARD_REGIONS = ""));
  const regionFor = async (continent, longitude) => {
    const body = JSON.stringify({ username: unique("abroad"), password: "long enough" });
    const response = await send("/api/v1/accounts", { method: "POST", body, cf: { continent, longitude } });
    return REGIONS[Math.floor(shardOf(Number((await response.json()).account_id)) / SHARDS_PER_REGION)];
  };
  const places = [
    ["NA", "-122"],
    ["NA", "-74"],
    ["SA", "-46"],
    ["EU", "21"],
    ["AS", "139"],
  ];
  expect(await Promise.all(places.map((place) => regionFor(...place)))).toEqual([
    "wnam",
    "enam",
    "enam",
    "weur",
    "apac",
  ]);
});
