import type { Vote, VoteValue } from "../vote.ts";
import { isInCase, treatmentOf, type Rulings, type Treatment } from "./cases.ts";
import { QUIET_WINDOW_LIMIT } from "./traffic-baseline.ts";
import { FULL_WEIGHT, isSheltered, weightOf } from "./standing.ts";
import { BURST_WINDOW, moveWaiting, noteArrival, startTraffic, type Traffic } from "./traffic.ts";
import { addToGroup, addWeight, type Group, type Weights } from "./weights.ts";

/** The votes in one direction. The weights by standing are those of the votes that caps apply to. */
export interface Side extends Weights {
  /** Every vote that is not void, the author's aside. */
  votes: number;
  suspect?: number;
  cleared?: number;
  /** How many of the votes are from untrusted accounts, and how many vouch for the author. */
  untrusted?: number;
  vouches?: number;
  networks?: Group[];
  devices?: Group[];
  /** Sheltered votes earn `room` under their cap as they vote, but only so much in the five minutes from `since`. */
  launch?: { room: number; since: number; earned: number };
}

export interface Baseline {
  ups: number;
  downs: number;
}

/**
 * An item's counters, stored as JSON. Their size is bounded whatever the number of votes, and they depend on nothing
 * but the log and the item's rulings: neither the clock nor the subreddit's traffic is read until a score is wanted.
 */
export interface Tally {
  baseline?: Baseline;
  /** The author's vote. */
  own?: VoteValue;
  up?: Side;
  down?: Side;
  traffic?: Traffic;
  /** How many votes each case holds, by its number. */
  inCases?: Record<number, number>;
  /** When the latest vote was cast or changed. */
  at?: number;
}

export const startTally = ({ ups, downs }: Baseline): Tally => (ups || downs ? { baseline: { ups, downs } } : {});

function earnRoom(side: Side, { voter, at }: Vote): void {
  const launch = (side.launch ??= { room: 0, since: at, earned: 0 });
  if (at >= launch.since + BURST_WINDOW) Object.assign(launch, { since: at, earned: 0 });
  // A vote with no address comes from a developer's own machine, which no rule about floods is meant for.
  if (voter.network !== undefined) {
    if (launch.earned >= QUIET_WINDOW_LIMIT * FULL_WEIGHT) return;
    launch.earned += weightOf(voter);
  }
  launch.room += weightOf(voter);
}

function move(tally: Tally, vote: Vote, treatment: Treatment, sign: 1 | -1): void {
  if (treatment === "void" || vote.value === 0) return;
  if (treatment === "own") {
    tally.own = sign === 1 ? vote.value : 0;
    return;
  }
  const direction = vote.value === 1 ? "up" : "down";
  const side = (tally[direction] ??= { votes: 0 });
  side.votes += sign;
  if (vote.voter.untrusted) side.untrusted = (side.untrusted ?? 0) + sign;
  if (vote.voter.vouches && treatment !== "suspect") side.vouches = (side.vouches ?? 0) + sign;
  if (treatment !== "capped") {
    side[treatment] = (side[treatment] ?? 0) + sign;
    return;
  }
  const { standing, network, device } = vote.voter;
  const change = sign * weightOf(vote.voter);
  addWeight(side, standing, change);
  if (network !== undefined) addToGroup((side.networks ??= []), network, standing, change);
  if (device !== undefined) addToGroup((side.devices ??= []), device, standing, change);
  if (sign === 1 && isSheltered(vote.voter)) earnRoom(side, vote);
  if (standing !== "regular" && tally.traffic) moveWaiting(tally.traffic, vote, direction, sign);
}

/** Moves the tally by new minus old. `previous` is the account's current vote, which `next` supersedes. */
export function countVote(tally: Tally, previous: Vote | undefined, next: Vote, rulings: Rulings): void {
  const treatment = treatmentOf(next, rulings);
  if (previous) move(tally, previous, treatmentOf(previous, rulings), -1);
  else if (treatment === "capped" && next.voter.standing !== "regular") {
    noteArrival((tally.traffic ??= startTraffic()), next);
  }
  move(tally, next, treatment, 1);
  for (const found of rulings.cases) {
    const change =
      Number(isInCase(found, next, rulings)) - Number(previous !== undefined && isInCase(found, previous, rulings));
    const counts = (tally.inCases ??= {});
    counts[found.number] = (counts[found.number] ?? 0) + change;
  }
  tally.at = Math.max(tally.at ?? 0, next.at);
}

/** Ups and downs at face value, without void votes. */
export function faceValue({ baseline, own, up, down }: Tally): Baseline {
  return {
    ups: (baseline?.ups ?? 0) + (own === 1 ? 1 : 0) + (up?.votes ?? 0),
    downs: (baseline?.downs ?? 0) + (own === -1 ? 1 : 0) + (down?.votes ?? 0),
  };
}

/** How many accounts besides the author have a current vote. */
export const voterCount = ({ up, down }: Tally): number => (up?.votes ?? 0) + (down?.votes ?? 0);
