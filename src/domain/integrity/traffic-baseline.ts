import type { Traffic } from "./traffic.ts";
import { TRAITS, type Trait } from "./traits.ts";

/** One post's non-regular traffic, kept as JSON on its card in the subreddit's ranking. */
export interface TrafficSample {
  /** The most votes in a minute, and in five. */
  peak: number;
  windowPeak?: number;
  /** The percentage of votes with each trait. Left out when the votes are too few to say. */
  shares?: Partial<Record<Trait, number>>;
  /** The network that `shares.network` is about. */
  network?: string;
}

/** A subreddit's usual traffic: the median of each figure. */
export type TrafficBaseline = TrafficSample;

/** What a post needs to know about its subreddit. It arrives with each batch of votes. */
export interface SubredditContext {
  usual: TrafficBaseline;
  packs: "report" | "enforce";
}

/** How many of the newest posts `usualTraffic` is given. */
export const USUAL_SAMPLES = 30;

/** Missing samples count as quiet ones, so that it takes five posts to make anything usual. */
const FEWEST_SAMPLES = 9;
const FEWEST_VOTES = 4;

export function sampleTraffic(traffic: Traffic | undefined): TrafficSample {
  if (!traffic) return { peak: 0 };
  const sample: TrafficSample = { peak: traffic.peakMinute, windowPeak: traffic.peakWindow };
  if (traffic.arrivals < FEWEST_VOTES) return sample;
  sample.shares = {};
  for (const trait of TRAITS) {
    const hits = traffic.leaders[trait]?.[2];
    if (hits) sample.shares[trait] = Math.round((100 * hits) / traffic.arrivals);
  }
  if (traffic.leaders.network) sample.network = String(traffic.leaders.network[0]);
  return sample;
}

function median(values: number[]): number {
  const middle = Math.max(values.length, FEWEST_SAMPLES) >> 1;
  return values.toSorted((a, b) => b - a)[middle] ?? 0;
}

export function usualTraffic(samples: TrafficSample[]): TrafficBaseline {
  const telling = samples.filter((sample) => sample.shares);
  const byNetwork = [...Map.groupBy(telling, (sample) => sample.network)];
  const network = byNetwork.toSorted(([, a], [, b]) => b.length - a.length)[0]?.[0];
  const shares: TrafficBaseline["shares"] = {};
  for (const trait of TRAITS) {
    const counts = (sample: TrafficSample): boolean => trait !== "network" || sample.network === network;
    const share = median(telling.map((sample) => (counts(sample) ? (sample.shares?.[trait] ?? 0) : 0)));
    if (share > 0) shares[trait] = share;
  }
  return {
    peak: median(samples.map((sample) => sample.peak)),
    windowPeak: median(samples.map((sample) => sample.windowPeak ?? 0)),
    shares,
    ...(shares.network !== undefined && { network }),
  };
}

/** The usual percentage of a trait. Only the usual network has one: any other is new here. */
export function usualShare(usual: TrafficBaseline, trait: Trait, key: string | number): number {
  return trait === "network" && key !== usual.network ? 0 : (usual.shares?.[trait] ?? 0);
}

export const QUIET_WINDOW_LIMIT = 20;

/** How many non-regular votes a minute may hold before further ones wait. */
export const minuteLimit = (usual: TrafficBaseline): number => Math.max(10, 3 * usual.peak);

/** How many non-regular votes in five minutes make a burst. */
export const windowLimit = (usual: TrafficBaseline): number =>
  Math.max(QUIET_WINDOW_LIMIT, 3 * (usual.windowPeak ?? 0));

/** How many pioneers' votes in five minutes count. A launch is a rush, but no faster than this. */
export const pioneerLimit = (usual: TrafficBaseline): number => 5 * windowLimit(usual);
