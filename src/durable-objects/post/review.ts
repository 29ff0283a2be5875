import { isRefused, noSuchItem, type Refused } from "../../domain/errors.ts";
import { THE_POST } from "../../domain/ids.ts";
import { findBursts } from "../../domain/integrity/burst.ts";
import type { Rulings } from "../../domain/integrity/cases.ts";
import { type CheckKind, growthOf, withFinding } from "../../domain/integrity/checks.ts";
import { SAMPLED_VOTERS } from "../../domain/integrity/lockstep.ts";
import { applyOrder, type Order } from "../../domain/integrity/orders.ts";
import { Replay, replay } from "../../domain/integrity/replay.ts";
import { countVote, startTally, type Tally, voterCount } from "../../domain/integrity/tally.ts";
import { BURST_WINDOW } from "../../domain/integrity/traffic.ts";
import type { Vote } from "../../domain/vote.ts";
import { type Counted, findCounted, rescore, saveLedger, usualOf } from "./ledger.ts";
import { logDecision, rulingsOf, saveRulings } from "./rulings.ts";
import type { PostStore } from "./store.ts";

export type Review = Order | { action: "recount" } | { action: "burst"; since: number };

export interface VoterSample {
  subreddit: string;
  voters: number;
  /** The latest of them. */
  accounts: number[];
}

function noteChecked({ ledger }: Counted, kind: CheckKind, growth: number): void {
  (ledger.checked ??= {})[kind] = growth;
  delete ledger.asked?.[kind];
}

async function withBursts(store: PostStore, item: number, rulings: Rulings, since: number): Promise<Rulings> {
  const isRecent = ({ at, voter }: Vote): boolean => at > since - BURST_WINDOW && voter.standing !== "regular";
  const bursts = findBursts(await store.log.standingVotes(item, isRecent), rulings, usualOf(store), since);
  if (bursts.length === 0) return rulings;
  return { ...rulings, cases: bursts.reduce((cases, burst) => withFinding(cases, burst, Date.now()), rulings.cases) };
}

function saveRecount(store: PostStore, counted: Counted, tally: Tally, now: number): void {
  const { ledger, item } = counted;
  ledger.tally = tally;
  // Votes that went into a case have left the traffic, so the mark must not stay ahead of it.
  if (ledger.checked?.burst) ledger.checked.burst = Math.min(ledger.checked.burst, growthOf(tally, "burst"));
  rescore(store, counted, now);
  store.outbox.add([{ kind: "recounted", item }]);
  store.advance();
}

/** A recount in one step, for a repair. Call inside a transaction. */
export function recountNow(store: PostStore, item: number, now: number): void {
  const counted = findCounted(store, item) as Counted;
  saveRecount(store, counted, replay(counted.baseline, rulingsOf(store, counted), store.log.entries(item)), now);
}

/**
 * Replays the log in slices while the post goes on serving, then adds the votes that came meanwhile and calls `save`
 * in the same turn. It writes nothing before that, so a crash leaves the old rulings with their own tally.
 */
function recount(store: PostStore, item: number, rulings: Rulings, save: (tally: Tally) => void): Promise<void> {
  return store.log.following(item, async (late) => {
    const log = await store.log.upTo(item, store.state.value.logged);
    const again = new Replay({ ups: 0, downs: 0 }, rulings);
    for await (const slice of log.slices) again.count(slice);
    for (const [previous, next] of late) countVote(again.tally, previous, next, rulings);
    // An import may have set the baseline meanwhile.
    save({ ...startTally((findCounted(store, item) as Counted).baseline), ...again.tally });
  });
}

/** Changes the item's rulings and, if they did change, counts its log again under them. Run one at a time for an item. */
export async function runReview(store: PostStore, item: number, review: Review): Promise<Refused | null> {
  const start = findCounted(store, item);
  if (!start) return noSuchItem(item === THE_POST ? "post" : "comment");
  const [before, growth] = [rulingsOf(store, start), growthOf(start.ledger.tally, "burst")];
  let rulings = before;
  if (review.action === "burst") {
    rulings = await withBursts(store, item, before, review.since);
  } else if (review.action !== "recount") {
    const ordered = applyOrder(before, review, Date.now());
    if (isRefused(ordered)) return ordered;
    rulings = ordered;
  }
  const save = (tally?: Tally): void =>
    store.sql.transaction(() => {
      const [counted, now] = [findCounted(store, item) as Counted, Date.now()];
      if (rulings !== before) saveRulings(store, counted, rulings);
      if (rulings !== before && "by" in review) logDecision(store, item, { ...review, at: now });
      if (review.action === "burst") noteChecked(counted, "burst", growth);
      if (tally) saveRecount(store, counted, tally, now);
      else saveLedger(store, counted);
    });
  if (rulings !== before || review.action === "recount") await recount(store, item, rulings, save);
  else if (review.action === "burst") save();
  return null;
}

/** Starts a lockstep check. Votes from now on may ask for the next. Call inside a transaction. */
export function sampleVoters(store: PostStore, item: number): VoterSample | null {
  const counted = findCounted(store, item);
  if (!counted) return null;
  noteChecked(counted, "lockstep", growthOf(counted.ledger.tally, "lockstep"));
  saveLedger(store, counted);
  const { tally, author } = counted.ledger;
  const accounts = store.log.latestVoters(item, SAMPLED_VOTERS).filter((account) => account !== author);
  return { subreddit: store.content.subreddit, voters: Math.max(voterCount(tally), accounts.length), accounts };
}
