import { expect } from "vitest";
import { SECOND } from "../../src/domain/time.ts";

/** Each outage: its hop, the verdict, the kinds of part that must be blamed, and what the summary must say. */
export const OUTAGES = [
  { hop: "> Ranking:", state: "down", kinds: ["site_ranking", "ranking"], says: /feeds do not load/ },
  { hop: "> Ranking:all", state: "degraded", kinds: ["site_ranking"], says: /r\/all does not load/ },
  { hop: "> Post:", state: "down", kinds: ["post"], says: /Threads do not load/ },
  { hop: "> AccountShard:", state: "degraded", kinds: ["shard"], says: /cannot log in, vote/ },
  { hop: "> D1", state: "degraded", kinds: ["database"], says: /Signing up, logging in/ },
];

export const statusOf = (site) => site.ok("GET", "/admin/status", site.admin);

/** The status and the smoke test both name the outage, and both are well again once it ends. */
export async function expectOutageToShow({ rig, site }, { hop, state, kinds, says }, fault) {
  await rig.inject([{ hop, faults: [fault] }]);
  const [{ verdict, parts }, smoke] = await Promise.all([statusOf(site), site.call("GET", "/api/v1/health/parts")]);
  const down = parts.filter((part) => part.state === "down");
  expect(verdict).toMatchObject({ state, summary: expect.stringMatching(says) });
  expect(verdict.problems[0].action).toContain("log");
  expect([...new Set(down.map(({ kind }) => kind))]).toEqual(kinds);
  for (const part of down) expect(part).toMatchObject({ pending: null, lag_ms: null });
  expect([smoke.status, smoke.json.error.message]).toEqual([503, expect.stringContaining(down[0].name)]);

  await rig.inject([]);
  await rig.advance(10 * SECOND);
  expect((await statusOf(site)).verdict).toEqual({ state: "ok", summary: "The site is working.", problems: [] });
  expect(await site.attempt("GET", "/health/parts")).toBe("200");
}
