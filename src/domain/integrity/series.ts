import { SECOND } from "../time.ts";
import type { Rulings } from "./cases.ts";
import type { TrafficBaseline } from "./traffic-baseline.ts";
import { Replay, type Entry } from "./replay.ts";
import { scoreOf } from "./score.ts";
import { faceValue, type Baseline } from "./tally.ts";

export interface Point {
  at: number;
  /** Every current vote at face value, void ones included. */
  recorded: number;
  effective: number;
}

/** How many entries a log has, and when the first and last were cast. */
export interface Extent {
  entries: number;
  from: number;
  until: number;
}

export interface Log {
  extent: Extent;
  /** In order of arrival. */
  slices: AsyncIterable<Entry[]>;
}

const STEPS = 100;

/**
 * An item's score over time, as recorded and as it counts under today's rulings. It has about a hundred points for the
 * time and a hundred for the votes, so that a rush and a lull both show.
 */
export async function seriesOf(
  log: Log,
  baseline: Baseline,
  rulings: Rulings,
  usual: TrafficBaseline,
  now: number,
): Promise<Point[]> {
  const { entries, from, until } = log.extent;
  const effective = new Replay(baseline, rulings);
  const recorded = new Replay(baseline, { ...rulings, approved: true, cases: [] });
  const net = ({ ups, downs }: Baseline): number => Math.round(100 * (ups - downs)) / 100;
  const pointAt = (at: number): Point => ({
    at,
    recorded: net(faceValue(recorded.tally)),
    effective: net(scoreOf(effective.tally, usual, at, () => 0)),
  });
  const points: Point[] = [];
  let [lastAt, sinceLast] = [-Infinity, 0];
  const step = (vote: Entry): void => {
    sinceLast += 1;
    const isDue = vote.at - lastAt >= (until - from) / STEPS || sinceLast >= entries / STEPS;
    if (isDue && vote.at - lastAt >= SECOND) {
      points.push(pointAt(vote.at));
      [lastAt, sinceLast] = [vote.at, 0];
    }
    recorded.count([{ ...vote, voided: false }]);
  };
  for await (const slice of log.slices) effective.count(slice, step);
  // Without a point just after the last vote, the last few would seem to have trickled in from then until now.
  return [...points, ...(now > until + 1 ? [until + 1, now] : [until + 1]).map(pointAt)];
}
