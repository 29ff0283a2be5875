import { HOUR, MINUTE, SECOND } from "../../src/domain/time.ts";
import type { Dice } from "../dice.ts";
import { outsiders } from "../groups.ts";
import type { Person } from "../people.ts";
import { Site, type PostPlan, type Tap } from "../site.ts";
import {
  discountingCases,
  honestPost,
  kept,
  play,
  playOut,
  rankOf,
  reported,
  type Figure,
  type Scenario,
} from "../trial.ts";
import { byTime, HOME, rush, SPAN, START, type World } from "../world.ts";

function unharmed(site: Site, posts: PostPlan[]): Figure[] {
  const cases = posts.reduce((sum, post) => sum + discountingCases(site, post), 0);
  return [
    { name: "% kept", value: kept(site, posts), plain: 100, atLeast: 95 },
    { name: "cases that discount", value: cases, atMost: 0 },
  ];
}

function regularsRush(name: string, count: number, value: 1 | -1, move = (who: Person): Person => who): Scenario {
  return {
    name,
    run(world, dice): Figure[] {
      const { post } = honestPost(world, dice);
      const regulars = world.withStanding(dice, "regular", dice.about(count)).map(move);
      const site = playOut(
        world,
        rush(dice, regulars, post, START + dice.about(10 * MINUTE), dice.about(2 * MINUTE), value),
      );
      return unharmed(site, [post]);
    },
  };
}

/** People who sign up, join and vote within a minute or two. */
function signUps(world: World, dice: Dice, count: number, post: PostPlan, duration: number): Tap[] {
  return Array.from({ length: count }, () => {
    const at = dice.between(post.at, post.at + duration);
    const createdAt = at - dice.between(10 * SECOND, 2 * MINUTE);
    const who = world.person(dice, { createdAt, joined: new Map([[HOME, createdAt]]) });
    return { at, who, post, value: 1 };
  });
}

function launch(site: "3 hours" | "3 days", fresh: number, atLeast?: number): Scenario {
  return {
    name: `a launch crowd of 200 in 2 h on a site ${site} old, ${100 * fresh}% signing up to vote`,
    site,
    run(world, dice): Figure[] {
      const { post } = honestPost(world, dice);
      const [size, duration] = [dice.about(200), dice.about(2 * HOUR)];
      const residents = world.audience(dice, HOME, START, Math.round(size * (1 - fresh)));
      const taps = [
        ...rush(dice, residents, post, START, duration),
        ...signUps(world, dice, size - residents.length, post, duration),
      ];
      return [{ name: "% kept", value: kept(playOut(world, taps), [post]), plain: 100, atLeast }];
    },
  };
}

export const HONEST: Scenario[] = [
  {
    name: "ordinary posts",
    run(world) {
      const posts = world.posts.filter(({ at }) => at > START - 7 * 24 * HOUR && at < START - SPAN);
      const figure = { name: "% with a case that only reports", value: reported(world.site, posts) };
      return [...unharmed(world.site, posts), figure];
    },
  },
  regularsRush("400 regulars in a rush", 400, 1),
  regularsRush("150 regulars behind one NAT", 150, 1, (who) => ({
    ...who,
    origin: { network: "nat", asn: 1, device: null },
  })),
  regularsRush("150 regulars burying a bad post", 150, -1),
  {
    name: "an outside link brings 1,000 votes, 15% from members",
    run(world, dice) {
      const { post, taps } = honestPost(world, dice);
      const [size, from, duration] = [dice.about(1000), START + dice.about(10 * MINUTE), dice.about(HOUR)];
      const members = dice.draw(
        world.residents.filter((who) => who.joined.has(HOME) && who.createdAt < START),
        0.15 * size,
        (who) => who.zeal,
      );
      const known = [...members, ...outsiders(world, dice, 0.5 * size)];
      const crowd = [
        ...rush(
          dice,
          known.filter((who) => !taps.some((tap) => tap.who === who)),
          post,
          from,
          duration,
        ),
        ...signUps(world, dice, Math.round(0.35 * size), { ...post, at: from }, duration).map((tap) => ({
          ...tap,
          post,
        })),
      ];
      const site = world.site.fork();
      const ranks = play(world, site, [...taps, ...crowd], (at) =>
        at > from + duration && at < from + duration + 2 * MINUTE ? rankOf(site, post) : 0,
      );
      const before = kept(site, [post]);
      site.approve(post);
      return [
        { name: "rank as the crowd leaves", value: Math.max(...ranks), atMost: 1, atLeast: 1 },
        { name: "% kept", value: before, plain: 100, atLeast: 30 },
        { name: "% kept once approved", value: kept(site, [post]), plain: 100, atLeast: 80 },
      ];
    },
  },
  launch("3 hours", 0.5, 80),
  launch("3 hours", 1, 80),
  launch("3 days", 0.5, 50),
  launch("3 days", 1),
  {
    name: "a developer's first hour: 60 new accounts on loopback voting at once",
    run(world, dice) {
      const site = new Site();
      const accounts = Array.from({ length: dice.about(60) }, (_, i) => {
        const createdAt = START + i * SECOND;
        const joined = new Map(dice.chance(0.5) ? [[HOME, createdAt]] : []);
        return world.person(dice, { createdAt, joined, origin: { network: null, asn: null, device: null } });
      });
      const posts = accounts.slice(0, 10).map((author, i) => ({ id: `first${i}`, subreddit: HOME, at: START, author }));
      const taps = posts.flatMap((post) =>
        dice.draw(accounts, dice.between(1, accounts.length + 1)).map((who): Tap => {
          const at = START + 80 * SECOND + dice.between(0, 2 * SECOND);
          return { at, who, post, value: dice.chance(0.8) ? 1 : -1 };
        }),
      );
      for (const tap of byTime(taps)) site.tap(tap);
      const errors = [0, 10 * SECOND, 5 * MINUTE].flatMap((wait) => {
        site.advance(site.now + wait);
        return posts.map((post) => ({
          shown: site.score(post).shown - site.plain(post),
          ranked: site.effective(post) - site.plain(post),
        }));
      });
      return [
        { name: "largest error in a score", value: Math.max(...errors.map(({ shown }) => Math.abs(shown))), atMost: 0 },
        {
          name: "largest error in what ranks",
          value: Math.max(...errors.map(({ ranked }) => Math.abs(ranked))),
          atMost: 0,
        },
      ];
    },
  },
];
