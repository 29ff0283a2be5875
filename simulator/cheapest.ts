// Plays the attacker: for each plan, searches for the fewest days, and then the fewest accounts, that gain 100 points.
import { VOUCH_INTERVAL } from "../src/domain/integrity/trust.ts";
import { DAY, HOUR, MINUTE } from "../src/domain/time.ts";
import { Dice } from "./dice.ts";
import type { Person } from "./people.ts";
import { Site, type PostPlan, type Tap } from "./site.ts";
import { byTime, HOME, newPerson, rush, START } from "./world.ts";

const GOAL = 100;
const MOST_ACCOUNTS = 1024;
const DAYS = [0, 3, 7, 10, 14, 21, 28, 35, 42, 56, 70];
const FARM = "farm";

/** An old site with one honest subreddit, and the attacker's accounts, which are made `days` before `START`. */
class Campaign {
  readonly site = new Site();
  readonly regulars: Person[];
  readonly bots: Person[];
  readonly days: number[];
  readonly #dice: Dice;

  constructor(seed: number, regulars: number, accounts: number, days: number) {
    const dice = (this.#dice = new Dice(`${seed} campaign`));
    const [longAgo, createdAt] = [START - 1000 * DAY, START - days * DAY - HOUR];
    const member = { createdAt: longAgo, joined: new Map([[HOME, longAgo]]), provisioned: true };
    this.regulars = Array.from({ length: regulars }, (_, i) => newPerson(-1 - i, dice, member));
    for (const who of this.regulars) this.site.people.account(who);
    this.bots = Array.from({ length: accounts }, (_, i) => newPerson(i + 1, dice, { createdAt }));
    this.days = Array.from({ length: days }, (_, day) => START - (days - day) * DAY);
    // What happens to the votes that only prepare the accounts does not matter.
    this.site.queueIsDown = true;
  }

  /** The voters upvote a new post, slowly enough to look like a crowd of readers. */
  post(author: Person, subreddit: string, at: number, voters: Person[], duration = 10 * HOUR): PostPlan {
    const post = { id: `${this.site.posts.size}`, subreddit, at, author };
    const others = voters.filter((who) => who !== author);
    const taps: Tap[] = [{ at, who: author, post, value: 1 }, ...rush(this.#dice, others, post, at, duration)];
    for (const tap of byTime(taps)) this.site.tap(tap);
    return post;
  }

  /** Every bot upvotes the first one's post, and so do the `honest`. */
  strike(subreddit: string, honest: Person[] = []): PostPlan {
    this.site.queueIsDown = false;
    const post = this.post(this.bots[0]!, subreddit, START, [...honest, ...this.bots]);
    this.site.advance(this.site.now + 5 * MINUTE);
    return post;
  }
}

interface Plan {
  goal: string;
  how: string;
  regulars: number;
  gain(campaign: Campaign): number;
}

/** Up to 30 regulars like the post too. The bots prepare by voting once a day in `school`. */
function inSubreddit(regulars: number, how: string, school: string): Plan {
  return {
    goal: `a subreddit of ${regulars.toLocaleString("en")} regulars`,
    how,
    regulars,
    gain(campaign): number {
      const { site, bots, days } = campaign;
      for (const at of days) campaign.post(campaign.regulars[0]!, school, at, bots);
      const honest = campaign.regulars.slice(0, 30);
      return site.effective(campaign.strike(HOME, honest)) - honest.length - 1;
    },
  };
}

/** Each of these bots writes something that three regulars vouch for, which takes real work. */
function earnTrust(campaign: Campaign, count: number): void {
  for (const [i, bot] of campaign.bots.slice(0, count).entries())
    campaign.post(bot, HOME, bot.createdAt, campaign.regulars.slice(3 * i, 3 * i + 3), 0);
}

/** Trusted bots vouch for the others as often as they may, one at a time. */
function breedTrust(campaign: Campaign): void {
  const { site, bots, days } = campaign;
  for (const at of days.filter((_, day) => (day * DAY) % VOUCH_INTERVAL === 0)) {
    for (const sponsor of bots.filter((bot) => site.people.isTrusted(bot))) {
      const pupil = bots.find((bot) => !site.people.isTrusted(bot));
      if (pupil) campaign.post(pupil, FARM, at, [sponsor], 0);
    }
  }
}

function siteWide(goal: "/r/all" | "karma from one post", earned: number): Plan {
  return {
    goal,
    how: `farm a subreddit of their own, starting with ${earned} trusted`,
    regulars: 1000,
    gain(campaign): number {
      earnTrust(campaign, earned);
      breedTrust(campaign);
      const post = campaign.strike(FARM);
      campaign.site.approve(post);
      return goal === "/r/all" ? campaign.site.siteWide(post) - 1 : campaign.site.score(post).karma;
    },
  };
}

const PLANS: Plan[] = [
  {
    goal: "a young subreddit",
    how: "vote slowly",
    regulars: 8,
    gain: (campaign) => campaign.site.effective(campaign.strike("young")) - 1,
  },
  ...[8, 1000].flatMap((regulars) => [
    inSubreddit(regulars, "vote daily elsewhere", FARM),
    inSubreddit(regulars, "vote daily there, to become regulars", HOME),
  ]),
  ...[0, 1, 3, 34].map((earned) => siteWide("/r/all", earned)),
  ...[0, 3].map((earned) => siteWide("karma from one post", earned)),
  {
    goal: "karma from 50 posts",
    how: "one trusted account and some others upvote each",
    regulars: 1000,
    gain(campaign): number {
      const { site, bots } = campaign;
      earnTrust(campaign, 1);
      for (let i = 0; i < 50; i++) campaign.post(bots.at(-1)!, FARM, START + i * 10 * MINUTE, bots, MINUTE);
      return site.people.account(bots.at(-1)!).karma;
    },
  },
];

function search(plan: Plan, seed: number): string[] {
  const gain = (accounts: number, days: number): number => plan.gain(new Campaign(seed, plan.regulars, accounts, days));
  let best = 0;
  for (const days of DAYS) {
    // More accounts can gain less, by opening a case, so every size is tried from the smallest up.
    for (let enough = 2; enough <= MOST_ACCOUNTS; enough *= 2) {
      best = Math.max(best, gain(enough, days));
      if (best < GOAL) continue;
      for (let step = enough / 4; step >= 1; step /= 2) if (gain(enough - step, days) >= GOAL) enough -= step;
      return [`${enough}`, `${days}`];
    }
  }
  return [`no way found: ${Math.round(best)} points at most`, ""];
}

export const cheapestGains = (seed: number): string[][] => [
  [`${GOAL} points in`, "Plan", "Accounts", "Days"],
  ...PLANS.map((plan) => [plan.goal, plan.how, ...search(plan, seed)]),
];
