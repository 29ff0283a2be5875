import { afterEach, expect, test, vi } from "vitest";
import { env } from "../support/runtime.ts";
import { runCron, send, settleFully, site, stopClock } from "../support/site.ts";

stopClock();
afterEach(() => {
  vi.restoreAllMocks();
  Object.assign(env, { HOME_REGION: "", SHARD_REGIONS: "" });
});

const KINDS = ["ACCOUNT_SHARD", "POST", "RANKING"];

/** Each kind of object that `work` calls, with each hint that it is given. */
async function hintsIn(work) {
  const spies = KINDS.map((kind) => vi.spyOn(env[kind], "getByName").mockClear());
  await work();
  const hints = spies.flatMap(({ mock }, i) => mock.calls.map(([, options]) => `${KINDS[i]} ${options?.locationHint}`));
  return [...new Set(hints)];
}

const everyKindIn = (region) => KINDS.map((kind) => `${kind} ${region}`);

test("cron calls no object of a new site", async () => {
  expect(await hintsIn(runCron)).toEqual([]);
});

test("on a new site, the status, the smoke test and reads of what does not exist all carry the hint", async () => {
  env.HOME_REGION = "weur";
  const post = 3_000_000_000_000_000;
  const unknown = async () => {
    for (const path of ["/api/v1/r/nowhere", "/r/nowhere/about", `/api/v1/posts/${post}`, `/comments/${post}`])
      expect((await site.call("GET", path)).status).toBe(404);
    expect((await send(`/api/v1/posts/${post}/live`, { headers: { upgrade: "websocket" } })).status).toBe(404);
    expect(await site.attempt("GET", "/me", { token: `${post}_made-up` })).toBe("401 unauthenticated");
  };
  for (const work of [
    () => site.ok("GET", "/admin/status", site.admin),
    () => site.ok("GET", "/health/parts"),
    unknown,
  ])
    expect(await hintsIn(work)).toEqual(everyKindIn("weur"));
});

test("so do writes, the objects' own calls, and cron", async () => {
  env.HOME_REGION = "oc";
  const hints = await hintsIn(async () => {
    const { name, founder } = await site.subreddit();
    await site.vote(await site.account(), (await site.post(founder, name)).post_id, 1);
    await settleFully();
  });
  expect(hints).toEqual(everyKindIn("oc"));
  expect(await hintsIn(runCron)).toEqual(["ACCOUNT_SHARD oc", "RANKING oc"]);
});

test("a regional shard keeps its own region", async () => {
  Object.assign(env, { HOME_REGION: "weur", SHARD_REGIONS: "apac" });
  expect(await hintsIn(() => site.account())).toContain("ACCOUNT_SHARD apac");
});

test("a wrong region is reported, and places nothing", async () => {
  env.HOME_REGION = "europe";
  expect((await site.call("GET", "/api/v1/health")).text).toMatch(/HOME_REGION is .+europe.+ one of wnam, enam/);
  expect(await hintsIn(() => site.attempt("GET", "/r/elsewhere"))).toEqual([]);
});
