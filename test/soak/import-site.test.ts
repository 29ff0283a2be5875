import { readdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { clientOf } from "../support/api.ts";
import { folderWith } from "../support/command.ts";
import { commentRow, dumpOf, postRow, startImport } from "../support/dumps.ts";
import { expectSoon } from "../support/expect-soon.ts";
import { startServer } from "../support/server.ts";

let server, site;
beforeAll(async () => {
  server = await startServer();
  site = clientOf(server);
});
afterAll(() => server.stop());

/** A dump on disk, and a way to import it as often as the test likes. */
function dump(rows) {
  const [folder, work] = [folderWith(), folderWith()];
  const file = path.join(folder, "dump");
  writeFileSync(file, dumpOf(rows));
  const start = (flags: string[] = [], to = server) =>
    startImport(["--json", "--url", to.url, "--work-dir", work, ...flags, file], { ADMIN_TOKEN: to.adminToken });
  const run = async (flags: string[] = [], to = server) => {
    const { stdout, stderr } = await start(flags, to).done;
    return { ...JSON.parse(stdout || JSON.stringify(stderr)), stderr };
  };
  return { start, run, work };
}

const find = async (...source_ids) => (await site.ok("POST", "/admin/import/find", site.admin, { source_ids })).threads;

/** The thread as nested [text, replies] pairs. */
async function outline(source) {
  const [{ post_id }] = await find(source);
  const shape = (comments) => comments.map(({ body, replies }) => [body, shape(replies)]);
  return shape((await site.ok("GET", `/posts/${post_id}/comments?sort=new`)).comments);
}

test("rows in any order become a thread, and a second run changes nothing", async () => {
  const { run, work } = dump([
    commentRow("c2", "a1", "c1", { body: "Yes &amp; no" }),
    commentRow("c1", "a1", null, { body: "[removed]" }),
    postRow("a1", { subreddit: "first", score: 42, locked: true }),
  ]);
  expect(await run()).toMatchObject({ posts: { imported: 1, new: 1 }, comments: { imported: 2, new: 2 } });
  expect(await run()).toMatchObject({ posts: { imported: 1, new: 0 }, comments: { imported: 2, new: 0 } });
  await expectSoon(() => outline("a1")).toEqual([[null, [["Yes & no", []]]]]);
  expect((await site.ok("GET", "/r/first")).posts).toMatchObject([
    { score: 42, num_comments: 1, locked: true, author: { id: null, username: "fern" } },
  ]);
  expect(readdirSync(work)).toEqual([]);
});

test("whoever signs up under an imported name gets nothing of it", async () => {
  await dump([postRow("n1", { author: "namesake" })]).run();
  const account = await site.ok("POST", "/accounts", null, { username: "namesake", password: "long enough" });
  const [{ post_id }] = await find("n1");
  expect((await site.call("DELETE", `/api/v1/posts/${post_id}`, account)).status).toBe(403);
  expect((await site.ok("GET", "/users/namesake/posts")).posts).toEqual([]);
});

test("later runs add comments to an earlier post, and fill in a missing parent", async () => {
  const reply = dump([commentRow("c3", "b1", "c2")]);
  expect((await reply.run()).skipped.post_missing.rows).toBe(1);
  await dump([postRow("b1")]).run();
  expect(await reply.run()).toMatchObject({ posts: { imported: 0, new: 0 }, comments: { imported: 1, new: 1 } });
  await expectSoon(() => outline("b1")).toEqual([[null, [["Comment c3", []]]]]);
  expect((await dump([commentRow("c2", "b1", "c1"), commentRow("c1", "b1", null)]).run()).comments.new).toBe(2);
  await expectSoon(() => outline("b1")).toEqual([["Comment c1", [["Comment c2", [["Comment c3", []]]]]]]);
});

test("of two rows with one id the deletion wins, in either order", async () => {
  const twins = (post) => [commentRow("c1", post, null), commentRow("c1", post, null, { body: "[deleted]" })];
  // A reply keeps the placeholder in view.
  const replies = ["d1", "d2"].map((post) => commentRow("c2", post, "c1", { body: "Kept" }));
  await dump([postRow("d1"), postRow("d2"), ...twins("d1"), ...twins("d2").reverse(), ...replies]).run();
  const placeholder = [[null, [["Kept", []]]]];
  await expectSoon(async () => [await outline("d1"), await outline("d2")]).toEqual([placeholder, placeholder]);
});

test("a row that the site refuses costs no other row", async () => {
  const chain = Array.from({ length: 1001 }, (_, i) => commentRow(`c${i}`, "e1", i ? `c${i - 1}` : null));
  expect((await dump([postRow("e1"), ...chain]).run()).comments.new).toBe(1001);
  // Only the site knows how deep this parent is.
  const report = await dump([commentRow("x1", "e1", "c1000"), commentRow("x2", "e1", "c5"), postRow("e2")]).run();
  expect(report).toMatchObject({ rows: 3, posts: { imported: 1 }, comments: { imported: 1, new: 1 } });
  expect(await find("e2")).toHaveLength(1);
  expect(report.skipped).toEqual({ refused: { rows: 1, examples: [expect.stringMatching(/^dump:1 .*1000 deep/)] } });
});

async function interrupted(prefix) {
  const ids = Array.from({ length: 300 }, (_, i) => `${prefix}${100 + i}`);
  const made = dump(ids.flatMap((id) => [postRow(id, { subreddit: prefix }), commentRow("c1", id, null)]));
  const first = made.start(["--rate", "60"]);
  await vi.waitUntil(async () => (await find(ids[150])).length > 0, { timeout: 60_000, interval: 20 });
  first.kill();
  await first.done;
  return made;
}

test("a run that is killed goes on from where it was", async () => {
  const report = await (await interrupted("kk")).run();
  expect(report).toMatchObject({ rows: 600, posts: { imported: 300 }, comments: { imported: 300 } });
  expect(report.stderr).toContain("Resuming");
  const counts = async () => (await site.walk("/r/kk?sort=new&limit=100")).map(({ num_comments }) => num_comments);
  await expectSoon(counts).toEqual(Array(300).fill(1));
});

test("a wrong token is refused before any file is read", async () => {
  const { status, stderr } = await dump([postRow("t1")]).start([], { url: server.url, adminToken: "wrong" }).done;
  expect([status, stderr.includes("Check ADMIN_TOKEN"), stderr.includes("Reading")]).toEqual([1, true, false]);
});

test("a site that was emptied since the interruption gets everything", async () => {
  const { run } = await interrupted("mm");
  await server.stop();
  await server.restart();
  expect((await run()).posts).toEqual({ imported: 300, new: 300 });
});
