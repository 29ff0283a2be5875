import { Dice } from "./dice.ts";
import { CROWDS } from "./scenarios/crowds.ts";
import { FARMS } from "./scenarios/farms.ts";
import { HONEST } from "./scenarios/honest.ts";
import { REPLAYS } from "./scenarios/replays.ts";
import { RINGS } from "./scenarios/rings.ts";
import { holds, type Figure, type Scenario } from "./trial.ts";
import type { LoggedVote } from "./vote-log.ts";
import { World } from "./world.ts";

export const SCENARIOS = [...CROWDS, ...FARMS, ...RINGS, ...HONEST];

/** Constants are chosen while looking at the tuning seeds only. A check seed that fails is a finding, and stays. */
export const TUNING_SEEDS = [1, 2, 3, 4, 5, 6, 7, 8];
export const CHECK_SEEDS = [9201, 9202, 9203, 9204, 9205];

export interface Outcome {
  scenario: string;
  /** One figure, as measured on each seed. */
  figures: Figure[];
  holds: boolean;
}

function outcomesOf(runs: { scenario: string; figure: Figure }[]): Outcome[] {
  return [...Map.groupBy(runs, ({ scenario, figure }) => `${scenario} ${figure.name}`).values()].map((same) => {
    const figures = same.map(({ figure }) => figure);
    return { scenario: same[0]!.scenario, figures, holds: figures.every(holds) };
  });
}

export function simulate(scenarios: Scenario[], seeds: number[]): Outcome[] {
  const runs = seeds.flatMap((seed) => {
    const worlds = new Map<string, World>();
    return scenarios.flatMap((scenario) => {
      const { name, site: kind = "established" } = scenario;
      const world = worlds.get(kind) ?? new World(seed, kind);
      worlds.set(kind, world);
      return scenario.run(world, new Dice(`${seed} ${name}`)).map((figure) => ({ scenario: name, figure }));
    });
  });
  return outcomesOf(runs);
}

export function replayLog(log: LoggedVote[], seeds: number[]): Outcome[] {
  const runs = REPLAYS.flatMap((replay) =>
    (replay.varies ? seeds : seeds.slice(0, 1))
      .flatMap((seed) => replay.run(log, new Dice(`${seed} ${replay.name}`)))
      .map((figure) => ({ scenario: replay.name, figure })),
  );
  return outcomesOf(runs);
}
