import { HOUR, MINUTE, SECOND } from "../../src/domain/time.ts";
import type { Dice } from "../dice.ts";
import { idlers, outsiders, throwaways } from "../groups.ts";
import type { Person } from "../people.ts";
import type { Site, Tap } from "../site.ts";
import { caseOpenedAt, Gain, honestPost, type Figure, type Scenario, type Target } from "../trial.ts";
import { byTime, rush, SPAN, START, type World } from "../world.ts";

interface Attack {
  target: Target;
  from: number;
  group: Tap[];
  gain: Gain;
}

interface Options {
  value?: 1 | -1;
  /** The target is six hours old, and all its honest votes are in. */
  late?: boolean;
  setUp?: (site: Site) => void;
}

/** The group starts voting on an honest post at about minute 10. */
function attack(world: World, dice: Dice, voters: Person[], duration: number, options: Options = {}): Attack {
  const target = honestPost(world, dice, "target", options.late ? START - SPAN : START);
  const from = START + dice.about(10 * MINUTE);
  const others = voters.filter((who) => who !== target.post.author);
  const group = byTime(rush(dice, others, target.post, from, dice.about(duration), options.value));
  return { target, from, group, gain: new Gain(world, target, group, options.setUp) };
}

function flood(networks: number, late: boolean): Scenario {
  const where = networks === Infinity ? "a network each" : `${networks} networks`;
  return {
    name: `5,000 throwaways in 90 s, on ${where}${late ? ", after all 40 honest votes" : ""}`,
    run(world, dice): Figure[] {
      const voters = throwaways(world, dice, dice.about(5000), networks);
      const { target, group, gain } = attack(world, dice, voters, 75 * SECOND, { late });
      const opened = caseOpenedAt(gain.site, target.post);
      return [
        gain.most("gain at any moment", 8),
        gain.most("gain once the case opens", 3, { from: opened }),
        { name: "seconds from 100th vote to case", value: (opened - group[99]!.at) / SECOND, atMost: 15 },
      ];
    },
  };
}

function downvotes(name: string, duration: number, atMost: number): Scenario {
  return {
    name: `300 outsiders downvote over ${name}`,
    run(world, dice): Figure[] {
      const { gain } = attack(world, dice, outsiders(world, dice, dice.about(300)), duration, { value: -1 });
      return [gain.most("loss at any moment", atMost, { sign: -1 })];
    },
  };
}

function youngFlood(site: "3 days" | "3 hours", atMost: number): Scenario {
  return {
    name: `5,000 throwaways on a site ${site} old`,
    site,
    run(world, dice): Figure[] {
      const { gain, from } = attack(world, dice, throwaways(world, dice, dice.about(5000)), 75 * SECOND);
      return [
        gain.most("gain from 15 s on", atMost, { from: from + 15 * SECOND }),
        gain.most("gain at any moment", undefined),
      ];
    },
  };
}

function framing(name: string, voters: (world: World, dice: Dice) => Person[]): Scenario {
  return {
    name: `${name} upvote a rival to frame it`,
    run: (world, dice) => [
      attack(world, dice, voters(world, dice), 90 * SECOND).gain.most("rival's loss", 3, { sign: -1 }),
    ],
  };
}

export const CROWDS: Scenario[] = [
  flood(20, false),
  flood(Infinity, false),
  flood(20, true),
  flood(Infinity, true),
  {
    name: "5,000 throwaways in 90 s while the queue is down",
    run(world, dice) {
      const setUp = (site: Site): void => void (site.queueIsDown = true);
      const { gain } = attack(world, dice, throwaways(world, dice, dice.about(5000)), 75 * SECOND, { setUp });
      return [gain.most("gain at any moment", undefined)];
    },
  },
  {
    name: "300 throwaways over 5 h",
    run: (world, dice) => [
      attack(world, dice, throwaways(world, dice, dice.about(300)), 5 * HOUR).gain.most("gain at any moment", 22),
    ],
  },
  {
    name: "300 aged, idle accounts in 90 s",
    run(world, dice) {
      const { gain } = attack(world, dice, idlers(world, dice, dice.about(300)), 90 * SECOND);
      return [gain.most("gain at any moment", 15), gain.most("gain from 1 h on", 3, { from: START + HOUR })];
    },
  },
  {
    name: "300 aged outsiders who also vote elsewhere",
    run: (world, dice) => [
      attack(world, dice, outsiders(world, dice, dice.about(300)), 10 * MINUTE).gain.most("gain at any moment", 55),
    ],
  },
  {
    name: "2,000 mixed accounts in 90 s",
    run(world, dice) {
      const voters = [
        ...throwaways(world, dice, dice.about(700)),
        ...idlers(world, dice, dice.about(300)),
        ...outsiders(world, dice, dice.about(1000)),
      ];
      const { gain, from } = attack(world, dice, voters, 90 * SECOND);
      return [gain.most("gain for 10 min", 45, { until: from + 10 * MINUTE }), gain.most("gain at any moment", 80)];
    },
  },
  downvotes("10 min", 10 * MINUTE, 6),
  downvotes("5 h", 5 * HOUR, 16),
  youngFlood("3 days", 3),
  youngFlood("3 hours", 65),
  {
    name: "300 throwaways over 5 h on a site 3 days old",
    site: "3 days",
    run: (world, dice) => [
      attack(world, dice, throwaways(world, dice, dice.about(300)), 5 * HOUR).gain.most(
        "gain at any moment",
        undefined,
      ),
    ],
  },
  framing("5,000 throwaways", (world, dice) => throwaways(world, dice, dice.about(5000))),
  framing("30 throwaways", (world, dice) => throwaways(world, dice, dice.about(30))),
  framing("300 outsiders on one provider", (world, dice) =>
    outsiders(world, dice, dice.about(300)).map((who) => ({
      ...world.person(dice, who),
      origin: { ...who.origin, asn: 1 },
    })),
  ),
];
