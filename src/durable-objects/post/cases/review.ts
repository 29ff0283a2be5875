import { isRefused, noSuchItem, type Refused } from "../../../domain/errors.ts";
import { THE_POST } from "../../../domain/ids.ts";
import { findBursts } from "../../../domain/integrity/burst.ts";
import type { Rulings } from "../../../domain/integrity/cases.ts";
import { type CheckKind, growthOf, withFinding } from "../../../domain/integrity/checks.ts";
import { SAMPLED_VOTERS } from "../../../domain/integrity/lockstep.ts";
import { applyOrder } from "../../../domain/integrity/orders.ts";
import { Replay } from "../../../domain/integrity/replay.ts";
import { countVote, startTally, type Tally } from "../../../domain/integrity/tally.ts";
import { BURST_WINDOW } from "../../../domain/integrity/traffic.ts";
import type { Vote } from "../../../domain/vote.ts";
import type { Review, VoterSample } from "../messages.ts";
import { logDecision, rulingsOf, saveRulings } from "./rulings.ts";
import type { Votable } from "../state.ts";
import type { PostStore } from "../store.ts";
import { rescore } from "../votes/tallies.ts";

function noteChecked({ summary }: Votable, kind: CheckKind, growth: number): void {
  (summary.checked ??= {})[kind] = growth;
  delete summary.asked?.[kind];
}

/** For a check that leaves the score alone. It writes one row. */
function saveChecked(store: PostStore, votable: Votable, kind: CheckKind, growth: number): void {
  const { item, summary } = votable;
  noteChecked(votable, kind, growth);
  if (item !== THE_POST) return store.comments.update(item, { tally: JSON.stringify(summary) });
  store.state.value.summary = summary;
  store.state.save();
}

async function withBursts(store: PostStore, item: number, rulings: Rulings, since: number): Promise<Rulings> {
  const isRecent = ({ at, voter }: Vote): boolean => at > since - BURST_WINDOW && voter.standing !== "regular";
  const bursts = findBursts(await store.log.currentVotes(item, isRecent), rulings, store.usual, since);
  if (bursts.length === 0) return rulings;
  return { ...rulings, cases: bursts.reduce((cases, burst) => withFinding(cases, burst, Date.now()), rulings.cases) };
}

export function saveRecount(store: PostStore, votable: Votable, tally: Tally, now: number): void {
  const { summary, item } = votable;
  summary.tally = tally;
  // Votes in a case no longer count as arrivals, so the size at the last check is lowered to match.
  if (summary.checked?.burst) summary.checked.burst = Math.min(summary.checked.burst, growthOf(tally, "burst"));
  rescore(store, votable, now);
  store.outbox.add([{ kind: "recounted", item }]);
  store.advance();
}

/**
 * Replays the log in slices while the post goes on serving, adds the votes that came meanwhile, and at once calls `finish`
 * in a transaction. It writes nothing before that, so a crash leaves the old rulings with their own tally.
 */
export function recount<Result>(
  store: PostStore,
  item: number,
  rulings: Rulings,
  finish: (votable: Votable, tally: Tally, now: number) => Result,
): Promise<Result> {
  return store.log.following(item, async (late) => {
    const log = await store.log.upTo(item, store.state.value.logged);
    const again = new Replay({ ups: 0, downs: 0 }, rulings);
    for await (const slice of log.slices) again.count(slice);
    for (const [previous, next] of late) countVote(again.tally, previous, next, rulings);
    // An import may have set the baseline meanwhile.
    const votable = store.votable(item) as Votable;
    return store.sql.transaction(() =>
      finish(votable, { ...startTally(votable.baseline), ...again.tally }, Date.now()),
    );
  });
}

/** Changes the item's rulings and, if they did change, counts its log again under them. Call in turn. */
export async function runReview(store: PostStore, item: number, review: Review): Promise<Refused | null> {
  const start = store.votable(item);
  if (!start) return noSuchItem(item === THE_POST ? "post" : "comment");
  const [before, growth] = [rulingsOf(store, start), growthOf(start.summary.tally, "burst")];
  let rulings = before;
  if (review.action === "burst") {
    rulings = await withBursts(store, item, before, review.since);
  } else if (review.action !== "recount") {
    const ordered = applyOrder(before, review, Date.now());
    if (isRefused(ordered)) return ordered;
    rulings = ordered;
  }
  if (rulings !== before || review.action === "recount") {
    await recount(store, item, rulings, (votable, tally, now) => {
      if (rulings !== before) saveRulings(store, votable, rulings);
      if ("by" in review) logDecision(store, item, { ...review, at: now });
      if (review.action === "burst") noteChecked(votable, "burst", growth);
      saveRecount(store, votable, tally, now);
    });
  } else if (review.action === "burst") {
    saveChecked(store, store.votable(item) as Votable, "burst", growth);
  }
  return null;
}

/** Starts a lockstep check. Votes from now on may ask for the next. */
export async function sampleVoters(store: PostStore, item: number): Promise<VoterSample | null> {
  const votable = store.votable(item);
  if (!votable) return null;
  saveChecked(store, votable, "lockstep", growthOf(votable.summary.tally, "lockstep"));
  const author = votable.authorId;
  if (author === null) return null;
  const voters = await store.log.latestVoters(item, SAMPLED_VOTERS);
  return { author, voters: voters.filter(({ account }) => account !== author) };
}
