import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { Contents } from "../../cli/backup/contents.ts";
import { DAY } from "../../src/domain/time.ts";
import { holdQueue } from "../integrity/queue.ts";
import { ago, outcome, unique } from "../support/api.ts";
import { crowdsOf } from "../support/crowds.ts";
import { exercised, newWorld, operations, pathIn, request, site } from "../support/openapi.ts";
import { env } from "../support/runtime.ts";
import { pass, runAlarms, settle, stopClock } from "../support/site.ts";

// Each call through this `site` is validated against the document. The last test fails if an operation was left out.

stopClock();
const { sent, deliver, relay } = holdQueue();
afterEach(() => vi.restoreAllMocks());

const operate = (method, path, body?) => site.ok(method, `/admin${path}`, site.admin, body);
const hasSucceeded = ({ name }) => [...exercised.get(name)].some((status) => status < 300);

async function exportAll() {
  const steps = [await operate("POST", "/export", { from: null })];
  while (steps.at(-1).next) steps.push(await operate("POST", "/export", { from: steps.at(-1).next }));
  return steps.flatMap(({ pages }) => pages);
}

test("every operation has an id of its own, which generators can use as a name", () => {
  const ids = operations.map(({ operationId }) => operationId);
  expect(new Set(ids.filter((id) => /^[a-z]+[A-Z][A-Za-z]*$/.test(id))).size).toBe(operations.length);
  expect(ids).toEqual(expect.arrayContaining(["getPostsByIdComments", "getPostsByIdCommentsShort", "postVote"]));
});

test("a restore, while the site is still empty", async () => {
  const contents = new Contents();
  for (const page of await exportAll()) contents.add(page);
  const plan = { backup: "backup", ...contents.needs, migrations: [] };
  await operate("POST", "/restore/begin", plan);
  await operate("POST", "/restore/pages", { backup: "backup", first: 0, pages: [] });
  await operate("POST", "/restore/open", plan);
  const { left } = await operate("POST", "/restore/mark", { backup: "backup", left: [{ of: "site" }] });
  expect(left).toHaveLength(1);
  await operate("POST", "/restore/end", { backup: "backup" });
});

test("a password and its sessions", async () => {
  const credentials = { username: unique("person"), password: "a long password", challenge: null };
  await site.ok("POST", "/accounts", null, credentials);
  const session = await site.ok("POST", "/sessions", null, credentials);
  await site.ok("PATCH", "/me", session, { current_password: credentials.password, new_password: "another password" });
  expect(await site.attempt("POST", "/sessions", null, credentials)).toBe("401 wrong_password");
  expect(await site.attempt("POST", "/accounts", null, credentials)).toBe("409 taken");
});

test("a brigade's case and its verdicts, and a check that died", async () => {
  const { throwaways, voteAll, town, casesOn } = crowdsOf(site);
  const { name, founder, post } = await town();
  await voteAll(await throwaways(30), post, -1);
  await relay();
  const [check] = sent.splice(0);
  await deliver([check], "upwell-dead-letters");
  const [{ dead_letter_id }] = (await operate("GET", "/dead-letters")).dead_letters;
  await operate("POST", `/dead-letters/${dead_letter_id}/retry`);
  await deliver(sent.splice(0));
  const [{ case_id }] = await casesOn(post);
  for (const [root, who] of [
    ["", founder],
    ["/admin", site.admin],
  ]) {
    for (const verdict of ["confirm", "dismiss", "reopen"])
      await site.ok("POST", `${root}/cases/${case_id}/${verdict}`, who);
    expect((await site.ok("GET", `${root}/cases/${case_id}`, who)).decisions).not.toEqual([]);
  }
  expect((await site.ok("GET", `/subreddits/${name}/cases`, founder)).cases).not.toEqual([]);
});

test("a link that is posted too often, and the queue", async () => {
  const { name, founder } = await site.subreddit();
  const link = { title: "Again", content_type: "link", content: "https://example.com/again" };
  for (let i = 0; i < 4; i++) await site.call("POST", `/r/${name}/posts`, founder, link);
  await site.post(founder, name, { body: link.content });
  await runAlarms(env.POST);
  expect((await site.ok("GET", `/subreddits/${name}/queue?show=held`, founder)).items).toHaveLength(2);
});

test("every read, of items in every state, by everyone, and again with its ETag", async () => {
  const world = await newWorld();
  const { name, founder, rival, post_id, comment_id } = world;
  await site.ok("POST", `/subreddits/${name}/subscribe`, rival);
  await site.ok("PATCH", `/subreddits/${name}`, founder, { rules: [{ title: "Be kind", text: null }], packs: null });
  await site.ok("PUT", `/subreddits/${name}/bans/${(await site.account()).username}`, founder);
  const link = await site.post(rival, name, { kind: "link", url: "https://example.com", body: null });
  const [removed, deleted] = [await site.post(rival, name, { url: null }), await site.post(rival, name)];
  const replies = [await site.comment(rival, post_id, comment_id), await site.comment(rival, post_id, comment_id)];
  await site.comment(rival, post_id, replies[0].comment_id);
  await site.ok("PATCH", `/comments/${replies[1].comment_id}`, rival, { body: "Edited" });
  await site.ok("DELETE", `/comments/${replies[0].comment_id}`, rival);
  await site.ok("DELETE", `/posts/${deleted.post_id}`, rival);
  for (const id of [removed.post_id, comment_id]) await site.ok("POST", `/items/${id}/remove`, founder);
  const comments = [{ source_id: "reply", author: "someone", body: "Old", created_at: ago(DAY) }];
  const [imported] = await site.importThreads(name, [{ author: "someone", comments }]);
  const votes = [post_id, "1"].map((item_id) => ({ item_id, item_type: "post", value: -1 }));
  await site.ok("POST", "/votes", rival, { votes });
  await operate("POST", `/subreddits/${name}/rebuild`);
  await settle();

  const reads = operations.filter(({ method, path }) => method === "GET" && !/\/(live|cases\/.*)$/.test(path));
  const variants = [world, ...[link, removed, deleted, imported].map(({ post_id }) => ({ ...world, post_id }))];
  const paths = new Set(reads.flatMap((read) => variants.map((variant) => pathIn(variant, read))));
  for (const path of [...paths].flatMap((path) => [path, `${path}?limit=1`])) {
    for (const who of [founder, rival, site.admin]) await site.call("GET", path, who);
    const etag = (await site.call("GET", path)).headers.get("etag");
    if (etag) await site.call("GET", path, null, undefined, { "if-none-match": etag });
  }
  const socket = await site.call("GET", `/api/v1/posts/${post_id}/live`, null, undefined, { upgrade: "websocket" });
  expect(socket.status).toBe(101);
});

test("an export and a check of the site", async () => {
  expect(await exportAll()).not.toEqual([]);
  const parts = [{ of: "site" }];
  for (const part of parts) parts.push(...(await operate("POST", "/verify", { part })).next);
});

test("every other operation, with the request that its own schema suggests", async () => {
  for (const operation of operations.filter((operation) => !hasSucceeded(operation))) {
    const world = await newWorld();
    await site.ok("PUT", `/subreddits/${world.name}/moderators/${world.rival.username}`, world.founder);
    if (operation.path.includes("/bans/")) world.rival = await site.account();
    const { status, text } = await request(
      world,
      operation,
      operation.schemes.includes("account") ? world.founder : site.admin,
    );
    expect.soft(status, `${operation.name}: ${text}`).toBeLessThan(300);
  }
});

test("every operation's refusals, and its replies when the site is down or at fault", async () => {
  const world = await newWorld();
  const votes = Array(100).fill({ item_id: world.post_id, item_type: "post", value: 0 });
  for (const _batch of [1, 2]) await site.ok("POST", "/votes", world.rival, { votes });
  expect(await site.attempt("POST", "/vote", world.rival, votes[0])).toBe("429 rate_limited");
  expect(await site.attempt("POST", "/vote", world.rival, " ".repeat(600_000))).toBe("413 too_large");

  vi.spyOn(console, "error").mockImplementation(() => {});
  await pass(DAY);
  const down = () => {
    throw new Error("down");
  };
  vi.spyOn(env.DB, "prepare").mockImplementation(down);
  for (const objects of [env.ACCOUNT_SHARD, env.POST, env.RANKING])
    vi.spyOn(objects, "getByName").mockImplementation(down);
  for (const operation of operations) {
    for (const who of [null, world.founder, site.admin]) await request(world, operation, who);
  }
  vi.spyOn(JSON, "stringify").mockImplementationOnce(down);
  expect(outcome(await site.call("GET", "/api/v1/challenge"))).toBe("500 internal");

  const { SITE_SECRET } = env;
  onTestFinished(() => void Object.assign(env, { SITE_SECRET }));
  env.SITE_SECRET = "";
  expect(await site.attempt("GET", "/health")).toBe("503 unavailable");
});

test("no operation was left out", () => {
  expect(operations.filter((operation) => !hasSucceeded(operation)).map(({ name }) => name)).toEqual([]);
  const neverFailed = operations.filter(({ name }) => ![...exercised.get(name)].some((status) => status >= 400));
  expect(neverFailed.map(({ name }) => name)).toEqual([]);
  const neverCached = operations.filter(({ name, responses }) => responses[304] && !exercised.get(name).has(304));
  expect(neverCached.map(({ name }) => name)).toEqual([]);
});
