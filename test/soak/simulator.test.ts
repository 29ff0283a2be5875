import { expect, test } from "vitest";
import { CHECK_SEEDS, SCENARIOS, simulate, TUNING_SEEDS } from "../../simulator/run.ts";

test.for([
  ["tuning", TUNING_SEEDS[0]],
  ["check", CHECK_SEEDS[0]],
])("every scenario meets its bars on one %s seed", ([, seed]) => {
  const outcomes = simulate(SCENARIOS, [seed]);
  expect(new Set(outcomes.map(({ scenario }) => scenario)).size).toBe(SCENARIOS.length);
  expect(outcomes.filter(({ holds }) => !holds)).toEqual([]);
});
