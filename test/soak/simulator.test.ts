import { expect, test } from "vitest";
import { SCENARIOS, simulate, TUNING_SEEDS } from "../../simulator/run.ts";

test("every scenario meets its bars on one tuning seed", () => {
  const outcomes = simulate(SCENARIOS, TUNING_SEEDS.slice(0, 1));
  expect(new Set(outcomes.map(({ scenario }) => scenario)).size).toBe(SCENARIOS.length);
  expect(outcomes.filter(({ holds }) => !holds)).toEqual([]);
});
