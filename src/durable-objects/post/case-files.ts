import { type Case, discounts, isInCase } from "../../domain/integrity/cases.ts";
import type { Point } from "../../domain/integrity/series.ts";
import { seriesOf } from "../../domain/integrity/series.ts";
import { faceValue } from "../../domain/integrity/tally.ts";
import type { Vote } from "../../domain/vote.ts";
import { findCounted, usualOf } from "./ledger.ts";
import { decisionsOn, type LoggedDecision, rulingsOf } from "./rulings.ts";
import type { PostStore } from "./store.ts";

export interface CaseFile extends Case {
  item: number;
  subreddit: string;
  /** How many standing votes are in it. */
  votes: number;
  discounts: boolean;
  approved: boolean;
}

export interface CaseHistory extends CaseFile {
  series: Point[];
  decisions: LoggedDecision[];
  voters: Vote[];
}

const DECISIONS_SHOWN = 100;

export function caseFiles(store: PostStore, item: number): CaseFile[] {
  const counted = findCounted(store, item);
  if (!counted) return [];
  const rulings = rulingsOf(store, counted);
  return rulings.cases.map((found) => ({
    ...found,
    item,
    subreddit: store.content.subreddit,
    votes: counted.ledger.tally.inCases?.[found.number] ?? 0,
    discounts: discounts(found, rulings),
    approved: rulings.approved,
  }));
}

/** Reads the item's whole log, in slices. `voters` says how many of the case's votes to list. */
export async function caseHistory(
  store: PostStore,
  item: number,
  number: number,
  voters: number,
): Promise<CaseHistory | null> {
  const [counted, file] = [findCounted(store, item), caseFiles(store, item)[number - 1]];
  if (!counted || !file) return null;
  const rulings = rulingsOf(store, counted);
  const log = await store.log.upTo(item, store.state.value.logged);
  return {
    ...file,
    series: await seriesOf(log, counted.baseline, rulings, usualOf(store), Date.now()),
    decisions: decisionsOn(store, item, DECISIONS_SHOWN).filter(
      (made) => !("number" in made) || made.number === number,
    ),
    voters: await store.log.standingVotes(item, (vote) => isInCase(file, vote, rulings), voters),
  };
}

/** How many accounts have each vote standing on the item. A baseline is no account's. */
export function crowdOn(store: PostStore, item: number): { ups: number; downs: number } {
  return faceValue({ ...findCounted(store, item)?.ledger.tally, baseline: undefined });
}
