import TinyQueue from "tinyqueue";
import { findBursts } from "../src/domain/integrity/burst.ts";
import type { Evidence, Rulings } from "../src/domain/integrity/cases.ts";
import { growthOf, isDue, withFinding, type Checked, type CheckKind } from "../src/domain/integrity/checks.ts";
import {
  sampleTraffic,
  USUAL_SAMPLES,
  usualTraffic,
  type TrafficBaseline,
} from "../src/domain/integrity/traffic-baseline.ts";
import { countVote, faceValue, voterCount, type Tally } from "../src/domain/integrity/tally.ts";
import {
  candidatesOf,
  findPack,
  overlapsOf,
  SAMPLED_VOTERS,
  SAMPLED_VOTES,
  type PastVote,
} from "../src/domain/integrity/lockstep.ts";
import { replay } from "../src/domain/integrity/replay.ts";
import { scoreOf, type Score } from "../src/domain/integrity/score.ts";
import {
  isRegular,
  snapshotVoter,
  type Origin,
  type Maturity,
  type VoterProfile,
} from "../src/domain/integrity/standing.ts";
import { dayOf, SECOND } from "../src/domain/time.ts";
import type { Vote } from "../src/domain/vote.ts";

export interface Person {
  id: number;
  createdAt: number;
  karma: number;
  verified: boolean;
  origin: Origin;
  /** When they joined each of their subreddits. */
  joined: Map<string, number>;
  /** The operator provisioned those memberships. */
  vouched?: true;
}

export interface PostPlan {
  id: string;
  subreddit: string;
  at: number;
  author: Person;
}

/** Someone votes on a post. The first vote on a post creates it. */
export interface Tap {
  at: number;
  who: Person;
  post: PostPlan;
  value: 1 | -1;
}

export interface Post {
  plan: PostPlan;
  log: Vote[];
  tally: Tally;
  rulings: Rulings;
  checked: Checked;
  asked: Partial<Record<CheckKind, boolean>>;
}

interface Activity {
  karma: number;
  days: { day: number; subreddit: string }[];
  pastVotes: PastVote[];
}

interface Check {
  at: number;
  askedAt: number;
  kind: CheckKind;
  post: string;
}

/** From a vote's 202 to its check: the shard's relay, then the queue. */
const CHECK_DELAY = { burst: 5 * SECOND, lockstep: 30 * SECOND };

/** The product's rules on an injected clock, with maps in place of its objects and a heap in place of its queue. */
export class Site {
  now = 0;
  enforcePacks = false;
  queueIsDown = false;
  readonly posts: Map<string, Post>;
  readonly #since: number;
  readonly #activity: Map<number, Activity>;
  readonly #regulars: Map<string, Set<number>>;
  readonly #newest: Map<string, string[]>;
  readonly #checks: TinyQueue<Check>;
  readonly #usual = new Map<string, { at: number; usual: TrafficBaseline }>();
  /** A fork shares its parent's posts until it changes them. */
  readonly #owned = new Set<Post>();

  constructor(since: number, parent?: Site) {
    this.#since = since;
    this.posts = new Map(parent?.posts);
    this.#activity = new Map(parent && parent.#activity);
    this.#regulars = parent ? structuredClone(parent.#regulars) : new Map();
    this.#newest = new Map(parent && parent.#newest);
    this.#checks = new TinyQueue(parent ? [...parent.#checks.data] : [], (a, b) => a.at - b.at);
  }

  fork(): Site {
    return new Site(this.#since, this);
  }

  place(subreddit: string): Maturity {
    return { siteSince: this.#since, regulars: this.#regulars.get(subreddit)?.size ?? 0 };
  }

  profile(who: Person, subreddit: string, now: number): VoterProfile {
    const { karma, days } = this.#activityOf(who.id);
    const earlier = days.filter(({ day }) => day < dayOf(now));
    const joined = who.joined.get(subreddit) ?? Infinity;
    return {
      createdAt: who.createdAt,
      karma: who.karma + karma,
      verified: who.verified,
      earlierVotingDays: new Set(earlier.map(({ day }) => day)).size,
      hasVoted: days.length > 0 || who.karma > 0,
      memberSince: joined <= now ? joined : null,
      vouched: who.vouched ?? false,
      earlierDaysHere: earlier.filter((visit) => visit.subreddit === subreddit).length,
    };
  }

  tap({ at, who, post: plan, value }: Tap): void {
    this.advance(at);
    const { subreddit } = plan;
    const [profile, place] = [this.profile(who, subreddit, at), this.place(subreddit)];
    if (isRegular(profile, place, at)) {
      this.#regulars.set(subreddit, (this.#regulars.get(subreddit) ?? new Set<number>()).add(who.id));
    }
    const { karma, days, pastVotes } = this.#activityOf(who.id);
    const visited = days.some((visit) => visit.day === dayOf(at) && visit.subreddit === subreddit);
    this.#activity.set(who.id, {
      karma,
      days: visited ? days : [...days, { day: dayOf(at), subreddit }],
      pastVotes: [...pastVotes.slice(1 - SAMPLED_VOTES), { key: `${plan.id} ${value}`, thread: plan.id }],
    });

    const post = this.#edit(plan);
    const voter = snapshotVoter(profile, who.origin, place, at);
    const vote: Vote = { account: who.id, seq: 1, value, at, voided: false, voter };
    const before = this.score(plan).karma;
    post.log.push(vote);
    countVote(post.tally, undefined, vote, post.rulings);
    const author = this.#activityOf(plan.author.id);
    this.#activity.set(plan.author.id, { ...author, karma: author.karma + this.score(plan).karma - before });
    this.#askForChecks(post);
  }

  /** Moves the clock, running the checks that come due on the way. */
  advance(to: number): void {
    while ((this.#checks.peek()?.at ?? Infinity) <= to) {
      const check = this.#checks.pop()!;
      this.now = check.at;
      const post = this.#edit(this.post(check.post).plan);
      if (check.kind === "burst") this.#checkBurst(post, check.askedAt);
      else this.#checkLockstep(post);
      post.checked[check.kind] = growthOf(post.tally, check.kind);
      post.asked[check.kind] = false;
    }
    this.now = to;
  }

  post(id: string): Post {
    const post = this.posts.get(id);
    if (!post) throw new Error(`nobody has voted on ${id}`);
    return post;
  }

  score({ id, subreddit }: PostPlan): Score {
    return scoreOf(this.posts.get(id)?.tally ?? {}, this.#usualIn(subreddit), this.now, () => 0.5);
  }

  effective(plan: PostPlan): number {
    const { ups, downs } = this.score(plan);
    return ups - downs;
  }

  /** The score by plain counting. */
  plain({ id }: PostPlan): number {
    const { ups, downs } = faceValue(this.posts.get(id)?.tally ?? {});
    return ups - downs;
  }

  approve(plan: PostPlan): void {
    this.#rule(this.#edit(plan), { approved: true });
  }

  #activityOf(account: number): Activity {
    return this.#activity.get(account) ?? { karma: 0, days: [], pastVotes: [] };
  }

  #edit(plan: PostPlan): Post {
    const shared = this.posts.get(plan.id);
    if (shared && this.#owned.has(shared)) return shared;
    if (!shared) {
      this.#newest.set(plan.subreddit, [plan.id, ...(this.#newest.get(plan.subreddit) ?? [])].slice(0, USUAL_SAMPLES));
    }
    const rulings = { author: plan.author.id, approved: false, enforcePacks: false, cases: [] };
    const post: Post = shared ? structuredClone(shared) : { plan, log: [], tally: {}, rulings, checked: {}, asked: {} };
    this.posts.set(plan.id, post);
    this.#owned.add(post);
    return post;
  }

  #usualIn(subreddit: string): TrafficBaseline {
    const known = this.#usual.get(subreddit);
    if (known && Math.abs(this.now - known.at) < 5 * SECOND) return known.usual;
    const samples = (this.#newest.get(subreddit) ?? []).map((id) => sampleTraffic(this.post(id).tally.traffic));
    const usual = usualTraffic(samples);
    this.#usual.set(subreddit, { at: this.now, usual });
    return usual;
  }

  #askForChecks(post: Post): void {
    for (const kind of ["burst", "lockstep"] as const) {
      if (this.queueIsDown || post.asked[kind]) continue;
      if (!isDue(kind, post, this.#usualIn(post.plan.subreddit))) continue;
      post.asked[kind] = true;
      this.#checks.push({ at: this.now + CHECK_DELAY[kind], askedAt: this.now, kind, post: post.plan.id });
    }
  }

  #rule(post: Post, change: Partial<Rulings>): void {
    post.rulings = { ...post.rulings, enforcePacks: this.enforcePacks, ...change };
    post.tally = replay({ ups: 0, downs: 0 }, post.rulings, post.log);
  }

  #report(post: Post, finding: Evidence): void {
    const cases = withFinding(post.rulings.cases, finding, this.now);
    if (cases !== post.rulings.cases) this.#rule(post, { cases });
  }

  #checkBurst(post: Post, since: number): void {
    const bursts = findBursts(post.log, post.rulings, this.#usualIn(post.plan.subreddit), since);
    for (const burst of bursts) this.#report(post, burst);
  }

  #checkLockstep(post: Post): void {
    const histories = post.log.slice(-SAMPLED_VOTERS).map(({ account }) => ({
      account,
      pastVotes: this.#activityOf(account).pastVotes.filter(({ thread }) => thread !== post.plan.id),
    }));
    const overlaps = overlapsOf(histories);
    const crowds = candidatesOf(overlaps).map(({ key, thread }): [string, number] => {
      const { ups, downs } = faceValue(this.post(thread).tally);
      return [key, key.endsWith("-1") ? downs : ups];
    });
    const found = findPack(overlaps, {
      voters: voterCount(post.tally),
      sampled: histories.length,
      others: new Map(crowds),
      regulars: this.place(post.plan.subreddit).regulars,
    });
    if (!found) return;
    this.#report(post, found.pack);
    for (const { thread, accounts } of found.occasions) {
      this.#report(this.#edit(this.post(thread).plan), { ...found.pack, accounts });
    }
  }
}
