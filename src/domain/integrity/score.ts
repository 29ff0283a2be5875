import { MINUTE } from "../time.ts";
import { cappedVotes, soften } from "./caps.ts";
import { minuteLimit, type TrafficBaseline } from "./traffic-baseline.ts";
import { type Baseline, faceValue, startTally, type Tally } from "./tally.ts";
import { settling, type Direction } from "./traffic.ts";
import { trustCap } from "./trust.ts";

export interface Score {
  /** Effective ups and downs, which rank. */
  ups: number;
  downs: number;
  /** The part of `ups` that ranks a post site-wide. */
  siteUps: number;
  /** The score that readers see. */
  shown: number;
  /** What the item earns its author: neither the author's own vote nor a baseline does. */
  karma: number;
  /** When to look again, because a wait will have ended. Null if only a vote can change the score. */
  changesAt: number | null;
}

/** Maps a label to a number in [0, 1), always the same for one item, and unguessable without the site's secret. */
export type Noise = (label: string) => number;

const NOISE_PERIOD = 10 * MINUTE;

/**
 * Only a vote redraws the noise, so polling learns nothing, and each vote does, so a voter cannot see whether theirs
 * counted. One part is never redrawn, so not even the average over many votes is the truth.
 */
function blur(tally: Tally, noise: Noise): number {
  const { ups, downs } = faceValue(tally);
  const period = Math.floor((tally.at ?? 0) / NOISE_PERIOD);
  return Math.round(2 * noise("item") + 4 * noise(`${period} ${ups} ${downs}`) - 3);
}

/** `net` is what the votes are worth at home. Untrusted ones alone neither give karma nor take it. */
export const earnedKarma = ({ up, down }: Tally, net: number): number =>
  Math.max(-trustCap(down), Math.min(net, trustCap(up)));

export function scoreOf(tally: Tally, usual: TrafficBaseline, now: number, noise: Noise): Score {
  const waiting = tally.traffic && settling(tally.traffic, minuteLimit(usual), now);
  const earned = (direction: Direction): number => {
    const side = tally[direction];
    return side ? cappedVotes(side, direction, usual, waiting?.[direction]) : 0;
  };
  const hidden = (direction: Direction): number =>
    (tally[direction]?.suspect ?? 0) + Math.round(waiting?.[direction].votes ?? 0);
  const face = faceValue(tally);
  const [up, down] = [earned("up"), earned("down")];
  const [hiddenUps, hiddenDowns] = [hidden("up"), hidden("down")];
  const unvoted = face.ups - (tally.up?.votes ?? 0);
  return {
    ups: unvoted + up,
    siteUps: unvoted + soften(up, trustCap(tally.up)),
    downs: face.downs - (tally.down?.votes ?? 0) + down,
    shown: face.ups - hiddenUps - (face.downs - hiddenDowns) + (hiddenUps + hiddenDowns > 0 ? blur(tally, noise) : 0),
    karma: Math.round(earnedKarma(tally, up - down)) || 0,
    changesAt: waiting?.until ?? null,
  };
}

export const QUIET: TrafficBaseline = { peak: 0 };

/** The score of an imported item before any account votes on it. */
export const baselineScore = (baseline: Baseline): Score => scoreOf(startTally(baseline), QUIET, 0, () => 0);
