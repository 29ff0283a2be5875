import { MINUTE, SECOND } from "../time.ts";
import type { Vote } from "../vote.ts";
import { isSheltered, STANDINGS, weightOf } from "./standing.ts";
import { followLeaders, type Leaders } from "./traits.ts";
import { addWeight, type Weights } from "./weights.ts";

export type Direction = "up" | "down";
export const DIRECTIONS = ["up", "down"] as const;

export interface Waiting extends Weights {
  votes: number;
}

/** The non-regular votes first cast in ten seconds. `up` and `down` go once those votes can no longer be waiting. */
interface Slot extends Partial<Record<Direction, Waiting>> {
  /** The latest of them. */
  at: number;
  arrivals: number;
}

/** An item's non-regular traffic. An account arrives once, however often it changes its vote. */
export interface Traffic {
  arrivals: number;
  /** The last five minutes, oldest first. */
  slots: Slot[];
  peakMinute: number;
  peakWindow: number;
  leaders: Leaders;
}

const SLOT = 10 * SECOND;
const WAIT = MINUTE;
/** Each release with no vote to carry it costs an alarm. */
const RELEASED_TOGETHER = 30 * SECOND;
export const BURST_WINDOW = 5 * MINUTE;

const slotNumber = (time: number): number => Math.floor(time / SLOT);

export const startTraffic = (): Traffic => ({ arrivals: 0, slots: [], peakMinute: 0, peakWindow: 0, leaders: {} });

export const latestArrival = (traffic: Traffic): number => traffic.slots.at(-1)?.at ?? 0;

export function arrivalsBetween(traffic: Traffic, after: number, until: number): number {
  return traffic.slots.reduce((sum, slot) => (slot.at > after && slot.at <= until ? sum + slot.arrivals : sum), 0);
}

export function noteArrival(traffic: Traffic, vote: Vote): void {
  const { at } = vote.voter;
  const index = traffic.slots.findLastIndex((slot) => slotNumber(slot.at) <= slotNumber(at));
  const slot = traffic.slots[index];
  if (slot && slotNumber(slot.at) === slotNumber(at)) {
    slot.at = Math.max(slot.at, at);
    slot.arrivals += 1;
  } else {
    traffic.slots.splice(index + 1, 0, { at, arrivals: 1 });
  }
  const latest = latestArrival(traffic);
  if (slot !== traffic.slots.at(-1)) {
    traffic.slots = traffic.slots
      .filter((kept) => kept.at > latest - BURST_WINDOW)
      .map((kept) => (kept.at > latest - WAIT ? kept : { at: kept.at, arrivals: kept.arrivals }));
  }
  traffic.arrivals += 1;
  traffic.peakMinute = Math.max(traffic.peakMinute, arrivalsBetween(traffic, latest - MINUTE, latest));
  traffic.peakWindow = Math.max(traffic.peakWindow, arrivalsBetween(traffic, latest - BURST_WINDOW, latest));
  followLeaders(traffic.leaders, vote);
}

/** Adds a vote to the slot it was first cast in, or takes it out, while that slot may still be waiting. */
export function moveWaiting(traffic: Traffic, { voter }: Vote, direction: Direction, sign: 1 | -1): void {
  if (isSheltered(voter)) return;
  const slot = traffic.slots.findLast(({ at }) => slotNumber(at) === slotNumber(voter.at));
  if (!slot || slot.at <= latestArrival(traffic) - WAIT) return;
  const waiting = (slot[direction] ??= { votes: 0 });
  waiting.votes = Math.max(0, waiting.votes + sign);
  addWeight(waiting, voter.standing, sign * weightOf(voter));
}

export interface Settling extends Record<Direction, Waiting> {
  /** When the first of these votes, and those close behind it, have waited long enough. */
  until: number;
}

/** The votes that came after `allowance` others within a minute, and have not waited their own minute yet. */
export function settling(traffic: Traffic, allowance: number, now: number): Settling | undefined {
  if (traffic.peakMinute <= allowance) return undefined;
  let held: Settling | undefined;
  let firstAt = Infinity;
  for (const slot of traffic.slots) {
    if (slot.at + WAIT <= now) continue;
    const excess = arrivalsBetween(traffic, slot.at - MINUTE, slot.at) - allowance;
    const share = Math.min(1, excess / slot.arrivals);
    for (const direction of DIRECTIONS) {
      const waiting = slot[direction];
      if (share <= 0 || !waiting?.votes) continue;
      held ??= { up: { votes: 0 }, down: { votes: 0 }, until: slot.at + WAIT };
      firstAt = Math.min(firstAt, slot.at);
      if (slot.at <= firstAt + RELEASED_TOGETHER) held.until = slot.at + WAIT;
      held[direction].votes += share * waiting.votes;
      for (const standing of STANDINGS) addWeight(held[direction], standing, share * (waiting[standing] ?? 0));
    }
  }
  return held;
}
