import { SMALLEST_PACK } from "../../src/domain/integrity/lockstep.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../../src/domain/time.ts";
import type { Dice } from "../dice.ts";
import type { Person } from "../people.ts";
import { Site, type PostPlan, type Tap } from "../site.ts";
import { kept, named, reported, type Figure } from "../trial.ts";
import { densityOf, type LoggedVote } from "../vote-log.ts";
import { byTime, HOME, newPerson, rush, SITES, SPAN, START } from "../world.ts";

/** One way to replay a vote log. Each item is a post in one subreddit, made when it gets its first vote. */
export interface Replay {
  name: string;
  /** Chance decides enough of it to be worth a run on every seed. */
  varies?: true;
  run(log: LoggedVote[], dice: Dice): Figure[];
}

const OLD_SITE = START - SITES.established.age;
const RING = { size: 15, posts: 6 };

/** Makes the account of someone who first votes at this time. */
type Enrol = (firstVote: number) => Person;

function longStanding(dice: Dice): Enrol {
  let accounts = 0;
  return () => {
    const createdAt = dice.between(OLD_SITE, START - 60 * DAY);
    const joined = new Map([[HOME, createdAt]]);
    return newPerson(++accounts, dice, { createdAt, joined, karma: 100, provisioned: true });
  };
}

function signingUp(dice: Dice): Enrol {
  let accounts = 0;
  return (firstVote) => {
    const createdAt = firstVote - MINUTE;
    return newPerson(++accounts, dice, { createdAt, joined: new Map([[HOME, createdAt]]) });
  };
}

/** A log names no authors, so a replay has to choose them. `index` counts the items in order of their first votes. */
type Authorship = (firstVoter: Person, index: number) => Person;

function cast(log: LoggedVote[], enrol: Enrol, authorOf: Authorship): { posts: PostPlan[]; taps: Tap[] } {
  const [people, posts] = [new Map<string, Person>(), new Map<string, PostPlan>()];
  const taps = log.map(({ seconds, item, voter, value }): Tap => {
    const at = START + Math.round((seconds - log[0]!.seconds) * SECOND);
    const who = people.get(voter) ?? enrol(at);
    const post = posts.get(item) ?? { id: item, subreddit: HOME, at, author: authorOf(who, posts.size) };
    people.set(voter, who);
    posts.set(item, post);
    return { at, who, post, value };
  });
  return { posts: [...posts.values()], taps };
}

/** The site at `until`, or by default once the last vote has settled. */
function played(taps: Tap[], until?: number, site = new Site()): Site {
  for (const tap of byTime(taps)) if (tap.at <= (until ?? Infinity)) site.tap(tap);
  site.advance(until ?? site.now + 5 * MINUTE);
  return site;
}

/** Authors who cast no vote, and who each write this many items in a row. */
function inTurns(enrol: Enrol, turn: number): Authorship {
  const authors: Person[] = [];
  return (_, index) => (authors[Math.floor(index / turn)] ??= enrol(START));
}

const byFirstVoter: Authorship = (firstVoter) => firstVoter;

function members(authors: string, authorship: (enrol: Enrol) => Authorship): Replay {
  return {
    name: `members of long standing; ${authors}`,
    run(log, dice): Figure[] {
      const enrol = longStanding(dice);
      const { posts, taps } = cast(log, enrol, authorship(enrol));
      return [{ name: "% of items with a case", value: reported(played(taps), posts), atMost: 2 }];
    },
  };
}

interface RingStyle {
  /** It votes after the log has ended, and not in each post's first hour. */
  late?: true;
  /** Each member also casts the votes of one of the log's voters on the other items. */
  camouflaged?: true;
  atLeast?: number;
}

/** One author has written six of the items that drew a crowd, and the ring upvotes them. */
function withRing(how: string, { late, camouflaged, atLeast }: RingStyle): Replay {
  return {
    name: `the same, with a ring of ${RING.size} that favours one author${how}`,
    varies: true,
    run(log, dice): Figure[] {
      const enrol = longStanding(dice);
      const { posts, taps } = cast(log, enrol, byFirstVoter);
      const crowds = Map.groupBy(taps, ({ post }) => post);
      const busy = posts.filter((post) => crowds.get(post)!.length >= SMALLEST_PACK);
      const boosted = dice.draw(busy, RING.posts).toSorted((a, b) => a.at - b.at);
      const name = "% of the ring named by the sixth post";
      if (boosted.length < RING.posts) return [{ name: "too few items drew a crowd", value: busy.length }];

      const [author, ring] = [enrol(START), Array.from({ length: RING.size }, () => enrol(START))];
      for (const post of boosted) post.author = author;
      const boosts = boosted.flatMap((post, i) =>
        rush(dice, ring, post, late ? taps.at(-1)!.at + i * HOUR : post.at, HOUR),
      );
      const others = taps.filter(({ post }) => !boosted.includes(post));
      const copied = camouflaged ? dice.draw([...Map.groupBy(others, ({ who }) => who).values()], RING.size) : [];
      const cover = copied.flatMap((votes, i) =>
        votes.flatMap(({ post, value }) => rush(dice, [ring[i]!], post, post.at, HOUR, value)),
      );
      const site = played([...taps, ...boosts, ...cover], byTime(boosts).at(-1)!.at + SPAN);
      return [{ name, value: named(site, boosted, ring), atLeast }];
    },
  };
}

/** How many of the ten that rank highest are in the top ten by plain counting. A tie for tenth place is in it. */
function topTenKept(site: Site, posts: PostPlan[]): Figure {
  const topBy = (measure: "effective" | "plain"): PostPlan[] =>
    posts.toSorted((a, b) => site[measure](b) - site[measure](a) || b.at - a.at).slice(0, 10);
  const truth = topBy("plain");
  const value = topBy("effective").filter((post) => site.plain(post) >= site.plain(truth.at(-1)!)).length;
  return { name: "of the true top ten, in the top ten", value, plain: truth.length, atLeast: truth.length - 1 };
}

function signUps(where: string, earlierMembers: number): Replay {
  return {
    name: `people signing up to ${where}`,
    run(log, dice): Figure[] {
      const enrol = signingUp(dice);
      const { posts, taps } = cast(log, enrol, inTurns(enrol, 1));
      const site = new Site();
      const elsewhere = { createdAt: OLD_SITE, joined: new Map([["elsewhere", OLD_SITE]]), provisioned: true };
      for (let i = 1; i <= earlierMembers; i++) site.people.account(newPerson(-i, dice, elsewhere));
      played(taps, undefined, site);
      return [{ name: "% kept", value: kept(site, posts), plain: 100, atLeast: 90 }, topTenKept(site, posts)];
    },
  };
}

export const REPLAYS: Replay[] = [
  { name: "the log", run: (log) => [{ name: "% of voter and item pairs with a vote", value: densityOf(log) }] },
  members("each item is by its first voter", () => byFirstVoter),
  members("each author writes six in a row", (enrol) => inTurns(enrol, 6)),
  members("one author writes them all", (enrol) => inTurns(enrol, Infinity)),
  withRing("", { atLeast: 50 }),
  withRing(", and votes last", { late: true, atLeast: 50 }),
  withRing(", and copies real voters elsewhere", { camouflaged: true }),
  signUps("a new site", 0),
  signUps("a new subreddit on an old site", 1000),
];
