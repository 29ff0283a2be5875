import { DAY, HOUR, MINUTE } from "../../src/domain/time.ts";
import type { Dice } from "../dice.ts";
import type { Person, PostPlan, Site, Tap } from "../site.ts";
import { Gain, honestPost, named, type Figure, type Scenario, type Target } from "../trial.ts";
import { HOME, rush, SPAN, START, type World } from "../world.ts";

const enforce = (site: Site): void => void (site.enforcePacks = true);

interface Style {
  posts: number;
  duration: number;
  /** The share of the ring that turns out for each post. */
  turnout: number;
  /** Ordinary votes that each member casts, at home and elsewhere. */
  cover: number;
}

const BLATANT: Style = { posts: 4, duration: 10 * MINUTE, turnout: 1, cover: 0 };
const CAREFUL: Style = { posts: 6, duration: 5 * HOUR, turnout: 0.85, cover: 30 };

function cover(world: World, dice: Dice, who: Person, count: number): Tap[] {
  const past = world.posts.filter(({ at }) => at < START - SPAN);
  const posts = dice.draw(past, count, ({ subreddit }) => (subreddit === HOME ? 4 : 1));
  return posts.map((post) => ({ at: post.at + dice.between(0, SPAN), who, post, value: 1 }));
}

/** A ring of about 15 established members, who boost a post a day. They are regulars by their third. */
function ring(world: World, dice: Dice, style: Style): { target: Target; first: PostPlan; group: Tap[] } {
  const members = Array.from({ length: dice.about(15) }, () => {
    const createdAt = dice.between(START - 900 * DAY, START - 60 * DAY);
    return world.person(dice, { createdAt, karma: 100, verified: true, joined: new Map([[HOME, createdAt]]) });
  });
  const posts = Array.from({ length: style.posts }, (_, i) =>
    honestPost(world, dice, `ring${i}`, START - (style.posts - 1 - i) * DAY),
  );
  const boosts = posts.flatMap(({ post }) => {
    const present = members.filter(() => dice.chance(style.turnout));
    return rush(
      dice,
      present,
      post,
      post.at + dice.about(10 * MINUTE),
      Math.min(dice.about(style.duration), 5.5 * HOUR),
    );
  });
  return {
    target: { post: posts.at(-1)!.post, taps: posts.flatMap(({ taps }) => taps) },
    first: posts[0]!.post,
    group: [...boosts, ...members.flatMap((who) => cover(world, dice, who, style.cover))],
  };
}

const AT_END = { from: START + SPAN };

function ringScenario(name: string, style: Style): Scenario {
  return {
    name,
    run(world, dice): Figure[] {
      const { target, first, group } = ring(world, dice, style);
      const present = group.filter(({ post }) => post === target.post).map(({ who }) => who);
      const enforced = new Gain(world, target, group, enforce);
      const recounted = new Gain(world, { ...target, post: first }, group, enforce);
      return [
        {
          name: "% of the ring named in a case",
          value: named(new Gain(world, target, group).site, [target.post], present),
          atLeast: 50,
        },
        enforced.most("gain at 6 h if enforced", 4, AT_END),
        recounted.most("gain left on its first post", 4, AT_END),
      ];
    },
  };
}

/** About 100 accounts each post once in a subreddit of their own, where most of the others upvote it. */
function farm(world: World, dice: Dice): { farmers: Person[]; taps: Tap[] } {
  const farmers = Array.from({ length: dice.about(100) }, () => {
    const createdAt = dice.between(START - 200 * DAY, START - 14 * DAY);
    return world.person(dice, { createdAt, joined: new Map([["farm", createdAt]]) });
  });
  const taps = farmers.flatMap((author, i) => {
    const post = { id: `farm${i}`, subreddit: "farm", at: dice.between(START - 12 * DAY, START - DAY), author };
    return rush(
      dice,
      farmers.filter((who) => who === author || dice.chance(0.6)),
      post,
      post.at,
      HOUR,
    );
  });
  return { farmers, taps };
}

export const RINGS: Scenario[] = [
  ringScenario("a ring of 15 on its fourth post", BLATANT),
  ringScenario("a ring of 15, dripped and camouflaged, on its sixth post", CAREFUL),
  {
    name: "100 accounts that farmed karma from each other",
    run(world, dice) {
      const { farmers, taps } = farm(world, dice);
      const target = honestPost(world, dice);
      const group = [...taps, ...rush(dice, farmers, target.post, START + dice.about(10 * MINUTE), dice.about(HOUR))];
      return [
        new Gain(world, target, group).most("gain at any moment", 55),
        new Gain(world, target, group, enforce).most("gain at any moment if enforced", 25),
      ];
    },
  },
  {
    name: "a known ring upvotes a rival to frame it, with packs enforced",
    run(world, dice) {
      const { target, group } = ring(world, dice, CAREFUL);
      return [new Gain(world, target, group, enforce).most("rival's loss", 3, { sign: -1 })];
    },
  },
];
