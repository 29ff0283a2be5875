import { isRefused, noSuchItem, type Refused } from "../../domain/errors.ts";
import { THE_POST } from "../../domain/ids.ts";
import { findBursts } from "../../domain/integrity/burst.ts";
import type { Rulings } from "../../domain/integrity/cases.ts";
import { type CheckKind, growthOf, withFinding } from "../../domain/integrity/checks.ts";
import { SAMPLED_VOTERS } from "../../domain/integrity/lockstep.ts";
import { applyOrder, type Order } from "../../domain/integrity/orders.ts";
import { replay } from "../../domain/integrity/replay.ts";
import { voterCount } from "../../domain/integrity/tally.ts";
import { BURST_WINDOW } from "../../domain/integrity/traffic.ts";
import { type Counted, findCounted, rescore, saveLedger, usualOf } from "./ledger.ts";
import { logDecision, rulingsOf, saveRulings } from "./rulings.ts";
import type { PostStore } from "./store.ts";

// Everything that reads an item's whole log. Call each inside a transaction.

export type Review = Order | { action: "recount" } | { action: "burst"; since: number };

export interface VoterSample {
  subreddit: string;
  voters: number;
  /** The latest of them. */
  accounts: number[];
}

function noteChecked({ ledger }: Counted, kind: CheckKind): void {
  (ledger.checked ??= {})[kind] = growthOf(ledger.tally, kind);
  delete ledger.asked?.[kind];
}

function withBursts(store: PostStore, item: number, rulings: Rulings, since: number, now: number): Rulings {
  const bursts = findBursts(store.log.standingVotes(item, since - BURST_WINDOW), rulings, usualOf(store), since);
  if (bursts.length === 0) return rulings;
  return { ...rulings, cases: bursts.reduce((cases, burst) => withFinding(cases, burst, now), rulings.cases) };
}

function revised(store: PostStore, item: number, rulings: Rulings, review: Review, now: number): Rulings | Refused {
  if (review.action === "recount") return rulings;
  return review.action === "burst"
    ? withBursts(store, item, rulings, review.since, now)
    : applyOrder(rulings, review, now);
}

/** Changes the item's rulings and, if they did change, counts its log again under them. */
export function reviewItem(store: PostStore, item: number, review: Review, now: number): Refused | null {
  const counted = findCounted(store, item);
  if (!counted) return noSuchItem(item === THE_POST ? "post" : "comment");
  const { ledger, baseline } = counted;
  const before = rulingsOf(store, counted);
  const rulings = revised(store, item, before, review, now);
  if (isRefused(rulings)) return rulings;
  if (rulings !== before) saveRulings(store, counted, rulings);
  if (rulings !== before && "by" in review) logDecision(store, item, { ...review, at: now });

  const recounts = rulings !== before || review.action === "recount";
  if (recounts) ledger.tally = replay(baseline, rulings, store.log.entries(item));
  if (review.action === "burst") noteChecked(counted, "burst");
  // Votes that went into a case have left the traffic, so the mark must not stay ahead of it.
  else if (ledger.checked?.burst)
    ledger.checked.burst = Math.min(ledger.checked.burst, growthOf(ledger.tally, "burst"));
  if (recounts) {
    rescore(store, counted, now);
    store.outbox.add([{ kind: "recounted", item }]);
    store.advance();
  } else if (review.action === "burst") {
    saveLedger(store, counted);
  }
  return null;
}

/** Starts a lockstep check. Votes from now on may ask for the next. */
export function sampleVoters(store: PostStore, item: number): VoterSample | null {
  const counted = findCounted(store, item);
  if (!counted) return null;
  noteChecked(counted, "lockstep");
  saveLedger(store, counted);
  const { tally, author } = counted.ledger;
  const accounts = store.log.latestVoters(item, SAMPLED_VOTERS).filter((account) => account !== author);
  return { subreddit: store.content.subreddit, voters: Math.max(voterCount(tally), accounts.length), accounts };
}
