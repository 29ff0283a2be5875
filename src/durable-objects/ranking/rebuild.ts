import { readCharter } from "../../db/subreddits.ts";
import { retryDelay } from "../../domain/backlog.ts";
import { ALL } from "../../domain/community.ts";
import { SECOND } from "../../domain/time.ts";
import { logFailure } from "../../platform/log.ts";
import { Fact } from "../shared/fact.ts";
import { reconcileCommunity, reconcileSite } from "./reconcile-community.ts";
import { postsBefore, reconcilePosts } from "./reconcile-posts.ts";
import type { RankingStore } from "./store.ts";

const POSTS_PER_STEP = 100;
const STEP_TIME = SECOND / 3;
/** After this many tries, a step goes on without the posts that do not answer. */
const PATIENCE = 4;
const REPAIR = { repair: true, again: false };

export interface RebuildProgress {
  startedAt: number;
  finishedAt: number | null;
  /** Posts from this id up are done. */
  before: number;
  posts: number;
  mended: number;
  unreachable: number;
  failures: number;
}

/**
 * Makes a ranking agree with its posts again, newest first, while it serves. Each alarm takes one step and stores how
 * far it came, so a crash repeats one step at most.
 */
export class Rebuild {
  readonly #store: RankingStore;
  readonly #storage: DurableObjectStorage;
  readonly #name: string;
  readonly #progress: Fact<RebuildProgress | null>;
  #nextStepAt = 0;

  constructor(store: RankingStore, storage: DurableObjectStorage, name: string) {
    this.#store = store;
    this.#storage = storage;
    this.#name = name;
    this.#progress = new Fact<RebuildProgress | null>(store.sql, "rebuild", () => null);
  }

  get progress(): RebuildProgress | null {
    return this.#progress.value;
  }

  /** Starts again from the newest post if a rebuild is under way. */
  start(): void {
    const { sql } = this.#store;
    // Storage may have been changed or lost behind this object's back.
    sql.reread();
    this.#store.write(() => {
      sql.run("DELETE FROM facts WHERE NOT json_valid(value)");
      const counts = { posts: 0, mended: 0, unreachable: 0, failures: 0 };
      this.#progress.save({ startedAt: Date.now(), finishedAt: null, before: Number.MAX_SAFE_INTEGER, ...counts });
    });
    this.#nextStepAt = 0;
    void this.#storage.setAlarm(Date.now());
  }

  async alarm(): Promise<void> {
    if (this.#isRunning && Date.now() >= this.#nextStepAt) await this.#step();
    if (this.#isRunning) await this.#storage.setAlarm(Math.max(this.#nextStepAt, Date.now()));
  }

  get #isRunning(): boolean {
    return this.progress?.finishedAt === null;
  }

  async #step(): Promise<void> {
    const from = this.progress as RebuildProgress;
    const startedAt = Date.now();
    const next = await this.#advance(from).catch((error: unknown) => {
      logFailure("rebuild_failed", error, { subreddit: this.#name });
      return { ...from, failures: from.failures + 1 };
    });
    if (this.progress?.startedAt !== from.startedAt) return;
    this.#store.write(() => this.#progress.save(next));
    this.#nextStepAt = next.failures > 0 ? Date.now() + retryDelay(next.failures) : startedAt + STEP_TIME;
  }

  async #advance(from: RebuildProgress): Promise<RebuildProgress> {
    const name = this.#name;
    const charter = name === ALL ? null : await readCharter(name);
    const mendFacts = (): Promise<unknown> => (charter ? reconcileCommunity(charter, REPAIR) : reconcileSite(REPAIR));
    // A shard that is down must not hold up the cards, so this has to succeed only at the end.
    if (from.posts === 0) await mendFacts().catch(() => {});
    const ids = await postsBefore(charter, from.before, POSTS_PER_STEP);
    const findings = await reconcilePosts(charter, ids, REPAIR);
    const unreachable = findings.filter(({ kind }) => kind === "unreachable").length;
    if (unreachable > 0 && from.failures < PATIENCE) throw new Error("some posts do not answer");
    const isLast = ids.length < POSTS_PER_STEP;
    if (isLast) await mendFacts();
    return {
      startedAt: from.startedAt,
      finishedAt: isLast ? Date.now() : null,
      before: ids.at(-1) ?? 0,
      posts: from.posts + ids.length,
      mended: from.mended + new Set(findings.map(({ subject }) => subject)).size - unreachable,
      unreachable: from.unreachable + unreachable,
      failures: 0,
    };
  }
}
