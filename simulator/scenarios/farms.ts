// Attackers who do what members do: they join, found subreddits, moderate them, and keep turning up.
import { DAY, HOUR, MINUTE, SECOND } from "../../src/domain/time.ts";
import type { Dice } from "../dice.ts";
import { throwaways } from "../groups.ts";
import type { Person } from "../people.ts";
import type { PostPlan, Site, Tap } from "../site.ts";
import { discountingCases, Gain, honestPost, playOut, type Figure, type Scenario } from "../trial.ts";
import { byTime, HOME, rush, START, trickle, type World } from "../world.ts";

const [SMALL, FARM] = ["small", "farm"];

const aCase = (site: Site, post: PostPlan): Figure => ({
  name: "cases that discount",
  value: discountingCases(site, post),
  atLeast: 1,
});

function aged(world: World, dice: Dice, count: number, details: Partial<Person>): Person[] {
  return Array.from({ length: count }, () =>
    world.person(dice, { createdAt: dice.between(START - 1100 * DAY, START - 60 * DAY), ...details }),
  );
}

function joiners(how: string, duration: number, value: 1 | -1, atMost: number): Scenario {
  return {
    name: `500 aged accounts join a subreddit of 8 regulars, and ${how}`,
    run(world, dice): Figure[] {
      const regulars = aged(world, dice, 8, { joined: new Map([[SMALL, START - 60 * DAY]]), provisioned: true });
      const post = { id: "target", subreddit: SMALL, at: START, author: regulars[0]! };
      const taps = [...rush(dice, [post.author], post, START, 0), ...rush(dice, regulars.slice(1), post, START, HOUR)];
      const crowd = aged(world, dice, dice.about(500), { karma: 25, joined: new Map([[SMALL, START]]) });
      const group = rush(dice, crowd, post, START + dice.about(10 * MINUTE), dice.about(duration), value);
      const gain = new Gain(world, { post, taps }, group, ({ people }) => regulars.map((who) => people.account(who)));
      const most = gain.most(`${value === 1 ? "gain" : "loss"} at any moment`, atMost, { sign: value });
      return duration < HOUR ? [most, aCase(gain.site, post)] : [most];
    },
  };
}

/** Each day for 30 days, until three days before `START`, all of them upvote a post in a subreddit of their own. */
function settle(dice: Dice, site: Site, farmers: Person[]): void {
  site.queueIsDown = true;
  for (const [day, author] of farmers.slice(0, 30).entries()) {
    const post = { id: `filler${day}`, subreddit: FARM, at: START - (33 - day) * DAY, author };
    for (const tap of byTime(rush(dice, farmers, post, post.at, 5 * HOUR))) site.tap(tap);
  }
  site.queueIsDown = false;
}

/** The founder of a subreddit has a crowd upvote a post there, and then uses a moderator's powers on it. */
function founder(name: string, power: "approve" | "dismissCases", isSettled: boolean): Scenario {
  return {
    name: `a subreddit's founder ${name}`,
    run(world, dice): Figure[] {
      const size = dice.about(1000);
      const [author, ...crowd] = isSettled ? aged(world, dice, size, {}) : throwaways(world, dice, size);
      const post = { id: "farmed", subreddit: FARM, at: START, author: author! };
      const honest = honestPost(world, dice).post;
      const readers = world.audience(dice, HOME, START, 21).filter((who) => who !== honest.author);
      const taps: Tap[] = [
        ...[post, honest].flatMap((plan) => rush(dice, [plan.author], plan, START, 0)),
        ...trickle(dice, readers.slice(0, 19), honest, 1),
        ...rush(dice, crowd, post, START + MINUTE, 90 * SECOND),
      ];
      const site = playOut(world, taps, (fork) => isSettled && settle(dice, fork, crowd));
      site[power](post);
      const plain = site.plain(post);
      return [
        { name: "score in /r/all", value: site.siteWide(post), plain },
        {
          name: "lead over an honest post of 20",
          value: site.siteWide(post) - site.siteWide(honest),
          plain: plain - site.plain(honest),
          atMost: -1,
        },
        { name: "karma", value: site.score(post).karma, plain: plain - 1, atMost: 10 },
      ];
    },
  };
}

const RAID: Scenario = {
  name: "those 1,000 regulars join an honest subreddit, wait 3 days, and upvote together",
  run(world, dice) {
    const farmers = aged(world, dice, dice.about(1000), { joined: new Map([[HOME, START - 3 * DAY]]) });
    const target = honestPost(world, dice);
    const group = rush(dice, farmers, target.post, START + dice.about(10 * MINUTE), dice.about(10 * MINUTE));
    const gain = new Gain(world, target, group, (site) => settle(dice, site, farmers));
    return [gain.most("gain at any moment", 55), aCase(gain.site, target.post)];
  },
};

export const FARMS: Scenario[] = [
  joiners("upvote at once", 90 * SECOND, 1, 15),
  joiners("upvote over 5 h", 5 * HOUR, 1, 30),
  joiners("downvote at once", 90 * SECOND, -1, 16),
  joiners("downvote over 5 h", 5 * HOUR, -1, 16),
  founder("approves a post that 1,000 throwaways upvote", "approve", false),
  founder("dismisses the case instead", "dismissCases", false),
  founder("has 1,000 regulars of 30 days upvote a post", "approve", true),
  RAID,
];
