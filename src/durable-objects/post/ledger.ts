import { formatRef, THE_POST } from "../../domain/ids.ts";
import type { Checked } from "../../domain/integrity/checks.ts";
import type { TrafficBaseline } from "../../domain/integrity/traffic-baseline.ts";
import { type Score, scoreOf } from "../../domain/integrity/score.ts";
import { type Baseline, startTally, type Tally } from "../../domain/integrity/tally.ts";
import { keyedHash } from "../../platform/hashes.ts";
import type { Move } from "./moves.ts";
import type { PostStore } from "./store.ts";

/** What is kept about one item's votes besides the log. It is read and written once per batch. */
export interface Ledger {
  tally: Tally;
  /** Outlives the author's account, so that a recount still knows which vote was theirs. */
  author?: number;
  /** The item has rulings stored. Most have none, and are spared the read. */
  ruled?: true;
  checked?: Checked;
  /** When each check that has yet to run was asked for. */
  asked?: Checked;
}

export interface Counted {
  item: number;
  /** Who earns its karma. */
  authorId: number | null;
  baseline: Baseline;
  ledger: Ledger;
  /** A comment's sort keys, as last saved. Null for the post. */
  keys: Move | null;
}

const QUIET: TrafficBaseline = { peak: 0 };

export const usualOf = (store: PostStore): TrafficBaseline => store.state.value.context?.usual ?? QUIET;

export const baselineScore = (baseline: Baseline): Score => scoreOf(startTally(baseline), QUIET, 0, () => 0);

/** The post's score as of its version. */
export const postScore = ({ state }: PostStore): Score => state.value.score ?? baselineScore(state.value.baseline);

export function findCounted(store: PostStore, item: number): Counted | undefined {
  const { baseline, ledger } = store.state.value;
  const stored =
    item === THE_POST
      ? { authorId: store.content.authorId, baseline, ledger, keys: null }
      : store.comments.counted(item);
  return stored && { ...stored, item, ledger: stored.ledger ?? { tally: startTally(stored.baseline) } };
}

export function scoreAt(store: PostStore, item: number, tally: Tally, now: number): Score {
  const noise = (label: string): number =>
    keyedHash("noise", `${formatRef({ post: store.content.id, item })} ${label}`).readUInt32BE() / 2 ** 32;
  return scoreOf(tally, usualOf(store), now, noise);
}

/** Stores the ledger with the score it gives now, and wakes the post if that will change. The caller advances the version. */
export function rescore(store: PostStore, { item, ledger, keys }: Counted, now: number): Score {
  const state = store.state.value;
  const score = scoreAt(store, item, ledger.tally, now);
  if (keys) store.comments.saveScore(keys, ledger, score);
  else Object.assign(state, { ledger, score });
  const dueAt = state.settling[item] ?? 0;
  if (score.changesAt !== null && (dueAt <= now || score.changesAt < dueAt)) {
    state.settling[item] = score.changesAt;
    store.outbox.add([{ kind: "settled", item }], score.changesAt);
  }
  return score;
}

/** For a change that leaves the score alone. */
export function saveLedger(store: PostStore, { item, ledger }: Counted): void {
  if (item === THE_POST) store.state.save({ ...store.state.value, ledger });
  else store.comments.saveLedger(item, ledger);
}
