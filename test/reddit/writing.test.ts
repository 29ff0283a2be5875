import { expect, test } from "vitest";
import { unique } from "../support/api.ts";
import { childrenOf, errorCode, get, ids, post } from "../support/reddit.ts";
import { settle, settleFully, site, stopClock } from "../support/site.ts";

stopClock();

const logIn = (fields) => post("/api/v1/access_token", null, fields);
const submit = (who, sr, fields = {}) =>
  post("/api/submit/", who, { sr, title: unique("Title "), kind: "self", ...fields });
const reply = (who, thing_id, text = unique("Reply ")) => post("/api/comment", who, { thing_id, text });
const thingOf = ({ json }) => json.json.data.things[0].data;
const info = async (who, id) => childrenOf((await get("/api/info", who, { id })).json);

test("a password gives a token, and a wrong one gives invalid_grant", async () => {
  const credentials = { username: unique("bot"), password: "correct horse" };
  const { account_id } = await site.ok("POST", "/accounts", null, credentials);
  const { json } = await logIn({ grant_type: "password", ...credentials });
  expect(json).toMatchObject({ token_type: "bearer", scope: "*", expires_in: expect.any(Number) });
  const me = (await get("/api/v1/me", { token: json.access_token })).json;
  expect(me).toMatchObject({ id: account_id, name: credentials.username, link_karma: 0 });
  expect(me).not.toHaveProperty("username");
  expect(await site.ok("GET", "/me", { token: json.access_token })).toHaveProperty("username");
  expect(await logIn({ grant_type: "password", ...credentials, password: "no" })).toMatchObject({
    status: 200,
    json: { error: "invalid_grant" },
  });
});

test("a read-only token reads, and cannot write", async () => {
  const { name, founder } = await site.subreddit();
  const { post_id } = await site.post(founder, name);
  const reader = { token: (await logIn({ grant_type: "client_credentials" })).json.access_token };
  expect(await ids(`/r/${name}/new`, reader)).toEqual([post_id]);
  expect(errorCode(await submit(reader, name))).toBe("USER_REQUIRED");
  expect((await post("/api/vote", reader, { id: `t3_${post_id}`, dir: "1" })).status).toBe(403);
});

test("errors have exactly the keys and headers that clients read", async () => {
  const bad = await get("/hot", { token: "stale" });
  expect([bad.status, bad.headers.get("www-authenticate")]).toEqual([
    401,
    expect.stringMatching(/error="invalid_token"$/),
  ]);
  for (const [path, status] of [
    ["/r/nowhere/about", 404],
    ["/comments/zzz", 404],
    ["/user/nobody", 404],
  ] as const) {
    expect((await get(path)).json).toEqual({ message: expect.any(String), error: status });
  }
  for (const query of [{ t: "decade" }, { after: "junk" }, { before: "junk" }]) {
    expect((await get("/top", null, query)).json).toEqual({ message: expect.any(String), error: 400 });
  }
});

test("a subreddit is created, read and joined, and never pretends to be private", async () => {
  const [founder, member] = await site.accounts(2);
  const name = unique("Made_");
  const create = (fields) => post("/api/site_admin", founder, { name, type: "public", ...fields });
  expect(errorCode(await create({ type: "private" }))).toBe("INVALID_OPTION");
  expect(errorCode(await create({ name: "no spaces" }))).toBe("BAD_SR_NAME");
  expect((await create({ public_description: "About" })).json).toEqual({ json: { errors: [] } });
  expect(errorCode(await create({}))).toBe("SUBREDDIT_EXISTS");
  expect(errorCode(await submit(member, name))).toBe("SUBREDDIT_NOTALLOWED");
  expect((await post("/api/subscribe", member, { action: "sub", sr_name: name })).json).toEqual({});
  const { kind, data } = (await get(`/r/${name.toLowerCase()}/about/`, member)).json;
  expect([kind, data]).toMatchObject(["t5", { display_name: name, description: "About", user_is_subscriber: true }]);
  expect(data.id).toMatch(/^[a-z\d]+$/);
  expect(await info(member, `${data.name},t5_00`)).toEqual([data]);
  expect(await ids("/subreddits/mine/subscriber", member)).toEqual([data.id]);
});

test.each([
  [{ sr: "nowhere" }, "SUBREDDIT_NOEXIST"],
  [{ title: " " }, "NO_TEXT"],
  [{ title: "x".repeat(301) }, "TOO_LONG"],
  [{ kind: "link" }, "NO_URL"],
  [{ kind: "link", url: "javascript:alert(1)" }, "BAD_URL"],
  [{ kind: "link", url: "https://example.com/", text: "lost" }, "INVALID_OPTION"],
  [{ kind: "image" }, "INVALID_OPTION"],
])("a bad submission is refused in the form's errors: %#", async (fields, code) => {
  const { name, founder } = await site.subreddit();
  expect(errorCode(await submit(founder, name, fields))).toBe(code);
});

test("text is literal with raw_json, escaped without, and never HTML", async () => {
  const { name, founder } = await site.subreddit();
  const text = "> **a** & <script>";
  const { name: id, url } = (await submit(founder, name, { text })).json.json.data;
  expect(await info(founder, id)).toMatchObject([{ selftext: text, url, is_self: true, likes: true, edited: false }]);
  expect((await info(null, id))[0].selftext_html).toContain("<strong>a</strong> &amp; &lt;script&gt;");
  const escaped = childrenOf((await site.call("GET", `/api/info?id=${id}`)).json);
  expect(escaped[0].selftext).toBe("&gt; **a** &amp; &lt;script&gt;");
});

test("a repeated POST creates one item, until that item is deleted or edited", async () => {
  const { name, founder } = await site.subreddit();
  const send = async () => (await submit(founder, name, { title: "Once" })).json.json.data.name;
  const parent = await send();
  expect(await send()).toBe(parent);
  const say = async () => thingOf(await reply(founder, parent, "Same")).name;
  const first = await say();
  expect(await say()).toBe(first);
  await post("/api/del", founder, { id: first });
  const second = await say();
  expect([second === first, await say()]).toEqual([false, second]);
  expect(thingOf(await post("/api/editusertext", founder, { thing_id: second, text: "New" })).body).toBe("New");
  expect(await say()).not.toBe(second);
  expect((await info(founder, parent))[0].num_comments).toBe(2);
});

test("votes are the API's votes, and only an author edits or deletes", async () => {
  const { name, founder } = await site.subreddit();
  const other = await site.account();
  const { post_id } = await site.post(founder, name);
  const id = `t3_${post_id}`;
  for (const dir of ["1", "-1", "-1"]) expect((await post("/api/vote/", other, { id, dir })).json).toEqual({});
  expect((await post("/api/vote", other, { id, dir: "2" })).status).toBe(400);
  expect((await post("/api/vote", other, { id: `t1_${post_id}`, dir: "1" })).status).toBe(404);
  await settle();
  expect([await site.tally(post_id), await info(other, id)]).toMatchObject([{ ups: 1, downs: 1 }, [{ likes: false }]]);
  expect(errorCode(await post("/api/editusertext", other, { thing_id: id, text: "Mine" }))).toBe(403);
  expect((await post("/api/del", other, { id })).status).toBe(403);
  await post("/api/del", founder, { id });
  expect(await info(null, id)).toMatchObject([{ author: "[deleted]", title: "[deleted]", selftext: "[deleted]" }]);
  expect(errorCode(await reply(other, id))).toBe("DELETED_LINK");
});

test("posting too fast names a wait that PRAW can read", async () => {
  const { name, founder } = await site.subreddit();
  const errors = [];
  for (let i = 0; i < 35; i++) errors.push(...(await submit(founder, name)).json.json.errors);
  expect(errors[0]).toEqual(["RATELIMIT", expect.stringMatching(/ \d{1,3} seconds/), null]);
});

test("only a moderator removes, approves, locks and bans", async () => {
  const { name, founder } = await site.subreddit();
  const [user, bystander] = await site.accounts(2);
  const id = `t3_${(await site.post(founder, name)).post_id}`;
  const comment = thingOf(await reply(user, id, "Rude")).name;
  const ban = (who, fields = {}) =>
    post(`/r/${name}/api/friend`, who, { name: user.username, type: "banned", ...fields });
  for (const path of ["remove", "approve", "lock", "unlock"]) {
    expect((await post(`/api/${path}`, user, { id })).status).toBe(403);
  }
  await post("/api/remove", founder, { id: comment });
  expect(await info(user, comment)).toMatchObject([{ body: "Rude", removed: true }]);
  expect(await info(null, comment)).toMatchObject([{ body: "[removed]", author: "[deleted]", removed: true }]);
  await post("/api/approve", founder, { id: comment });
  expect(await info(user, comment)).toMatchObject([{ body: "Rude" }]);

  expect(errorCode(await ban(bystander))).toBe(403);
  expect(errorCode(await ban(founder, { duration: "7" }))).toBe("INVALID_OPTION");
  expect(errorCode(await ban(founder, { name: "nobody" }))).toBe("USER_DOESNT_EXIST");
  await ban(founder);
  expect(errorCode(await reply(user, id))).toBe(403);
  const banned = async (query) => (await get(`/r/${name}/about/banned`, founder, query)).json.data.children;
  expect(await banned({ user: user.username })).toMatchObject([{ name: user.username }]);
  expect(await banned({ user: founder.username })).toEqual([]);

  await post("/api/lock", founder, { id });
  await settleFully();
  expect(errorCode(await reply(bystander, id))).toBe("THREAD_LOCKED");
});
