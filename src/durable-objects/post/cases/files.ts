import { discounts, isInCase } from "../../../domain/integrity/cases.ts";
import { seriesOf } from "../../../domain/integrity/series.ts";
import type { CaseFile, CaseHistory } from "../messages.ts";
import { decisionsOn, rulingsOf } from "./rulings.ts";
import type { PostStore } from "../store.ts";

const DECISIONS_SHOWN = 100;

export function caseFiles(store: PostStore, item: number): CaseFile[] {
  const votable = store.votable(item);
  if (!votable) return [];
  const rulings = rulingsOf(store, votable);
  return rulings.cases.map((found) => ({
    ...found,
    item,
    subreddit: store.content.subreddit,
    votes: votable.summary.tally.inCases?.[found.number] ?? 0,
    discounts: discounts(found, rulings),
    approved: rulings.approved,
  }));
}

/** Reads the item's whole log, in slices. */
export async function caseHistory(
  store: PostStore,
  item: number,
  number: number,
  voters: number,
): Promise<CaseHistory | null> {
  const [votable, file] = [store.votable(item), caseFiles(store, item)[number - 1]];
  if (!votable || !file) return null;
  const rulings = rulingsOf(store, votable);
  const log = await store.log.upTo(item, store.state.value.logged);
  return {
    ...file,
    series: await seriesOf(log, votable.baseline, rulings, store.usual, Date.now()),
    decisions: decisionsOn(store, item, DECISIONS_SHOWN).filter(
      (made) => !("number" in made) || made.number === number,
    ),
    voters: await store.log.currentVotes(item, (vote) => isInCase(file, vote, rulings), voters),
  };
}
