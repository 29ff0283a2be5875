import { isDeepStrictEqual } from "node:util";
import { THE_POST } from "../../../domain/ids.ts";
import { noRulings } from "../../../domain/integrity/cases.ts";
import { isDue } from "../../../domain/integrity/checks.ts";
import { QUIET, type Score, scoreOf } from "../../../domain/integrity/score.ts";
import { countVote, startTally, type Tally } from "../../../domain/integrity/tally.ts";
import type { SubredditContext } from "../../../domain/integrity/traffic-baseline.ts";
import type { Vote } from "../../../domain/vote.ts";
import type { Sql } from "../../shared/sql.ts";
import { StoredValue } from "../../shared/stored-value.ts";
import { type PostState, START } from "../state.ts";
import type { VoteLog } from "./log.ts";

/** Finding the tail scans the post's own entries, since an index would cost each vote a row. Past this many there is no tail. */
const MAX_SCANNED = 512;
const MAX_TAIL = 64;

/** For a post with no rulings, whose score has no noise unless votes are waiting. */
const plainScore = (tally: Tally, context: SubredditContext | null, now: number): Score =>
  scoreOf(tally, context?.usual ?? QUIET, now, () => 0);

/**
 * A post's state, stored as a checkpoint. Plain votes on the post write only their log entries, the tail, which is
 * replayed when the state is next loaded. Each entry in the tail adds one to the version, so the version survives too.
 */
export class CheckpointedState extends StoredValue<PostState> {
  readonly #sql: Sql;
  readonly #log: VoteLog;
  #loaded: PostState | undefined;
  #tailLength = 0;

  constructor(sql: Sql, log: VoteLog) {
    super(sql, "state", () => structuredClone(START));
    this.#sql = sql;
    this.#log = log;
  }

  override get value(): PostState {
    const state = super.value;
    if (state !== this.#loaded) this.#tailLength = this.#replay(state);
    return (this.#loaded = state);
  }

  override save(): void {
    super.save(this.value);
    this.#tailLength = 0;
  }

  /**
   * Leaves the last `entries` votes on the post in the tail, if a replay would reach the same score from `stored`, the
   * context in the checkpoint. Returns whether it did.
   */
  extendTail(entries: number, stored: SubredditContext | null, now: number): boolean {
    const state = this.value;
    const { summary, score, postEntries } = state;
    if (postEntries > MAX_SCANNED || this.#tailLength + entries > MAX_TAIL) return false;
    if (!summary || summary.ruled || score?.changesAt !== null) return false;
    if (!isDeepStrictEqual(score, plainScore(summary.tally, stored, now))) return false;
    this.#tailLength += entries;
    state.version += entries;
    return true;
  }

  /** Returns the tail's length. */
  #replay(state: PostState): number {
    const { logged, postEntries, baseline, context } = state;
    const entries = this.#sql.exists && postEntries < MAX_SCANNED ? this.#log.tail(THE_POST, logged) : [];
    if (entries.length === 0) return 0;
    const summary = (state.summary ??= { tally: startTally(baseline) });
    const { tally, checked = {} } = summary;
    const [rulings, current] = [noRulings(summary.author), new Map<number, Vote>()];
    for (const vote of entries) {
      const previous = current.get(vote.account);
      state.logged = Math.max(state.logged, vote.arrival);
      if (previous && previous.seq > vote.seq) continue;
      current.set(vote.account, vote);
      if (vote.arrival > logged) countVote(tally, previous, vote, rulings);
    }
    // The batch that made a lockstep check due asked for it. Asking for any other check writes a checkpoint.
    if (isDue("lockstep", { tally, checked, rulings }, QUIET)) (summary.asked ??= {}).lockstep ??= tally.at;
    const length = state.logged - logged;
    state.score = plainScore(tally, context, Infinity);
    state.version += length;
    state.postEntries += length;
    return length;
  }
}
