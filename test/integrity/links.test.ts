import { afterEach, expect, test, vi } from "vitest";
import { MAX_COUNTED_LINKS } from "../../src/domain/links.ts";
import { DAY, HOUR, MINUTE } from "../../src/domain/time.ts";
import { usage } from "../../src/platform/usage.ts";
import { unique } from "../support/api.ts";
import { disguised, linkTo, newLink } from "../support/links.ts";
import { env } from "../support/runtime.ts";
import { pass, runCron, site, stopClock } from "../support/site.ts";

stopClock();
afterEach(() => vi.restoreAllMocks());

const edit = (who, { post_id }, body) => site.ok("PATCH", `/posts/${post_id}`, who, { body });
const manyLinks = (count) => Array.from({ length: count }, newLink).join(" ");

/** A subreddit, a new link, and a way for the founder to post it that says whether each post was held. */
async function setUp() {
  const [{ name, founder }, link] = [await site.subreddit(), newLink()];
  async function post(count, fields = linkTo(link), who = founder) {
    const held = [];
    for (let i = 0; i < count; i++) held.push((await site.post(who, name, fields)).held === true);
    return held;
  }
  const draft = (fields) => ({ subreddit_id: name, title: "A link", ...fields });
  return { name, founder, link, post, draft };
}

test("the fourth post of a link is held however it is spelled, and other links on its site are not", async () => {
  const { link, post } = await setUp();
  const held = [];
  for (let n = 0; n < 25; n += 2) held.push(...(await post(1, disguised(link, n))));
  expect(held).toEqual([false, false, false, ...Array(10).fill(true)]);
  for (const video of "abcde") expect(await post(1, linkTo(`${link}?v=${video}`))).toEqual([false]);
  expect(await post(1, { body: `${newLink()} ${link}` })).toEqual([true]);
});

test("a regular's posts count and are never held, but only in the regular's own subreddit", async () => {
  const [{ name, link, post }, other] = [await setUp(), await setUp()];
  const [regular] = await site.regulars(name, 1);
  expect(await post(5, linkTo(link), regular)).toEqual(Array(5).fill(false));
  expect(await edit(regular, await site.post(regular, name), link)).toMatchObject({ state: "live" });
  expect(await post(1)).toEqual([true]);
  await site.ok("POST", `/subreddits/${other.name}/subscribe`, regular);
  expect(await other.post(1, linkTo(link), regular)).toEqual([true]);
});

test("each use counts for a day, and cron then deletes the link's row", async () => {
  const { post } = await setUp();
  expect(await post(1)).toEqual([false]);
  await pass(23 * HOUR);
  expect(await post(3)).toEqual([false, false, true]);
  await pass(HOUR);
  await runCron();
  expect(await post(2)).toEqual([false, true]);
  const rows = () => env.DB.prepare("SELECT count(*) AS rows FROM link_counts").first("rows");
  expect(await rows()).toBe(1);
  await pass(DAY);
  await runCron();
  expect(await rows()).toBe(0);
});

test("retries, refused posts and refused edits use up nothing", async () => {
  const { name, founder, link, post, draft } = await setUp();
  for (let i = 0; i < 3; i++) {
    await site.ok("POST", "/posts", founder, draft(linkTo(link)), { "idempotency-key": "once" });
    const [outsider, { post_id }] = [await site.account(), await site.post(founder, name)];
    expect(await site.attempt("POST", "/posts", outsider, draft(linkTo(link)))).toBe("403 not_a_member");
    expect(await site.attempt("PATCH", `/posts/${post_id}`, outsider, { body: link })).toBe("403 forbidden");
  }
  expect(await post(3)).toEqual([false, false, true]);
});

test("a key that has expired does not bring its place to another post", async () => {
  const { name, founder, link, post } = await setUp();
  const body = new URLSearchParams({ sr: name, kind: "link", title: "Again", url: link }).toString();
  for (let i = 0; i < 3; i++) {
    await site.call("POST", "/api/submit", founder, body, { "content-type": "application/x-www-form-urlencoded" });
    await pass(2 * MINUTE);
  }
  expect(await post(1)).toEqual([true]);
});

test("a link that is edited in counts, and one that an edit keeps does not count again", async () => {
  const { name, founder, link, post } = await setUp();
  const first = await site.post(founder, name, { body: link });
  for (let i = 0; i < 3; i++) await edit(founder, first, `${link} ${i}`);
  expect(await edit(founder, await site.post(founder, name), link)).toMatchObject({ state: "live" });
  expect(await post(1)).toEqual([false]);
  const late = await edit(founder, await site.post(founder, name), link);
  expect(late).toMatchObject({ state: "removed", held: true, body: link });
  expect(await edit(founder, first, `${link} corrected`)).toMatchObject({ state: "live" });
});

test("a post with more links than are counted is held", async () => {
  const { name, founder, post } = await setUp();
  expect(await post(1, { body: manyLinks(MAX_COUNTED_LINKS) })).toEqual([false]);
  const body = manyLinks(MAX_COUNTED_LINKS + 1);
  expect(await post(1, { body })).toEqual([true]);
  expect(await edit(founder, await site.post(founder, name), body)).toMatchObject({ held: true });
});

test("fresh decoys do not earn a founder more releases", async () => {
  const { name, founder, link } = await setUp();
  const outcomes = [];
  for (let i = 0; i < 4; i++) {
    const { post_id } = await site.post(founder, name, { body: `${manyLinks(MAX_COUNTED_LINKS)} ${link}` });
    outcomes.push(await site.attempt("POST", `/items/${post_id}/restore`, founder));
  }
  expect(outcomes).toEqual(["204", "204", "204", "403 forbidden"]);
});

test("while D1 is down, only a non-regular's new links are refused, and a retry then succeeds", async () => {
  const { name, founder, link, post, draft } = await setUp();
  const [[regular], plain] = [await site.regulars(name, 1), await site.post(founder, name)];
  const send = () => site.attempt("POST", "/posts", founder, draft(linkTo(link)), { "idempotency-key": "retry" });
  vi.spyOn(console, "error").mockImplementation(() => {});
  const down = vi.spyOn(env.DB, "prepare").mockImplementation(() => {
    throw new Error("down");
  });
  expect(await send()).toBe("503 unavailable");
  expect(await site.attempt("PATCH", `/posts/${plain.post_id}`, founder, { body: link })).toBe("503 unavailable");
  expect(await edit(founder, plain, "No link")).toMatchObject({ state: "live" });
  expect([...(await post(1, {})), ...(await post(1, linkTo(link), regular))]).toEqual([false, false]);
  expect(await site.comment(founder, plain.post_id, null, link)).toMatchObject({ state: "live" });
  down.mockRestore();
  expect(await send()).toBe("201");
  expect(await post(3)).toEqual([false, false, true]);
});

test("a count whose reply was lost is not taken again by the retry", async () => {
  const { founder, link, post, draft } = await setUp();
  const send = () => site.attempt("POST", "/posts", founder, draft(linkTo(link)), { "idempotency-key": "retry" });
  const prototype: { all: () => Promise<unknown> } = Object.getPrototypeOf(env.DB.prepare("SELECT 1"));
  const { all } = prototype;
  vi.spyOn(console, "error").mockImplementation(() => {});
  const losing = vi.spyOn(prototype, "all").mockImplementation(async function () {
    const reply = await all.call(this);
    if (this.statement.includes("link_counts")) throw new Error("lost");
    return reply;
  });
  for (let i = 0; i < 3; i++) expect(await send()).toBe("503 unavailable");
  losing.mockRestore();
  expect(await send()).toBe("201");
  expect(await post(3)).toEqual([false, false, true]);
});

test("a post's links cost one query and two rows each, and nothing else asks D1", async () => {
  const { name, founder, link, post } = await setUp();
  async function cost(work) {
    const before = { ...usage };
    await work();
    return { queries: usage.databaseQueries - before.databaseQueries, rows: usage.rowsWritten - before.rowsWritten };
  }
  const { post_id } = await site.post(founder, name);
  const plain = await cost(() => post(1, {}));
  expect(await cost(() => post(1))).toEqual({ queries: plain.queries + 1, rows: plain.rows + 2 });
  expect(await cost(() => post(1, { body: manyLinks(5) }))).toEqual({
    queries: plain.queries + 1,
    rows: plain.rows + 10,
  });

  const prepare = vi.spyOn(env.DB, "prepare");
  await post(1, { body: unique("Words ") });
  await site.vote(founder, post_id, -1);
  const { comment_id } = await site.comment(founder, post_id, null, link);
  await site.ok("PATCH", `/comments/${comment_id}`, founder, { body: newLink() });
  await site.importThreads(name, Array(4).fill(linkTo(link)));
  expect(prepare.mock.calls.flat().filter((statement) => statement.includes("link_counts"))).toEqual([]);
});
