import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { applyOrder } from "../../src/domain/integrity/orders.ts";
import { HOUR, SECOND } from "../../src/domain/time.ts";
import { FALLBACK_LIMITS } from "../../src/platform/settings.ts";
import { NO_RULINGS } from "../domain/integrity/votes.ts";
import { holdQueue } from "../integrity/queue.ts";
import { unique } from "../support/api.ts";
import { crowdsOf } from "../support/crowds.ts";
import { env, evictAllDurableObjects } from "../support/runtime.ts";
import { pass, send, settle, site, stopClock } from "../support/site.ts";

stopClock();
const { runChecks } = holdQueue();
const { throwaways, voteAll, town, casesOn } = crowdsOf(site);
afterEach(() => vi.restoreAllMocks());

let name, founder, second, member, about;
beforeEach(async () => {
  ({ name, founder } = await site.subreddit());
  [second, member] = await site.accounts(2);
  about = `/subreddits/${name}`;
  await appoint(founder, second);
});

const appoint = (by, { username }) => site.attempt("PUT", `${about}/moderators/${username}`, by);
const dismiss = (by, { username }) => site.attempt("DELETE", `${about}/moderators/${username}`, by);
const ban = (by, { username }) => site.attempt("PUT", `${about}/bans/${username}`, by);
const settings = () => pass(5 * SECOND).then(() => site.ok("GET", about));
const team = async () => (await settings()).moderators;
const bans = async () => (await site.ok("GET", `${about}/bans`, site.admin)).bans.map(({ username }) => username);

/** Runs `rival` between the next request's checks and its write to D1. */
function beforeWrite(rival) {
  const prototype: D1Database = Object.getPrototypeOf(env.DB);
  const batch = Reflect.get(prototype, "batch");
  const hook = vi.spyOn(prototype, "batch").mockImplementation(async function (queries) {
    if (queries.some(({ statement }) => !/^select/i.test(statement))) {
      hook.mockRestore();
      await rival();
    }
    return batch.call(this, queries);
  });
}

/** Puts `around` in the place of one method of a kind of object. It is given the real call. */
function intercept(namespace, method, around) {
  const getByName = namespace.getByName.bind(namespace);
  return vi.spyOn(namespace, "getByName").mockImplementation((...key) => {
    const get = (_, called) => {
      const call = (...args) => getByName(...key)[called](...args);
      return called === method ? (...args) => around(() => call(...args), ...args) : call;
    };
    return new Proxy({}, { get });
  });
}

async function page(path, who, fields?) {
  const response = await send(path, {
    ...(fields && { method: "POST", body: new URLSearchParams(fields).toString() }),
    headers: {
      cookie: `upwell=${who.token}`,
      origin: "http://127.0.0.1",
      "content-type": "application/x-www-form-urlencoded",
    },
  });
  return { status: response.status, html: await response.text() };
}

describe("moderators", () => {
  test("number 100 after 130 appointments at once", async () => {
    const outcomes = await Promise.all((await site.accounts(130)).map((account) => appoint(founder, account)));
    const count = (outcome) => outcomes.filter((each) => each === outcome).length;
    expect([count("204"), count("400 too_many"), (await team()).length]).toEqual([98, 32, 100]);
  });

  test("cannot all step down", async () => {
    beforeWrite(() => dismiss(second, second));
    expect([await dismiss(founder, founder), await dismiss(founder, founder)]).toEqual(Array(2).fill("409 conflict"));
    expect(await team()).toEqual([founder.username]);
  });

  test("are never banned, whichever request comes first", async () => {
    beforeWrite(() => ban(second, member));
    expect([await appoint(founder, member), await appoint(founder, member)]).toEqual(Array(2).fill("403 forbidden"));
    const other = await site.account();
    beforeWrite(() => appoint(second, other));
    expect(await ban(founder, other)).toBe("403 forbidden");
    expect([await bans(), (await team()).slice(2)]).toEqual([[member.username], [other.username]]);
  });

  test.each([
    ["appoint", () => appoint(second, member)],
    ["ban", () => ban(second, member)],
    ["change the settings", () => site.attempt("PATCH", about, second, { description: "Mine" })],
  ])("who are dismissed in mid-request do not %s", async (_, act) => {
    beforeWrite(() => dismiss(founder, second));
    expect(await act()).toBe("403 forbidden");
    expect(await settings()).toMatchObject({ moderators: [founder.username], description: "" });
    expect(await bans()).toEqual([]);
  });

  test("who are dismissed in mid-request do not dismiss", async () => {
    await appoint(founder, member);
    beforeWrite(() => dismiss(founder, second));
    expect(await dismiss(second, member)).toBe("403 forbidden");
    expect(await team()).toEqual([founder.username, member.username]);
  });

  test("do not include an account that is deleted during its appointment", async () => {
    beforeWrite(() => site.ok("DELETE", "/me", member));
    expect(await appoint(founder, member)).toBe("404 not_found");
    expect(await team()).toHaveLength(2);
  });

  test("do not include an account whose deletion is under way", async () => {
    let outcomes;
    intercept(env.ACCOUNT_SHARD, "deleteAccount", async (call) => {
      const founding = await site.attempt("POST", "/subreddits", member, { name: unique("late") });
      outcomes = [await appoint(founder, member), founding];
      return call();
    });
    await site.ok("DELETE", "/me", member);
    expect(outcomes).toEqual(["404 not_found", "409 conflict"]);
  });

  test("can include an account whose deletion failed some time ago", async () => {
    intercept(env.ACCOUNT_SHARD, "deleteAccount", () => Promise.reject(new Error("down")));
    expect(await site.attempt("DELETE", "/me", member)).toBe("503 unavailable");
    await pass(HOUR);
    expect(await appoint(founder, member)).toBe("204");
  });
});

describe("an item", () => {
  const moderate = (id, action, by) => site.attempt("POST", `/items/${id}/${action}`, by);

  test("stays the operator's to restore, though a moderator removes it before or after", async () => {
    const { post_id } = await site.post(founder, name);
    for (const by of [founder, site.admin, founder]) await moderate(post_id, "remove", by);
    await evictAllDurableObjects();
    expect(await moderate(post_id, "restore", founder)).toBe("403 forbidden");
    expect(await moderate(post_id, "restore", site.admin)).toBe("204");
    await moderate(post_id, "remove", founder);
    expect(await moderate(post_id, "restore", founder)).toBe("204");
  });

  test("is not edited if its thread is locked in mid-request, except by a moderator", async () => {
    const { post_id } = await site.post(founder, name);
    const { comment_id, body } = await site.comment(member, post_id);
    const hook = intercept(env.POST, "change", async (call) => {
      hook.mockRestore();
      await moderate(post_id, "lock", founder);
      return call();
    });
    expect(await site.attempt("PATCH", `/comments/${comment_id}`, member, { body: "Late" })).toBe("403 locked");
    expect((await site.ok("GET", `/comments/${comment_id}`, member)).body).toBe(body);
    expect(await site.attempt("PATCH", `/posts/${post_id}`, founder, { body: "Locked, sorry" })).toBe("200");
  });
});

describe("a stale settings form", () => {
  const path = () => `/app/r/${name}/settings`;
  const hiddenIn = ({ html }) =>
    Object.fromEntries([...html.matchAll(/name="(seen\.\w+)" value="(.*?)"/g)].map((match) => match.slice(1)));
  const formOf = async (who) => ({
    description: "",
    posting: "members",
    packs: "report",
    ...hiddenIn(await page(path(), who)),
  });

  test("writes only what it changed", async () => {
    await site.ok("PATCH", about, founder, { description: " Two\r\nlines " });
    const stale = { ...(await formOf(second)), description: " Two\r\nlines " };
    const theirs = { description: "Theirs", rules: [{ title: "Be kind", text: "" }], packs: "enforce" };
    await site.ok("PATCH", about, founder, theirs);
    expect((await page(path(), second, { ...stale, posting: "anyone", packs: "enforce" })).status).toBe(303);
    expect(await settings()).toMatchObject({ ...theirs, posting: "anyone" });
  });

  test.each([
    ["description", { description: "Theirs" }, { description: "Mine" }],
    ["rules", { rules: [{ title: "Theirs" }] }, { "rules.0.title": "Mine" }],
  ])(
    "says that the %s changed, even in mid-request, and replaces that only when sent again",
    async (field, theirs, mine) => {
      const typed = { ...(await formOf(second)), ...mine, posting: "anyone" };
      beforeWrite(() => site.ok("PATCH", about, founder, theirs));
      const refused = await page(path(), second, typed);
      expect(refused).toMatchObject({ status: 409, html: expect.stringContaining(`has just changed the ${field}`) });
      expect(refused.html).toContain("Mine");
      expect(await settings()).toMatchObject({ ...theirs, posting: "members" });
      expect((await page(path(), second, { ...typed, ...hiddenIn(refused) })).status).toBe(303);
      expect(JSON.stringify((await settings())[field])).toContain("Mine");
    },
  );
});

test("a verdict from a stale page or client does not undo another", async () => {
  const { founder, post } = await town();
  await voteAll(await throwaways(25), post);
  await runChecks();
  const [{ case_id }] = await casesOn(post);
  const { html } = await page(`/app/cases/${case_id}`, founder);
  const press = (verdict) => page(html.match(`formaction="([^"]*/${verdict}[^"]*)"`)[1], founder, {});
  const judge = (verdict, query = "") => site.attempt("POST", `/cases/${case_id}/${verdict}${query}`, founder);
  await judge("confirm");
  expect(await press("dismiss")).toMatchObject({ status: 409, html: expect.stringContaining("it is now confirmed") });
  expect((await press("confirm")).status).toBe(303);
  expect(await judge("dismiss", "?expected_state=open")).toBe("409 conflict");
  expect(await casesOn(post)).toMatchObject([{ state: "confirmed" }]);
  expect([await judge("reopen", "?expected_state=confirmed"), await judge("dismiss")]).toEqual(["200", "200"]);
});

describe("the later decision holds", () => {
  test("when packs are enforced while a check opens a case", async () => {
    const { name, founder, members } = await town();
    const hook = intercept(env.POST, "review", async (call, _item, { action }) => {
      if (action !== "packs") return call();
      hook.mockRestore();
      await site.ok("PATCH", `/subreddits/${name}`, founder, { packs: "enforce" });
      return call();
    });
    const posts = [];
    for (let i = 0; i < 4; i++) {
      posts.push((await site.post(founder, name)).post_id);
      await voteAll([...members.slice(0, 15), members[15 + i]], posts[i]);
      await runChecks();
    }
    await runChecks();
    for (const post of posts) expect(await casesOn(post)).toMatchObject([{ kind: "lockstep", discounts: true }]);
  });

  test("when an older setting reaches the post last", () => {
    const enforced = applyOrder(NO_RULINGS, { action: "packs", enforce: true, version: 2 }, 0);
    const found = { kind: "lockstep", accounts: Array.from({ length: 15 }, (_, i) => i), occasions: 3 };
    const late = applyOrder(enforced, { action: "packs", enforce: false, version: 1, found }, 0);
    expect(late).toMatchObject({ enforcePacks: true, cases: [{ finding: found }] });
  });

  test.each([
    ["never arrived", true, []],
    ["arrived unconfirmed", true, []],
    ["never arrived", false, [expect.anything()]],
  ])("when a founder's join %s and is retried (they leave: %s)", async (fate, leaves, subscriptions) => {
    const hook = intercept(env.ACCOUNT_SHARD, "joinFounder", async (call) => {
      if (fate !== "never arrived") await call();
      throw new Error("down");
    });
    const { name, founder } = await site.subreddit();
    hook.mockRestore();
    if (leaves) await site.ok("DELETE", `/subreddits/${name}/subscribe`, founder);
    await runChecks();
    await settle();
    expect((await site.ok("GET", "/me/subscriptions", founder)).subscriptions).toEqual(subscriptions);
  });
});

describe("a limit fits the cost", () => {
  test("of recounting an item, by its votes", async () => {
    const { post_id } = await site.post(founder, name);
    const toggle = (i, by) => site.attempt("POST", `/items/${post_id}/${i % 2 ? "unapprove" : "approve"}`, by);
    for (let i = 0; i < 12; i++) expect(await toggle(i, second)).toBe("204");
    intercept(env.POST, "crowd", async () => ({ ups: 150_000, downs: 50_000 }));
    for (let i = 0; i < 10; i++) expect(await toggle(i, founder)).toBe("204");
    const onCase = (method, verdict) => site.attempt(method, `/cases/${post_id}-1${verdict}`, founder);
    expect([await toggle(0, founder), await onCase("POST", "/confirm"), await onCase("GET", "")]).toEqual(
      Array(3).fill("429 rate_limited"),
    );
    expect(await site.attempt("POST", `/items/${post_id}/remove`, founder)).toBe("204");
    await pass(100 * SECOND);
    expect([await toggle(0, founder), await toggle(1, founder)]).toEqual(["204", "429 rate_limited"]);
  });

  test("of changing a password", async () => {
    const shard = env.ACCOUNT_SHARD.getByName("0");
    for (let i = 0; i < 9; i++) await shard.permit(member.token, "PASSWORD_CHANGES", []);
    const password = "a long password";
    const change = () => site.attempt("PATCH", "/me", member, { current_password: password, new_password: password });
    expect([await change(), await change()]).toEqual(["200", "429 rate_limited"]);
  });

  test("of a read, and one that costs more than the burst takes all of it", async () => {
    const throttle = (address, cost) => env.ACCOUNT_SHARD.getByName("0").throttle("ADDRESS_LOOKUPS", address, cost);
    const refused = expect.objectContaining({ refused: "rate_limited" });
    expect([await throttle("a", 1500), await throttle("a", 501), await throttle("a", 500)]).toEqual([
      null,
      refused,
      null,
    ]);
    expect([await throttle("b", 5000), await throttle("b", 1)]).toEqual([null, refused]);
  });

  test("as wrangler.toml sets it, on a site whose settings do not name it", () => {
    for (const [limit, fallback] of Object.entries(FALLBACK_LIMITS)) expect(env[`LIMIT_${limit}`]).toBe(fallback);
  });
});
