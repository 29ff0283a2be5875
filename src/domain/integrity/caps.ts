import { pioneerLimit, QUIET_WINDOW_LIMIT, usualShare, type TrafficBaseline } from "./traffic-baseline.ts";
import type { Side } from "./tally.ts";
import { FULL_WEIGHT, STANDINGS, type Standing } from "./standing.ts";
import type { Direction } from "./traffic.ts";
import { addWeight, totalWeight, type Group, type Weights } from "./weights.ts";

/** Past its cap a group still counts for something, so order is kept, but 5,000 more votes are worth only 8. */
export const soften = (votes: number, cap: number): number => (votes <= cap ? votes : cap + Math.log1p(votes - cap));

/** A cap is `base` votes, plus `perRegular` for each regular who voted the same way. */
const CAPS = {
  up: { visitor: { base: 5, perRegular: 1 }, newcomer: { base: 3, perRegular: 0.25 } },
  down: { visitor: { base: 2, perRegular: 0.5 }, newcomer: { base: 1, perRegular: 0.25 } },
};

/** The weight that these groups lose to their caps. */
function excess(groups: Group[] | undefined, capOf: (group: Group, votes: number) => number): Weights {
  const lost: Weights = {};
  for (const group of groups ?? []) {
    const votes = totalWeight(group) / FULL_WEIGHT;
    if (votes <= 1) continue;
    const share = 1 - soften(votes, capOf(group, votes)) / votes;
    for (const standing of STANDINGS) addWeight(lost, standing, share * (group[standing] ?? 0));
  }
  return lost;
}

/** What one side's votes are worth, leaving out the weight that is `waiting`. */
export function cappedVotes(side: Side, direction: Direction, usual: TrafficBaseline, waiting: Weights = {}): number {
  const everyone = totalWeight(side) / FULL_WEIGHT;
  const strangers = everyone - (side.regular ?? 0) / FULL_WEIGHT;
  const byDevice = excess(side.devices, () => 1);
  const byNetwork = excess(side.networks, ({ key }, votes) => {
    const usualVotes = (strangers * usualShare(usual, "network", key)) / 100;
    return 3 + 0.25 * (everyone - votes) + 1.5 * usualVotes;
  });
  // The same votes may be lost for all three reasons, so only the largest loss is taken.
  const left = (standing: Standing): number => {
    const lost = Math.max(byDevice[standing] ?? 0, byNetwork[standing] ?? 0, waiting[standing] ?? 0);
    return Math.max(0, (side[standing] ?? 0) - lost) / FULL_WEIGHT;
  };
  const regulars = left("regular");
  const capOf = (standing: "visitor" | "newcomer"): number => {
    const { base, perRegular } = CAPS[direction][standing];
    return base + perRegular * regulars;
  };
  const launchCap = ((side.launch?.room ?? 0) / FULL_WEIGHT) * (pioneerLimit(usual) / QUIET_WINDOW_LIMIT);
  const judged = (side.cleared ?? 0) + Math.min(1, side.suspect ?? 0);
  return (
    regulars +
    soften(left("visitor"), capOf("visitor")) +
    soften(left("newcomer"), capOf("newcomer")) +
    soften(left("pioneer"), Math.max(launchCap, capOf("visitor"))) +
    judged
  );
}
