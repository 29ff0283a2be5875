import { afterAll, beforeAll, expect, onTestFailed, test } from "vitest";
import { runBrigade } from "./brigade.ts";
import { startRig } from "./rig/start.ts";
import { runSchedule } from "./schedule.ts";

const { FAULT_SCHEDULES = "8", FAULT_SEED = "1" } = process.env;
const seeds = Array.from({ length: Number(FAULT_SCHEDULES) }, (_, i) => Number(FAULT_SEED) + i);

let stage;
const struck: string[] = [];
beforeAll(async () => void (stage = await startRig()));
afterAll(() => stage?.stop());

test.for(seeds)("every copy equals the model after schedule %i", async (seed) => {
  onTestFailed(async () => console.log((await stage.rig.trace()).join("\n")));
  expect.hasAssertions();
  await (seed % 4 === 0 ? runBrigade : runSchedule)(stage, seed);
  struck.push(...(await stage.rig.trace()));
});

const COMMON_HOPS = [
  ["a client's vote", /worker > AccountShard:\d+\.cast/],
  ["the status that a vote is checked against", /AccountShard:\d+ cast > (Post|Ranking)/],
  ["a creation's own delivery", /AccountShard:\d+ submit > Post/],
  ["the relay to a post", /AccountShard:\d+ alarm > Post/],
  ["the relay to a ranking", /AccountShard:\d+ alarm > Ranking:topic\d+\.apply/],
  ["the relay to r/all", /AccountShard:\d+ alarm > Ranking:all\.apply/],
  ["karma", /consumer > AccountShard:\d+\.creditKarma/],
  ["subscriber counts", /> Ranking:topic\d+\.countMembers/],
  ["a ranking's rows", /Ranking:topic\d+ alarm > D1/],
  ["the queue's deliveries", /Queue > consumer/],
  ["a transaction", /> Disk/],
];

/** A short run can miss these by chance. */
const RARE_HOPS = [
  ["a post's first row", /AccountShard:\d+ alarm > D1/],
  ["an edit's snapshot", /Post:\d+ change > Ranking:topic\d+\.apply/],
  ["a post's own snapshot", /Post:\d+ alarm > Ranking/],
  ["an import", /worker > Post:\d+\.import/],
  ["sending to the queue", /> Queue\.send/],
  ["a check", /consumer > /],
  ["a verdict", /worker > Post:\d+\.review/],
  ["what follows from a verdict", /Post:\d+ review > /],
];

const hops = seeds.length >= 300 ? [...COMMON_HOPS, ...RARE_HOPS] : COMMON_HOPS;

// If calls stopped going through the rig, the schedules would pass without testing anything.
test.for(seeds.length >= 40 ? hops : [])("the schedules put faults into %s", ([, hop]) => {
  expect(struck.some((fault) => hop.test(fault))).toBe(true);
});
