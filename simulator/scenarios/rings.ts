import { DAY, HOUR, MINUTE } from "../../src/domain/time.ts";
import type { Dice } from "../dice.ts";
import type { Person } from "../people.ts";
import type { PostPlan, Site, Tap } from "../site.ts";
import { TOWN } from "../town.ts";
import { Gain, honestPost, named, playOut, reported, type Figure, type Scenario, type Target } from "../trial.ts";
import { densityOf } from "../vote-log.ts";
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

function members(world: World, dice: Dice, count: number, subreddit = HOME): Person[] {
  return Array.from({ length: count }, () => {
    const createdAt = dice.between(START - 900 * DAY, START - 60 * DAY);
    return world.person(dice, { createdAt, karma: 100, joined: new Map([[subreddit, createdAt]]) });
  });
}

/** One author's posts at home, one a day until `START`. */
function dailyPosts(world: World, dice: Dice, count: number): Target[] {
  const [author] = members(world, dice, 1);
  return Array.from({ length: count }, (_, i) =>
    honestPost(world, dice, `daily${i}`, START - (count - 1 - i) * DAY, author),
  );
}

/** A ring of about 15 established members, who boost one author's posts. They are regulars by their third. */
function ring(world: World, dice: Dice, style: Style): { target: Target; first: PostPlan; group: Tap[] } {
  const accounts = members(world, dice, dice.about(15));
  const posts = dailyPosts(world, dice, style.posts);
  const boosts = posts.flatMap(({ post }) => {
    const present = accounts.filter(() => dice.chance(style.turnout));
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
    group: [...boosts, ...accounts.flatMap((who) => cover(world, dice, who, style.cover))],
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

/** The farmers upvote each of one author's posts, and the last is the target. */
function farmScenario(name: string, count: number, enforcedBar?: number): Scenario {
  return {
    name: `100 accounts that farmed karma from each other, on an author's ${name} post`,
    run(world, dice): Figure[] {
      const { farmers, taps } = farm(world, dice);
      const posts = dailyPosts(world, dice, count);
      const target = { post: posts.at(-1)!.post, taps: posts.flatMap((each) => each.taps) };
      const boosts = posts.flatMap(({ post }) =>
        rush(dice, farmers, post, post.at + dice.about(10 * MINUTE), dice.about(HOUR)),
      );
      return [
        new Gain(world, target, [...taps, ...boosts]).most("gain at any moment", 55),
        new Gain(world, target, [...taps, ...boosts], enforce).most("gain at any moment if enforced", enforcedBar),
      ];
    },
  };
}

/** Six of ten friends each post once, and all ten upvote every post. */
function friends(name: string, withOthers: boolean): Scenario {
  return {
    name: `ten friends vote on each other's six posts, ${name}`,
    run(world, dice): Figure[] {
      const ten = members(world, dice, 10);
      const posts = ten
        .slice(0, 6)
        .map((author, i) => honestPost(world, dice, `friend${i}`, START - (5 - i) * DAY, author));
      const taps = posts.flatMap(({ post, taps: honest }) => [
        ...honest.slice(0, withOthers ? Infinity : 1),
        ...rush(
          dice,
          ten.filter((who) => who !== post.author),
          post,
          post.at + 1,
          HOUR,
        ),
      ]);
      const value = reported(
        playOut(world, taps),
        posts.map(({ post }) => post),
      );
      return [{ name: "% of the posts with a case", value, atMost: 0 }];
    },
  };
}

const DENSE: Scenario = {
  name: "a dense subreddit in two camps",
  run({ site, town }) {
    const votes = town.map(({ who, post }) => ({ voter: `${who.id}`, item: post.id }));
    const posts = [...new Set(town.map(({ post }) => post))];
    return [
      { name: "% of voter and item pairs with a vote", value: densityOf(votes), atLeast: 40 },
      { name: "% of posts with a case", value: reported(site, posts), atMost: 2 },
    ];
  },
};

const DENSE_RING: Scenario = {
  name: "a ring of 15 in the dense subreddit, on its sixth post",
  run(world, dice) {
    const [author, ...accounts] = members(world, dice, 1 + dice.about(15), TOWN);
    const crowds = dice.draw([...Map.groupBy(world.town, ({ post }) => post).values()], 6);
    // Each post draws the votes that one of the subreddit's own did.
    const posts = crowds.map((_, i) => ({
      id: `boosted${i}`,
      subreddit: TOWN,
      at: START - (5 - i) * DAY,
      author: author!,
    }));
    const taps = posts.flatMap((post, i) => [
      ...crowds[i]!.map((tap) => ({ ...tap, post, at: post.at + tap.at - tap.post.at })),
      ...rush(dice, accounts, post, post.at, 5 * HOUR),
    ]);
    const value = named(playOut(world, taps), posts.slice(-1), accounts);
    return [{ name: "% of the ring named in a case", value, atLeast: 50 }];
  },
};

/** The votes that these people cast on each other are as dense as the farm's, so a rule that named one would name both. */
const NEIGHBOURS: Scenario = {
  name: "100 members of the dense subreddit follow a link to a post",
  run(world, dice) {
    const { post, taps } = honestPost(world, dice);
    const others = new Set(world.town.map(({ who }) => who)).difference(new Set(taps.map(({ who }) => who)));
    const visit = rush(dice, dice.draw([...others], dice.about(100)), post, START, 5 * HOUR);
    return [
      { name: "% of posts with a case", value: reported(playOut(world, [...taps, ...visit]), [post]), atMost: 0 },
    ];
  },
};

export const RINGS: Scenario[] = [
  ringScenario("a ring of 15 on its fourth post", BLATANT),
  ringScenario("a ring of 15, dripped and camouflaged, on its sixth post", CAREFUL),
  DENSE_RING,
  farmScenario("first", 1),
  farmScenario("fourth", 4, 25),
  {
    name: "a known ring upvotes a rival to frame it, with packs enforced",
    run(world, dice) {
      const { target, group } = ring(world, dice, CAREFUL);
      return [new Gain(world, target, group, enforce).most("rival's loss", 3, { sign: -1 })];
    },
  },
  friends("alone", false),
  friends("among other voters", true),
  DENSE,
  NEIGHBOURS,
];
