import { HOUR } from "../time.ts";
import type { Vote } from "../vote.ts";
import { isInCrowd, treatmentOf, type Burst, type Rulings, type SharedTrait } from "./cases.ts";
import { pioneerLimit, usualShare, windowLimit, type TrafficBaseline } from "./traffic-baseline.ts";
import type { Tally } from "./tally.ts";
import { arrivalsBetween, BURST_WINDOW, latestArrival, type Traffic } from "./traffic.ts";
import { LONGEST_STREAK, traitKey, TRAITS, type Trait, type TraitKey } from "./traits.ts";

const SHARED = 75;
const ABOVE_USUAL = 40;

/** A case stops taking votes, or a rival could use one to cut a post off from honest newcomers for good. */
const JOINING_TIME = HOUR;

const neededShare = (usual: TrafficBaseline, trait: Trait, key: TraitKey): number =>
  Math.max(SHARED, usualShare(usual, trait, key) + ABOVE_USUAL);

export function windowArrivals(traffic: Traffic): number {
  const latest = latestArrival(traffic);
  return arrivalsBetween(traffic, latest - BURST_WINDOW, latest);
}

/** Says from the counters alone whether the log is worth reading. A fast but varied crowd never is. */
export function mayBeBurst({ traffic, up, down }: Tally, usual: TrafficBaseline): boolean {
  if (!traffic || traffic.peakWindow < windowLimit(usual)) return false;
  const crowd = windowArrivals(traffic);
  if (crowd < windowLimit(usual)) return false;
  if (crowd > pioneerLimit(usual) && (up?.launch?.earned || down?.launch?.earned)) return true;
  const neededStreak = Math.min(LONGEST_STREAK / 2, crowd / 5);
  return TRAITS.some((trait) => {
    const leader = traffic.leaders[trait];
    return leader !== undefined && leader[1] >= neededStreak && neededShare(usual, trait, leader[0]) <= 100;
  });
}

function sharedTraits(crowd: Vote[], usual: TrafficBaseline): SharedTrait[] {
  return TRAITS.flatMap((trait) =>
    [...Map.groupBy(crowd, (vote) => traitKey(vote, trait))].flatMap(([key, votes]) => {
      const share = Math.floor((100 * votes.length) / crowd.length);
      if (key === undefined || share < neededShare(usual, trait, key)) return [];
      return [{ trait, key, share, usual: usualShare(usual, trait, key) }];
    }),
  );
}

function pioneerRush(crowd: Vote[], usual: TrafficBaseline): SharedTrait[] {
  const pioneers = crowd.filter((vote) => traitKey(vote, "pioneer")).length;
  const share = Math.floor((100 * pioneers) / crowd.length);
  return pioneers > pioneerLimit(usual) ? [{ trait: "pioneer", key: 1, share, usual: 0 }] : [];
}

function burstIn(crowd: Vote[], end: number, usual: TrafficBaseline): Burst | undefined {
  if (crowd.length < windowLimit(usual)) return undefined;
  const shared = sharedTraits(crowd, usual);
  const traits = shared.length > 0 ? shared : pioneerRush(crowd, usual);
  if (traits.length === 0) return undefined;
  const mostly = (value: number): boolean =>
    100 * crowd.filter((vote) => vote.value === value).length >= SHARED * crowd.length;
  return {
    kind: "burst",
    from: end - BURST_WINDOW,
    // Honest pioneers match a rush too, so it takes in no more of them than it must.
    until: end + (shared.length > 0 ? JOINING_TIME : BURST_WINDOW),
    value: mostly(1) ? 1 : mostly(-1) ? -1 : 0,
    traits,
    crowd: crowd.length,
    usualCrowd: usual.windowPeak ?? 0,
  };
}

/**
 * Looks at the five minutes that ended at `since`, when suspicion arose, and at each later five up to the last vote,
 * so a check that was delayed finds what a prompt one would. Votes that are in a burst already are never in a new
 * one, so a repeated check finds nothing.
 */
export function findBursts(current: Iterable<Vote>, rulings: Rulings, usual: TrafficBaseline, since: number): Burst[] {
  const known = rulings.cases.map(({ finding }) => finding).filter(({ kind }) => kind === "burst");
  const isFree = (vote: Vote): boolean =>
    vote.voter.standing !== "regular" &&
    vote.voter.at > since - BURST_WINDOW &&
    treatmentOf(vote, rulings) === "capped" &&
    !known.some((finding) => isInCrowd(finding, vote));
  let free = Iterator.from(current).filter(isFree).toArray();
  const latest = free.reduce((time, vote) => Math.max(time, vote.voter.at), since);
  const ends = new Set(free.map(({ voter }) => since + Math.ceil((voter.at - since) / BURST_WINDOW) * BURST_WINDOW));
  const bursts: Burst[] = [];
  for (const end of [...ends].map((time) => Math.min(time, latest)).toSorted((a, b) => a - b)) {
    const crowd = free.filter(({ voter }) => voter.at > end - BURST_WINDOW && voter.at <= end);
    const burst = burstIn(crowd, end, usual);
    if (!burst) continue;
    bursts.push(burst);
    free = free.filter((vote) => !isInCrowd(burst, vote));
  }
  return bursts;
}
