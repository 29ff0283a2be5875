import type { Pack } from "./cases.ts";

export const SAMPLED_VOTERS = 400;
export const SAMPLED_VOTES = 128;
export const SMALLEST_PACK = 6;

const SMALLEST_OVERLAP = 5;
const FEWEST_OCCASIONS = 3;

/** How much two crowds must overlap: as a share of the smaller, and against chance. */
const PLAIN_LINK = { share: 1 / 4, timesChance: 5 };
const FAINT_LINK = { share: 1 / 8, timesChance: 2.5 };

/** Each candidate costs a look-up of its crowd. */
const MOST_CANDIDATES = 40;
const MOST_CLUSTERS = 8;

/** Chance is judged as if at least this many accounts could have voted, since a small subreddit has visitors too. */
const SMALLEST_PUBLIC = 1000;

/** An account is in a pack only if its habits would put it on so many linked occasions less often than this. */
const COINCIDENCE = 0.01;

/** A pack turns out this many times more than its habits say, or up to `MOST_LIFT` times that if everyone else does too. */
const TIMES_HABIT = 5;
const MOST_LIFT = 2.5;

/** An item that an account voted on, and which way. A thread is one occasion, however many of its comments it is. */
export interface PastVote {
  /** Names the item and the direction. */
  key: string;
  thread: string;
}

/** A sampled voter's recent votes, outside the thread being checked. */
export interface History {
  account: number;
  pastVotes: PastVote[];
}

export interface Overlap extends PastVote {
  accounts: number[];
}

/** Every other item these voters voted on, with those of them who did, the most shared first. */
export function overlapsOf(histories: History[]): Overlap[] {
  const overlaps = new Map<string, Overlap>();
  for (const { account, pastVotes } of histories) {
    for (const { key, thread } of pastVotes) {
      const overlap = overlaps.get(key);
      if (overlap) overlap.accounts.push(account);
      else overlaps.set(key, { key, thread, accounts: [account] });
    }
  }
  return [...overlaps.values()].toSorted((a, b) => b.accounts.length - a.accounts.length);
}

const threadCount = (overlaps: Overlap[]): number => new Set(overlaps.map(({ thread }) => thread)).size;

/** The threads among these overlaps that each account was on. */
function attendance(overlaps: Overlap[]): Map<number, Set<string>> {
  const threads = new Map<number, Set<string>>();
  for (const { thread, accounts } of overlaps) {
    for (const account of accounts) threads.set(account, (threads.get(account) ?? new Set<string>()).add(thread));
  }
  return threads;
}

/** The items whose crowds must be looked up. Usually there are none, since no pack could come of them. */
export function candidatesOf(overlaps: Overlap[]): Overlap[] {
  const candidates = overlaps.slice(0, MOST_CANDIDATES).filter(({ accounts }) => accounts.length >= SMALLEST_OVERLAP);
  const often = [...attendance(candidates).values()].filter((threads) => threads.size >= FEWEST_OCCASIONS);
  return often.length >= SMALLEST_PACK ? candidates : [];
}

export interface Crowds {
  /** How many voted on the item being checked, and how many of those were sampled. */
  voters: number;
  sampled: number;
  /** How many voted the same way on each candidate, by key. */
  others: Map<string, number>;
  regulars: number;
}

function isLinked({ key, accounts }: Overlap, crowds: Crowds, link: typeof PLAIN_LINK): boolean {
  const { voters, sampled, others, regulars } = crowds;
  const other = others.get(key);
  if (other === undefined) return false;
  const shared = (accounts.length * voters) / sampled;
  const chance = (voters * other) / Math.max(SMALLEST_PUBLIC, regulars);
  return shared >= link.share * Math.min(voters, other) && shared >= link.timesChance * chance;
}

/** A larger crowd makes a link weaker, so a candidate that fails by an earlier count need not be counted again. */
export const mayBeLinked = (overlap: Overlap, earlier: Crowds): boolean =>
  !earlier.others.has(overlap.key) || isLinked(overlap, earlier, FAINT_LINK);

/** The chance of `hits` or more in `tries`, at `rate` each. */
function binomialTail(hits: number, tries: number, rate: number): number {
  let [term, fewer] = [(1 - rate) ** tries, 0];
  for (let count = 0; count < hits; count++) {
    fewer += term;
    term *= ((tries - count) / (count + 1)) * (rate / (1 - rate));
  }
  return 1 - fewer;
}

/** For each account, the number of sampled voters on each of these overlaps that it is on, summed. */
function company(overlaps: Overlap[]): { met: Map<number, number>; pastVotes: number } {
  const met = new Map<number, number>();
  let pastVotes = 0;
  for (const { accounts } of overlaps) {
    pastVotes += accounts.length;
    for (const account of accounts) met.set(account, (met.get(account) ?? 0) + accounts.length);
  }
  return { met, pastVotes };
}

export interface Lockstep {
  pack: Pack;
  /** The linked items that the pack was on, each with the members who were. */
  occasions: Overlap[];
}

/** The share of the linked occasions that an account was on, and the share that its other votes would suggest. */
interface Turnout {
  account: number;
  rate: number;
  habit: number;
}

function timesHabit(turnouts: Turnout[]): number {
  const total = (part: "rate" | "habit"): number => turnouts.reduce((sum, turnout) => sum + turnout[part], 0);
  return total("rate") / Math.max(total("habit"), 0.01);
}

/** `habits` says how often each account is found wherever another of these voters goes, apart from the linked items. */
function packOn(linked: Overlap[], habits: Map<number, number>): Lockstep | undefined {
  const [threads, attended] = [threadCount(linked), attendance(linked)];
  const [together, others]: [Turnout[], Turnout[]] = [[], []];
  for (const [account, habit] of habits) {
    const count = attended.get(account)?.size ?? 0;
    const isMember = count >= FEWEST_OCCASIONS && binomialTail(count, threads, habit) < COINCIDENCE;
    (isMember ? together : others).push({ account, rate: count / threads, habit });
  }
  // Popular items draw everyone out, the keenest most of all, and that is no pack.
  const lift = Math.min(MOST_LIFT, Math.max(1, timesHabit(others)));
  if (together.length < SMALLEST_PACK || timesHabit(together) < TIMES_HABIT * lift) return undefined;
  const members = new Set(together.map(({ account }) => account));
  const occasions = linked
    .map((overlap) => ({ ...overlap, accounts: overlap.accounts.filter((account) => members.has(account)) }))
    .filter(({ accounts }) => accounts.length >= SMALLEST_PACK);
  if (threadCount(occasions) < FEWEST_OCCASIONS) return undefined;
  const accounts = [...members].toSorted((a, b) => a - b);
  return { pack: { kind: "lockstep", accounts, occasions: threadCount(occasions) }, occasions };
}

/** A ring that hides among honest voters leaves only faint links, but the same accounts are on all of them. */
function clusters(faint: Overlap[]): Overlap[][] {
  return faint.slice(0, MOST_CLUSTERS).map((seed) => {
    const core = new Set(seed.accounts);
    return faint.filter(({ accounts }) => accounts.filter((account) => core.has(account)).length > core.size / 2);
  });
}

/** The largest pack among an item's voters. Someone who votes on everything is on every link, and is in no pack. */
export function findPack(overlaps: Overlap[], crowds: Crowds): Lockstep | undefined {
  const faint = overlaps.filter((overlap) => isLinked(overlap, crowds, FAINT_LINK));
  if (threadCount(faint) < FEWEST_OCCASIONS) return undefined;
  const plain = faint.filter((overlap) => isLinked(overlap, crowds, PLAIN_LINK));
  // A much-shared item whose crowd was not looked up may be one more link, so it says nothing about habits.
  const isKnown = ({ key, accounts }: Overlap): boolean =>
    crowds.others.has(key) || accounts.length < Math.max(SMALLEST_OVERLAP, crowds.sampled / 3);
  const everywhere = company(overlaps.filter(isKnown));
  const packs = [plain, ...clusters(faint)].flatMap((linked) => {
    const there = company(linked);
    // The head start keeps a handful of votes from looking like a habit.
    const pastVotes = everywhere.pastVotes - there.pastVotes + 10 * crowds.sampled;
    const habitOf = (account: number, met: number): number =>
      Math.min(0.99, (met - (there.met.get(account) ?? 0)) / pastVotes);
    return (
      packOn(linked, new Map(everywhere.met.entries().map(([account, met]) => [account, habitOf(account, met)]))) ?? []
    );
  });
  return packs.toSorted((a, b) => b.pack.accounts.length - a.pack.accounts.length)[0];
}
