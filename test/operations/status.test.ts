import { expect, onTestFinished, test } from "vitest";
import { verdictOn } from "../../src/domain/verdict.ts";
import { env as bindings } from "../../src/env.ts";
import { usage } from "../../src/platform/usage.ts";
import { open } from "../pages/browser.ts";
import { env, listDurableObjectIds } from "../support/runtime.ts";
import { rowsIn, site, stopClock } from "../support/site.ts";

stopClock();

const status = () => site.ok("GET", "/admin/status", site.admin);

function bind(name, value) {
  const before = bindings[name];
  bindings[name] = value;
  onTestFinished(() => void (bindings[name] = before));
}

const refuse = () => {
  throw new Error("broken");
};

test("on an empty site every kind of part is asked, and nothing is stored", async () => {
  const { rowsWritten } = usage;
  const { verdict, parts } = await status();
  expect([verdict.state, await site.attempt("GET", "/health/parts")]).toEqual(["ok", "200"]);
  expect(parts.map(({ kind }) => kind).join()).toBe(
    "settings,database,shard,site_ranking,ranking,post,queue,dead_letters",
  );
  expect(usage.rowsWritten).toBe(rowsWritten);
  for (const namespace of [env.ACCOUNT_SHARD, env.POST, env.RANKING]) {
    for (const id of await listDurableObjectIds(namespace)) {
      expect(await rowsIn(namespace.get(id), "SELECT name FROM sqlite_master WHERE name NOT GLOB '_*'")).toEqual([]);
    }
  }
});

test("the smoke test costs four calls and three queries on a site with content", async () => {
  for (const name of ["first", "second"]) await site.importThreads(name, [{}, {}]);
  await site.account();
  const before = { ...usage };
  await site.ok("GET", "/health/parts");
  expect([usage.objectCalls - before.objectCalls, usage.databaseQueries - before.databaseQueries]).toEqual([4, 3]);
});

test("a further database that fails is named", async () => {
  bind("DB_1", { prepare: refuse });
  expect(await status()).toMatchObject({
    database_reachable: true,
    verdict: { state: "degraded", problems: [{ parts: ["Database DB_1"] }] },
  });
  expect(await site.attempt("GET", "/health/parts")).toBe("503 unavailable");
});

test("a wrong setting is in the verdict", async () => {
  bind("ACCOUNT_SHARDS", "many");
  expect((await status()).verdict.summary).toMatch(/A setting is wrong/);
});

test("the page gives the verdict and what to do, and no 0 for what is unknown", async () => {
  const [cookie] = (await open("/app/operator", null, site.admin)).header("set-cookie").split(";");
  bind("RANKING", { getByName: refuse });
  const { html } = await open("/app/operator", null, null, { cookie });
  expect(html).toMatch(/The site is down\. Subreddits[^]*What to do/);
  expect(html).toMatch(/Ranking of r\/all<\/th><td><span class="badge danger">Down<\/span><\/td><td>Unknown</);
});

test("one ranking of several is no outage of the site, and the worst problem comes first", () => {
  const { state, problems } = verdictOn([
    { kind: "shard", name: "late", reachable: true, backlog: { pending: 1, lagMs: 60_000, failing: [] } },
    { kind: "shard", name: "busy", reachable: true, backlog: { pending: 9000, lagMs: 2000, failing: [] } },
    { kind: "shard", name: "full", reachable: true, bytes: 9.5e9 },
    { kind: "ranking", name: "well", reachable: true },
    { kind: "ranking", name: "silent", reachable: false },
  ]);
  expect([state, ...problems.flatMap(({ parts }) => parts)]).toEqual(["degraded", "silent", "full", "late"]);
});
