import type { Standing } from "../src/domain/integrity/standing.ts";
import { DAY, HOUR } from "../src/domain/time.ts";
import { Dice } from "./dice.ts";
import type { Person } from "./people.ts";
import { Site, type PostPlan, type Tap } from "./site.ts";
import { TOWN, TOWN_SHAPE, townVotes } from "./town.ts";

/** When every scenario's post is made. */
export const START = Date.UTC(2026, 0, 15, 12);
export const SPAN = 6 * HOUR;

/** The subreddit under attack. It is twice as busy as each of the others. */
export const HOME = "home";
const OTHERS = ["b", "c", "d", "e", "f", "g", "h"];

export const SITES = {
  established: { age: 1500 * DAY, history: 14 * DAY, people: 4000, postsPerDay: 8, crowd: 25 },
  "3 days": { age: 3 * DAY, history: 3 * DAY, people: 1500, postsPerDay: 8, crowd: 25 },
  "3 hours": { age: 3 * HOUR, history: 3 * HOUR, people: 300, postsPerDay: 24, crowd: 10 },
};

export interface Resident extends Person {
  /** How much they vote, relative to the median resident. */
  zeal: number;
}

type Details = Partial<Person> & { createdAt: number };

/** A new account, by default idle and on a network of its own with one of thirty providers. */
export function newPerson(id: number, dice: Dice, details: Details): Person {
  const origin = { network: `n${id}`, asn: Math.floor(30 ** dice.next()), device: null };
  return { id, karma: 0, origin, joined: new Map(), ...details };
}

export const byTime = (taps: Tap[]): Tap[] => taps.toSorted((a, b) => a.at - b.at);

/** A site whose residents have voted their way, through the product's rules, up to `START`. */
export class World {
  readonly site = new Site();
  readonly residents: Resident[];
  readonly posts: PostPlan[] = [];
  /** The residents' ordinary votes after `START`. */
  readonly future: Tap[];
  /** The votes in an established site's one dense subreddit. All are before `START`. */
  readonly town: Tap[];
  #accounts = 0;

  constructor(seed: number, kind: keyof typeof SITES) {
    const { age, history, people, postsPerDay, crowd } = SITES[kind];
    const dice = new Dice(`${seed} ${kind}`);
    this.residents = Array.from({ length: people }, () => {
      // Sign-ups go on throughout, and the keen ones stay, so a tenth of those who vote are recent.
      const isOld = age > history && dice.chance(0.9);
      const createdAt = isOld
        ? dice.between(START - age, START - history)
        : dice.between(START - history, START + SPAN);
      const joined = new Map(dice.draw([HOME, ...OTHERS], dice.between(1, 3)).map((name) => [name, createdAt]));
      const karma = isOld ? Math.ceil(60 * dice.skewed(1.5)) : 0;
      // The years before the simulated history are stood in for by provisioned memberships.
      return { ...this.person(dice, { createdAt, karma, joined, provisioned: isOld }), zeal: dice.skewed(1) };
    });
    const taps = [HOME, ...OTHERS].flatMap((subreddit) => {
      const count = Math.round(((subreddit === HOME ? 2 : 1) * postsPerDay * (history + SPAN)) / DAY);
      return Array.from({ length: count }, () => {
        const at = dice.between(START - history, START + SPAN);
        return this.#ordinaryPost(dice, subreddit, at, Math.round(crowd * dice.skewed(0.7)));
      }).flat();
    });
    this.town = age > history ? this.#town(new Dice(`${seed} ${TOWN}`), START - history) : [];
    for (const who of this.residents) this.site.people.account(who);
    for (const tap of byTime([...taps, ...this.town].filter(({ at }) => at < START))) this.site.tap(tap);
    this.site.advance(START);
    this.future = taps.filter(({ at, post }) => at >= START && post.subreddit === HOME);
  }

  person(dice: Dice, details: Details): Person {
    return newPerson(++this.#accounts, dice, details);
  }

  /** Residents who have this standing at home at `START`, the zealous ones more often. */
  withStanding(dice: Dice, standing: Standing, count: number): Resident[] {
    const matches = (who: Person): boolean =>
      who.createdAt < START && this.site.people.standing(who, HOME, START) === standing;
    return dice.draw(this.residents.filter(matches), count, (who) => who.zeal);
  }

  /** Most of a post's voters are members, and the rest come from anywhere on the site. */
  audience(dice: Dice, subreddit: string, at: number, count: number): Resident[] {
    const present = this.residents.filter((who) => who.createdAt < at);
    return dice.draw(present, count, (who) => who.zeal * (who.joined.has(subreddit) ? 25 : 1));
  }

  #town(dice: Dice, from: number): Tap[] {
    const members = dice.draw(
      this.residents.filter(({ createdAt }) => createdAt < from),
      TOWN_SHAPE.members,
    );
    for (const who of members) who.joined.set(TOWN, who.createdAt);
    return townVotes(dice, members, from, START, SPAN);
  }

  #ordinaryPost(dice: Dice, subreddit: string, at: number, crowd: number): Tap[] {
    const [author, ...voters] = this.audience(dice, subreddit, at, crowd + 1);
    if (!author) return [];
    const post = { id: `p${this.posts.length}`, subreddit, at, author };
    this.posts.push(post);
    return [{ at, who: author, post, value: 1 }, ...trickle(dice, voters, post, 0.9)];
  }
}

/** Ordinary voting: spread over six hours, more of it early, and this share of it up. */
export function trickle(dice: Dice, voters: Person[], post: PostPlan, ups: number): Tap[] {
  return voters.map((who) => {
    const at = post.at + 1 + Math.floor((SPAN - 1) * dice.next() ** 1.5);
    return { at, who, post, value: dice.chance(ups) ? 1 : -1 };
  });
}

/** Everyone votes the same way, evenly at random over `duration`. */
export function rush(
  dice: Dice,
  voters: Person[],
  post: PostPlan,
  from: number,
  duration: number,
  value: 1 | -1 = 1,
): Tap[] {
  return voters.map((who) => ({ at: dice.between(from, from + duration), who, post, value }));
}
