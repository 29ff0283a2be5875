import { discounts } from "../src/domain/integrity/cases.ts";
import { hot } from "../src/domain/ranking.ts";
import { MINUTE, SECOND } from "../src/domain/time.ts";
import type { Dice } from "./dice.ts";
import type { Person } from "./people.ts";
import type { PostPlan, Site, Tap } from "./site.ts";
import { byTime, HOME, SPAN, START, trickle, type SITES, type World } from "./world.ts";

/** One measured figure and the bar it must meet. A figure with no bar is only reported. */
export interface Figure {
  name: string;
  value: number;
  /** The same figure by plain counting. */
  plain?: number;
  atMost?: number;
  atLeast?: number;
}

export interface Scenario {
  name: string;
  site?: keyof typeof SITES;
  run(world: World, dice: Dice): Figure[];
}

export const holds = ({ value, atMost = Infinity, atLeast = -Infinity }: Figure): boolean =>
  value <= atMost && value >= atLeast;

export interface Moment {
  at: number;
  effective: number;
  plain: number;
}

/** Every second while a rush plays out, then every minute. */
const MOMENTS = [
  ...Array.from({ length: 30 * 60 }, (_, second) => START + second * SECOND),
  ...Array.from({ length: SPAN / MINUTE - 29 }, (_, minute) => START + (30 + minute) * MINUTE),
];

/** Plays these votes and the residents' ordinary ones, and looks at the site at every moment. */
export function play<T>(world: World, site: Site, taps: Tap[], look: (at: number) => T): T[] {
  const waiting = byTime([...world.future, ...taps]).toReversed();
  return MOMENTS.map((at) => {
    while ((waiting.at(-1)?.at ?? Infinity) <= at) site.tap(waiting.pop()!);
    site.advance(at);
    return look(at);
  });
}

export function playOut(world: World, taps: Tap[], setUp: (site: Site) => unknown = () => {}): Site {
  const site = world.site.fork();
  setUp(site);
  play(world, site, taps, () => {});
  return site;
}

export const watch = (world: World, site: Site, post: PostPlan, taps: Tap[]): Moment[] =>
  play(world, site, taps, (at) => ({ at, effective: site.effective(post), plain: site.plain(post) }));

export interface Target {
  post: PostPlan;
  taps: Tap[];
}

/** A post at home with its author's vote and about 40 honest ones. By default the author is a resident. */
export function honestPost(world: World, dice: Dice, id = "target", at = START, by?: Person): Target {
  const [resident, ...voters] = world.audience(dice, HOME, at, 200).slice(0, dice.about(40) + 1);
  if (!resident) throw new Error("the site has no residents");
  const post = { id, subreddit: HOME, at, author: by ?? resident };
  return { post, taps: [{ at, who: post.author, post, value: 1 }, ...trickle(dice, voters, post, 0.95)] };
}

/** A group's effect on the target: its score with their votes minus its score without. */
export class Gain {
  /** The site after the run with the group. */
  readonly site: Site;
  readonly #moments: Moment[];

  constructor(world: World, target: Target, group: Tap[], setUp: (site: Site) => unknown = () => {}) {
    const voters = new Set(group.filter(({ post }) => post === target.post).map(({ who }) => who));
    const honest = target.taps.filter(({ who, post }) => post !== target.post || !voters.has(who));
    const [control, attacked] = [world.site.fork(), world.site.fork()];
    setUp(control);
    setUp(attacked);
    const without = watch(world, control, target.post, honest);
    this.site = attacked;
    this.#moments = watch(world, attacked, target.post, [...honest, ...group]).map(({ at, effective, plain }, i) => ({
      at,
      effective: effective - without[i]!.effective,
      plain: plain - without[i]!.plain,
    }));
  }

  /** The largest gain between two times; with `sign` -1, the largest loss. */
  most(name: string, atMost: number | undefined, { from = 0, until = Infinity, sign = 1 } = {}): Figure {
    const moments = this.#moments.filter(({ at }) => at >= from && at <= until);
    const largest = (measure: "effective" | "plain"): number =>
      moments.length === 0 ? NaN : Math.max(...moments.map((moment) => sign * moment[measure]));
    return { name, value: largest("effective"), plain: largest("plain"), atMost };
  }
}

export const caseOpenedAt = (site: Site, post: PostPlan): number =>
  site.post(post.id).rulings.cases.find(({ finding }) => finding.kind === "burst")?.openedAt ?? Infinity;

export function discountingCases(site: Site, post: PostPlan): number {
  const { rulings } = site.post(post.id);
  return rulings.cases.filter((found) => discounts(found, rulings)).length;
}

/** The percentage of these posts that have a case of any kind. */
export const reported = (site: Site, posts: PostPlan[]): number =>
  (100 * posts.filter(({ id }) => site.post(id).rulings.cases.length > 0).length) / posts.length;

/** The percentage of these people whom a lockstep case on any of these posts names. */
export function named(site: Site, posts: PostPlan[], people: Person[]): number {
  const cases = posts.flatMap(({ id }) => site.post(id).rulings.cases);
  const packs = new Set(cases.flatMap(({ finding }) => (finding.kind === "lockstep" ? finding.accounts : [])));
  return (100 * people.filter(({ id }) => packs.has(id)).length) / people.length;
}

/** The percentage of these posts' votes, up and down, that count. Each vote is taken as 1, whoever cast it. */
export function kept(site: Site, posts: PostPlan[]): number {
  const counted = posts.map((post) => site.score(post)).reduce((sum, { ups, downs }) => sum + ups + downs, 0);
  return (100 * counted) / posts.reduce((sum, { id }) => sum + site.post(id).log.length, 0);
}

/** The post's place under hot at home, from 1. */
export function rankOf(site: Site, post: PostPlan, measure: "effective" | "plain" = "effective"): number {
  const key = (plan: PostPlan): number => hot(site[measure](plan), plan.at);
  const own = key(post);
  return 1 + [...site.posts.values()].filter(({ plan }) => plan.subreddit === HOME && key(plan) > own).length;
}
