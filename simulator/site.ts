import TinyQueue from "tinyqueue";
import { firstIdAt, THE_POST, type ItemRef } from "../src/domain/ids.ts";
import { findBursts } from "../src/domain/integrity/burst.ts";
import { noRulings, type Evidence, type Rulings } from "../src/domain/integrity/cases.ts";
import { growthOf, isDue, withFinding, type Checked, type CheckKind } from "../src/domain/integrity/checks.ts";
import {
  sampleTraffic,
  USUAL_SAMPLES,
  usualTraffic,
  type TrafficBaseline,
} from "../src/domain/integrity/traffic-baseline.ts";
import { countVote, faceValue, type Tally } from "../src/domain/integrity/tally.ts";
import {
  findPacks,
  SAMPLED_VOTERS,
  SAMPLED_VOTES,
  SAMPLED_WRITINGS,
  type PlacedItem,
} from "../src/domain/integrity/lockstep.ts";
import { replay } from "../src/domain/integrity/replay.ts";
import { scoreOf, type Score } from "../src/domain/integrity/score.ts";
import { SECOND } from "../src/domain/time.ts";
import type { Vote } from "../src/domain/vote.ts";
import { People, type Person } from "./people.ts";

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
  /** As in the product, ids are in time order. */
  ref: PlacedItem;
  log: Vote[];
  tally: Tally;
  rulings: Rulings;
  checked: Checked;
  asked: Partial<Record<CheckKind, boolean>>;
  /** What its author has been credited with. */
  earned: { karma: number; vouches: number };
}

interface Check {
  at: number;
  askedAt: number;
  kind: CheckKind;
  post: string;
}

/** From a vote's 202 to its check: the shard's relay, then the queue. */
const CHECK_DELAY = { burst: 5 * SECOND, lockstep: 30 * SECOND };

const newestFirst = <Ref extends ItemRef>(refs: Ref[], limit: number): Ref[] =>
  refs.toSorted((a, b) => b.post - a.post).slice(0, limit);

/** The product's rules on an injected clock, with maps in place of its objects and a heap in place of its queue. */
export class Site {
  now = 0;
  enforcePacks = false;
  queueIsDown = false;
  readonly posts: Map<string, Post>;
  readonly people: People;
  readonly #newest: Map<string, string[]>;
  readonly #checks: TinyQueue<Check>;
  readonly #usual = new Map<string, { at: number; usual: TrafficBaseline }>();
  /** A fork shares its parent's posts until it changes them. */
  readonly #owned = new Set<Post>();

  constructor(parent?: Site) {
    this.posts = new Map(parent?.posts);
    this.people = new People(parent?.people);
    this.#newest = new Map(parent && parent.#newest);
    this.#checks = new TinyQueue(parent ? [...parent.#checks.data] : [], (a, b) => a.at - b.at);
  }

  fork(): Site {
    return new Site(this);
  }

  tap({ at, who, post: plan, value }: Tap): void {
    this.advance(at);
    const post = this.#edit(plan);
    const voter = this.people.takePart(who, plan.subreddit, at, value === 1 && who.id !== plan.author.id);
    const pastVotes = newestFirst([{ ...post.ref, value }, ...this.people.pastVotes(who.id)], SAMPLED_VOTES);
    this.people.change(who, { pastVotes });
    const vote: Vote = { account: who.id, seq: 1, value, at, voided: false, voter };
    post.log.push(vote);
    countVote(post.tally, undefined, vote, post.rulings);
    this.#creditAuthor(post);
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

  /** The score that ranks in `/r/all`. */
  siteWide(plan: PostPlan): number {
    const { siteUps, downs } = this.score(plan);
    return siteUps - downs;
  }

  /** The score by plain counting. */
  plain({ id }: PostPlan): number {
    const { ups, downs } = faceValue(this.posts.get(id)?.tally ?? {});
    return ups - downs;
  }

  approve(plan: PostPlan): void {
    this.#rule(this.#edit(plan), { approved: true });
  }

  dismissCases(plan: PostPlan): void {
    const post = this.#edit(plan);
    this.#rule(post, { cases: post.rulings.cases.map((found) => ({ ...found, state: "dismissed" })) });
  }

  #creditAuthor(post: Post): void {
    const { plan, tally, earned: before } = post;
    const { karma, vouches = 0 } = this.people.account(plan.author);
    post.earned = { karma: this.score(plan).karma, vouches: tally.up?.vouches ?? 0 };
    this.people.change(plan.author, {
      karma: karma + post.earned.karma - before.karma,
      vouches: vouches + post.earned.vouches - before.vouches,
    });
  }

  #edit(plan: PostPlan): Post {
    const shared = this.posts.get(plan.id);
    if (shared && this.#owned.has(shared)) return shared;
    const post = shared ? structuredClone(shared) : this.#create(plan);
    this.posts.set(plan.id, post);
    this.#owned.add(post);
    return post;
  }

  #create(plan: PostPlan): Post {
    const { id, subreddit, author } = plan;
    const ref = { post: firstIdAt(plan.at) + this.posts.size, item: THE_POST, subreddit };
    const written = newestFirst([{ ...ref, id }, ...this.people.account(author).written], SAMPLED_WRITINGS);
    this.people.change(author, { written });
    this.#newest.set(subreddit, [id, ...(this.#newest.get(subreddit) ?? [])].slice(0, USUAL_SAMPLES));
    const earned = { karma: 0, vouches: 0 };
    return { plan, ref, log: [], tally: {}, rulings: noRulings(author.id), checked: {}, asked: {}, earned };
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
    this.#creditAuthor(post);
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
    const { author } = post.plan;
    const { written } = this.people.account(author);
    const voters = post.log.slice(-SAMPLED_VOTERS).filter(({ account }) => account !== author.id);
    const histories = voters.map(({ account, value }) => ({
      account,
      value,
      pastVotes: this.people.pastVotes(account).filter((vote) => vote.post !== post.ref.post),
    }));
    for (const { pack, occasions } of findPacks(post.ref, written, histories)) {
      this.#report(post, pack);
      for (const { post: earlier, accounts } of occasions) {
        const { id } = written.find((ref) => ref.post === earlier)!;
        this.#report(this.#edit(this.post(id).plan), { ...pack, accounts });
      }
    }
  }
}
