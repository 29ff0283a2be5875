import type { CommentContent } from "../../domain/content.ts";
import { THE_POST } from "../../domain/ids.ts";
import type { Rulings } from "../../domain/integrity/cases.ts";
import { type Check, isDue } from "../../domain/integrity/checks.ts";
import { type Baseline, countVote, faceValue, startTally } from "../../domain/integrity/tally.ts";
import { latestArrival } from "../../domain/integrity/traffic.ts";
import type { KarmaUpdate } from "../../domain/messages.ts";
import { HOUR } from "../../domain/time.ts";
import type { Vote } from "../../domain/vote.ts";
import {
  baselineScore,
  type Counted,
  findCounted,
  type Ledger,
  postScore,
  rescore,
  scoreAt,
  usualOf,
} from "./ledger.ts";
import { rulingsOf } from "./rulings.ts";
import type { PostStore } from "./store.ts";

export interface ItemTally {
  ups: number;
  downs: number;
  net: number;
  effective: number;
}

export interface Applied {
  /** What the item has now earned its author, if it has one. The caller sets the version. */
  karma: Omit<KarmaUpdate, "version"> | null;
  checks: Check[];
}

/** A check that has not run by then is taken to have died, and is asked for again. */
const CHECK_LOST_AFTER = 2 * HOUR;

/** Logs every vote, and counts those that outrank the one standing. Returns whether any may have come before. */
function count(store: PostStore, item: number, { tally }: Ledger, rulings: Rulings, votes: Vote[]): boolean {
  let repeated = false;
  for (const vote of votes) {
    const standing = store.log.standing(item, vote.account);
    if (standing?.seq !== vote.seq) store.log.append(item, vote, ++store.state.value.logged);
    if (!standing || standing.seq < vote.seq) {
      countVote(tally, standing, vote, rulings);
      store.log.counted(item, [standing, vote]);
    } else {
      repeated = true;
    }
  }
  return repeated;
}

/** A check is asked for once until it has run, unless a repeated message shows that the result naming it was lost. */
function askForChecks(
  store: PostStore,
  { item, ledger }: Counted,
  rulings: Rulings,
  repeated: boolean,
  now: number,
): Check[] {
  const { tally, checked = {} } = ledger;
  return (["burst", "lockstep"] as const).flatMap((kind) => {
    const askedAt = ledger.asked?.[kind];
    const wanted =
      askedAt === undefined
        ? isDue(kind, { tally, checked, rulings }, usualOf(store))
        : repeated || now - askedAt > CHECK_LOST_AFTER;
    if (!wanted) return [];
    const since = askedAt ?? (kind === "burst" && tally.traffic ? latestArrival(tally.traffic) : now);
    (ledger.asked ??= {})[kind] = askedAt === undefined || repeated ? since : now;
    return [{ kind, post: store.content.id, item, since }];
  });
}

export function karmaOf(store: PostStore, { item, authorId }: Counted, karma: number): Applied["karma"] {
  return authorId === null ? null : { account: authorId, post: store.content.id, item, karma };
}

export function applyVotes(store: PostStore, item: number, votes: Vote[], now: number): Applied {
  const counted = findCounted(store, item);
  if (!counted) throw new Error("a vote arrived before its comment");
  const rulings = rulingsOf(store, counted);
  const repeated = count(store, item, counted.ledger, rulings, votes);
  const checks = askForChecks(store, counted, rulings, repeated, now);
  return { karma: karmaOf(store, counted, rescore(store, counted, now).karma), checks };
}

const NO_BASELINE = { ups: 0, downs: 0 };

function authorsLedger(store: PostStore, item: number, vote: Vote): Ledger {
  const ledger = { tally: startTally(NO_BASELINE), author: vote.account };
  count(store, item, ledger, rulingsOf(store, { item, ledger }), [vote]);
  return ledger;
}

/** Counts a new post's first vote, its author's. */
export function startPost(store: PostStore, vote: Vote): void {
  const ledger = authorsLedger(store, THE_POST, vote);
  Object.assign(store.state.value, { ledger, score: scoreAt(store, THE_POST, ledger.tally, vote.at) });
}

/** Stores the comment with its author's vote already counted, which saves rewriting its index entries. */
export function insertComment(store: PostStore, comment: CommentContent, vote: Vote): void {
  const ledger = authorsLedger(store, comment.item, vote);
  const from = { sourceId: null, missing: false, baseline: NO_BASELINE };
  store.comments.insert(comment, from, ledger, scoreAt(store, comment.item, ledger.tally, vote.at));
}

/** For a stand-in comment whose real row has arrived. */
export function rebase(store: PostStore, item: number, baseline: Baseline): void {
  const keys = findCounted(store, item)?.keys;
  if (keys) store.comments.saveScore(keys, { tally: startTally(baseline) }, baselineScore(baseline));
}

export function itemTally(store: PostStore, item: number): ItemTally | null {
  const tally = findCounted(store, item)?.ledger.tally;
  if (!tally) return null;
  const [{ ups, downs }, score] = [faceValue(tally), scoreAt(store, item, tally, Date.now())];
  return { ups, downs, net: ups - downs, effective: score.ups - score.downs };
}

/** The score that readers see, less this account's own vote at face value, whether or not that vote counts. */
export function scoreWithout(store: PostStore, item: number, account: number): number | null {
  const score = item === THE_POST ? postScore(store) : store.comments.locate([item])[0];
  return score ? score.shown - (store.log.standing(item, account)?.value ?? 0) : null;
}
