// A pack is a group that keeps voting one way on one author, far more than the same item's other voters do.
import { type ItemRef, THE_POST } from "../ids.ts";
import type { Pack } from "./cases.ts";

export const SAMPLED_VOTERS = 400;
export const SAMPLED_VOTES = 128;
export const SAMPLED_WRITINGS = 100;

/** How many of the author's earlier threads are compared, and on how many of them a member must have voted. */
const OCCASIONS = 5;
export const FEWEST_OCCASIONS = 3;

/** A pack has this many members, plus a share of the crowd, since a large crowd holds more coincidences. */
export const SMALLEST_PACK = 6;
const SHARE_OF_CROWD = 0.02;

/** Chance must match each member's turnout less often than this, and the average member's. */
const COINCIDENCE = { each: 1 / 20, average: 1 / 250 };

const BLOC = { members: 12, shareOfCrowd: 0.8 };

/** The other voters' figures start from these, since there may be few such voters, or none. */
const HEAD_START = { hits: 2, threads: 10 };

/** Each voter's habit is measured on this many other authors' threads, the nearest in time to the compared ones. */
const NEIGHBOURS = 15;
const HABIT_HEAD_START = { votes: 0.6, threads: 2 };

export interface PlacedItem extends ItemRef {
  subreddit: string;
}

export interface PastVote extends PlacedItem {
  value: number;
}

export interface Voter {
  account: number;
  /** Their vote on the item being checked. */
  value: number;
}

export interface History extends Voter {
  /** Their recent votes, outside that item's thread. */
  pastVotes: PastVote[];
}

export interface Lockstep {
  pack: Pack;
  /** The author's earlier items, each with the members who voted on it. */
  occasions: (ItemRef & { accounts: number[] })[];
}

/** In how many threads an account voted the way it did here: the compared ones, and those plus other authors'. */
interface Turnout {
  account: number;
  hits: number;
  threads: number;
  /** The share of the neighbouring threads that it voted in, either way. */
  habit: number;
}

interface Found {
  members: Turnout[];
  chance?: number;
}

const idOf = ({ post, item }: ItemRef): number => (item === THE_POST ? post : item);

/** Only what came before an item is compared, since each of its voters could have seen that. */
export const writtenBefore = (checked: ItemRef, written: PlacedItem[]): PlacedItem[] =>
  written.filter((ref) => ref.post !== checked.post && idOf(ref) < idOf(checked));

/** The chance of `hits` or more in `tries`, at `rate` each. */
function binomialTail(hits: number, tries: number, rate: number): number {
  if (hits === 0 || rate >= 1) return 1;
  if (hits > tries) return 0;
  return rate * binomialTail(hits - 1, tries - 1, rate) + (1 - rate) * binomialTail(hits, tries - 1, rate);
}

function nearest(threads: Set<number>, to: ItemRef[]): Set<number> {
  const distances = [...threads].map((id) => ({ id, gap: Math.min(...to.map(({ post }) => Math.abs(post - id))) }));
  const closest = distances.toSorted((a, b) => a.gap - b.gap).slice(0, NEIGHBOURS);
  return new Set(closest.map(({ id }) => id));
}

const total = (turnouts: Turnout[], part: "hits" | "threads"): number =>
  turnouts.reduce((sum, turnout) => sum + turnout[part], 0);

/**
 * Chance is the share of their votes that everyone but the suspects gave the author. A suspect whom it explains joins
 * everyone else, and it is measured again, so a popular author's readers clear one another.
 */
function packAmong(suspects: Turnout[], crowd: Turnout[], tries: number): Found | null {
  if (suspects.length < SMALLEST_PACK + SHARE_OF_CROWD * crowd.length) return null;
  const others = (part: "hits" | "threads"): number => HEAD_START[part] + total(crowd, part) - total(suspects, part);
  const chance = others("hits") / others("threads");
  const oddsOf = ({ hits, threads, habit }: Turnout): number =>
    binomialTail(hits, tries, Math.max(habit, (chance * threads) / tries));
  const members = suspects.filter((suspect) => oddsOf(suspect) < COINCIDENCE.each);
  if (members.length < suspects.length) return packAmong(members, crowd, tries);
  const average = Math.exp(members.reduce((sum, member) => sum + Math.log(oddsOf(member)), 0) / members.length);
  return average < COINCIDENCE.average ? { members, chance } : null;
}

/** Where one author writes nearly everything, nothing says what chance is. Only a crowd that is plainly a bloc counts. */
function blocAmong(crowd: Turnout[], tries: number): Found | null {
  const members = crowd.filter(({ hits, threads }) => hits === tries && threads === hits);
  return members.length >= Math.max(BLOC.members, BLOC.shareOfCrowd * crowd.length) ? { members } : null;
}

/** The packs among an item's upvoters and among its downvoters. `written` is its author's work, newest first. */
export function findPacks(checked: ItemRef, written: PlacedItem[], histories: History[]): Lockstep[] {
  const ownIds = new Set(written.map(idOf));
  const isOwn = (vote: PastVote): boolean => ownIds.has(idOf(vote));
  const votesOn = Map.groupBy(
    histories.flatMap(({ account, pastVotes }) => pastVotes.filter(isOwn).map((vote) => ({ account, ...vote }))),
    idOf,
  );
  // A thread is one occasion. Items that this crowd passed over are skipped, or an author could hide behind filler.
  const compared = writtenBefore(checked, written)
    .filter((ref) => (votesOn.get(idOf(ref))?.length ?? 0) >= SMALLEST_PACK)
    .filter((ref, i, refs) => refs.findIndex(({ post }) => post === ref.post) === i)
    .slice(0, OCCASIONS);
  if (compared.length < FEWEST_OCCASIONS) return [];
  // Votes in other subreddits would be free cover for a ring, and would make locals look biased beside visitors.
  const subreddits = new Set(compared.map(({ subreddit }) => subreddit));
  const isOther = (vote: PastVote): boolean => subreddits.has(vote.subreddit) && !isOwn(vote);
  const threadsOf = (votes: PastVote[]): Set<number> => new Set(votes.filter(isOther).map(({ post }) => post));
  const neighbours = nearest(threadsOf(histories.flatMap(({ pastVotes }) => pastVotes)), compared);

  return [...Map.groupBy(histories, ({ value }) => value)].flatMap(([value, voters]): Lockstep | [] => {
    const backed = compared.map((ref) => {
      const alike = votesOn.get(idOf(ref))!.filter((vote) => vote.value === value);
      return { post: ref.post, item: ref.item, by: new Set(alike.map(({ account }) => account)) };
    });
    const crowd = voters.map(({ account, pastVotes }): Turnout => {
      const hits = backed.filter(({ by }) => by.has(account)).length;
      const threads = hits + threadsOf(pastVotes.filter((vote) => vote.value === value)).size;
      const nearby = threadsOf(pastVotes).intersection(neighbours).size;
      const habit = (nearby + HABIT_HEAD_START.votes) / (neighbours.size + HABIT_HEAD_START.threads);
      return { account, hits, threads, habit };
    });
    const suspects = crowd.filter(({ hits }) => hits >= FEWEST_OCCASIONS);
    const tries = compared.length;
    const found = (neighbours.size > 0 ? packAmong(suspects, crowd, tries) : null) ?? blocAmong(crowd, tries);
    if (!found) return [];

    const accounts = found.members.map(({ account }) => account).toSorted((a, b) => a - b);
    const occasions = backed
      .map(({ by, ...ref }) => ({ ...ref, accounts: accounts.filter((account) => by.has(account)) }))
      .filter((occasion) => occasion.accounts.length >= SMALLEST_PACK);
    const share = total(found.members, "hits") / total(found.members, "threads");
    const pack: Pack = { kind: "lockstep", accounts, occasions: compared.length };
    if (found.chance) pack.bias = { value, share: Math.round(100 * share), chance: Math.ceil(100 * found.chance) };
    return { pack, occasions };
  });
}
