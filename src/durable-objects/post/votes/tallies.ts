import { isDeepStrictEqual } from "node:util";
import type { CommentContent } from "../../../domain/content.ts";
import { formatRef, THE_POST } from "../../../domain/ids.ts";
import { noRulings, type Rulings } from "../../../domain/integrity/cases.ts";
import { type Check, isDue } from "../../../domain/integrity/checks.ts";
import { type Score, scoreOf } from "../../../domain/integrity/score.ts";
import { countVote, faceValue, type Tally } from "../../../domain/integrity/tally.ts";
import { latestArrival } from "../../../domain/integrity/traffic.ts";
import type { KarmaUpdate } from "../../../domain/messages.ts";
import { HOUR } from "../../../domain/time.ts";
import type { Vote } from "../../../domain/vote.ts";
import { keyedHash } from "../../../platform/hashes.ts";
import type { ItemTally } from "../messages.ts";
import { rulingsOf } from "../cases/rulings.ts";
import { sortKeys } from "../comments/table.ts";
import type { Votable } from "../state.ts";
import type { PostStore } from "../store.ts";
import type { Appended } from "./log.ts";

/** A check that has not run by then is taken to have died, and is asked for again. */
const CHECK_LOST_AFTER = 2 * HOUR;
const CHECK_KINDS = ["burst", "lockstep"] as const;

export function scoreAt(store: PostStore, item: number, tally: Tally, now: number): Score {
  const noise = (label: string): number =>
    keyedHash("noise", `${formatRef({ post: store.content.id, item })} ${label}`).readUInt32BE() / 2 ** 32;
  return scoreOf(tally, store.usual, now, noise);
}

/** Stores the summary with the score it gives now, and schedules a rescore if that will change. The caller advances the version. */
export function rescore(
  store: PostStore,
  { item, summary, keys }: Votable,
  now: number,
  score = scoreAt(store, item, summary.tally, now),
): void {
  const state = store.state.value;
  if (keys) store.comments.saveScore(keys, summary, score);
  else Object.assign(state, { summary, score });
  const dueAt = state.settling[item] ?? 0;
  if (score.changesAt !== null && (dueAt <= now || score.changesAt < dueAt)) {
    state.settling[item] = score.changesAt;
    store.outbox.add([{ kind: "settled", item }], score.changesAt);
  }
}

/** Asks for each check once. A repeated message means that the last reply was lost, so pending checks are asked for again. */
function askForChecks(
  store: PostStore,
  { item, summary }: Votable,
  rulings: Rulings,
  repeated: boolean,
  now: number,
): Check[] {
  const { tally, checked = {} } = summary;
  return CHECK_KINDS.flatMap((kind) => {
    const askedAt = summary.asked?.[kind];
    const wanted =
      askedAt === undefined
        ? isDue(kind, { tally, checked, rulings }, store.usual)
        : repeated || now - askedAt > CHECK_LOST_AFTER;
    if (!wanted) return [];
    const since = askedAt ?? (kind === "burst" && tally.traffic ? latestArrival(tally.traffic) : now);
    (summary.asked ??= {})[kind] = askedAt === undefined || repeated ? since : now;
    return [{ kind, post: store.content.id, item, since }];
  });
}

/** What the item has earned its author, if it has one, as of the post's version. */
export function karmaOf(store: PostStore, { item, authorId, summary }: Votable, karma: number): KarmaUpdate[] {
  const [{ version }, vouches = 0] = [store.state.value, summary.tally.up?.vouches];
  return authorId === null ? [] : [{ account: authorId, post: store.content.id, item, karma, vouches, version }];
}

/** What a batch did to one item. */
export interface Applied {
  votable: Votable;
  karma: number;
  checks: Check[];
  /** `replayable` means that the log alone tells what changed, apart from the score. */
  change: "none" | "replayable" | "other";
}

function isSaved(store: PostStore, { keys, shown }: Votable, score: Score): boolean {
  if (!keys) return isDeepStrictEqual(score, store.score);
  return (
    score.changesAt === null &&
    score.shown === shown &&
    isDeepStrictEqual(Object.values(sortKeys(score)), keys.slice(2))
  );
}

/** Counts votes that were just logged. The caller advances the version. */
export function applyVotes(store: PostStore, item: number, { steps, added, repeated }: Appended, now: number): Applied {
  const votable = store.votable(item);
  if (!votable) throw new Error("a vote arrived before its comment");
  const { summary } = votable;
  const [rulings, before] = [rulingsOf(store, votable), { ...summary.asked }];
  for (const [previous, next] of steps) countVote(summary.tally, previous, next, rulings);
  if (item === THE_POST) store.state.value.postEntries += added;
  const checks = askForChecks(store, votable, rulings, repeated, now);
  const asked = CHECK_KINDS.filter((kind) => summary.asked?.[kind] !== before[kind]);
  const score = scoreAt(store, item, summary.tally, now);
  if (added === 0 && asked.length === 0 && isSaved(store, votable, score))
    return { votable, karma: score.karma, checks, change: "none" };
  rescore(store, votable, now, score);
  const isReplayable =
    item === THE_POST && added > 0 && asked.every((kind) => kind === "lockstep" && !(kind in before));
  return { votable, karma: score.karma, checks, change: isReplayable ? "replayable" : "other" };
}

/** Counts the author's vote on a new post or comment. A comment is stored with it, which saves rewriting its indexes. */
export function startItem(store: PostStore, comment: CommentContent | null, vote: Vote): void {
  const [item, summary] = [comment?.item ?? THE_POST, { tally: {}, author: vote.account }];
  store.log.start(item, vote, ++store.state.value.logged);
  countVote(summary.tally, undefined, vote, noRulings(vote.account));
  const score = scoreAt(store, item, summary.tally, vote.at);
  if (comment) store.comments.insert(comment, score, { tally: JSON.stringify(summary) });
  else Object.assign(store.state.value, { summary, score, postEntries: 1 });
}

export function itemTally(store: PostStore, item: number): ItemTally | null {
  const tally = store.votable(item)?.summary.tally;
  if (!tally) return null;
  const [{ ups, downs }, score] = [faceValue(tally), scoreAt(store, item, tally, Date.now())];
  return { ups, downs, net: ups - downs, effective: score.ups - score.downs };
}

export function scoreWithout(store: PostStore, item: number, account: number): number | null {
  const score = item === THE_POST ? store.score : store.comments.locate([item])[0];
  return score ? score.shown - (store.log.current(item, account)?.value ?? 0) : null;
}
