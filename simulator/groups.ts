import { DAY, HOUR } from "../src/domain/time.ts";
import type { Dice } from "./dice.ts";
import type { Person } from "./people.ts";
import { HOME, START, type World } from "./world.ts";

/** Accounts made in the half hour before the post, on a network each or on this many in all. */
export function throwaways(world: World, dice: Dice, count: number, networks = Infinity): Person[] {
  return Array.from({ length: count }, (_, i) => {
    const who = world.person(dice, { createdAt: dice.between(START - HOUR / 2, START) });
    return networks === Infinity ? who : { ...who, origin: { ...who.origin, network: `farm${i % networks}` } };
  });
}

/** Accounts made over three years and never used. */
export function idlers(world: World, dice: Dice, count: number): Person[] {
  return Array.from({ length: count }, () =>
    world.person(dice, { createdAt: dice.between(START - 1100 * DAY, START - 30 * DAY) }),
  );
}

/** Real residents with real histories, who are not members at home. */
export function outsiders(world: World, dice: Dice, count: number): Person[] {
  const everyone = world.withStanding(dice, "visitor", Infinity);
  return everyone.filter((who) => !who.joined.has(HOME)).slice(0, count);
}
