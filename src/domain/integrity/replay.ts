import type { Vote } from "../vote.ts";
import type { Rulings } from "./cases.ts";
import { countVote, startTally, type Baseline, type Tally } from "./tally.ts";

/** `alone` marks an account's only entry, which a replay need not keep in memory. */
export type Entry = Vote & { alone?: boolean };

/** Counts an item's log again. Feed it the entries in order of arrival, in as many parts as you like. */
export class Replay {
  readonly tally: Tally;
  readonly #rulings: Rulings;
  readonly #current = new Map<number, Vote>();

  constructor(baseline: Baseline, rulings: Rulings) {
    this.tally = startTally(baseline);
    this.#rulings = rulings;
  }

  /** `before` is called just before each entry that counts. */
  count(entries: Iterable<Entry>, before?: (next: Vote) => void): Tally {
    for (const vote of entries) {
      const previous = this.#current.get(vote.account);
      if (previous && previous.seq >= vote.seq) continue;
      if (!vote.alone) this.#current.set(vote.account, vote);
      before?.(vote);
      countVote(this.tally, previous, vote, this.#rulings);
    }
    return this.tally;
  }
}

export const replay = (baseline: Baseline, rulings: Rulings, log: Iterable<Entry>): Tally =>
  new Replay(baseline, rulings).count(log);
