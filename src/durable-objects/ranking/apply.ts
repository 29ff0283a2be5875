import type { Flush } from "../../domain/letters.ts";
import { keysOf } from "../../domain/ranking.ts";
import type { Held } from "./cards.ts";
import { type Floors, reachesFloor } from "./floors.ts";
import type { Standing } from "./moves.ts";
import type { RankingStore } from "./store.ts";

export interface Applied {
  /** The posts whose stored totals changed. */
  saved: number[];
  /** The posts that the site-wide ranking may hold, or should. */
  siteWide: number[];
}

/** What the undo log must keep of a change. Entering and leaving count, since either would shift balanced's rounds. */
function moveOf(flush: Flush, held: Held | undefined): Standing[] {
  const keys = keysOf(flush);
  if (!held?.live) return flush.card === null ? [] : [{ id: flush.id, shown: flush.shown, ...keys, isNew: true }];
  if (flush.card === null) return [{ ...held, isGone: true }];
  return held.top !== keys.top || held.controversial !== keys.controversial ? [held] : [];
}

/** Stores each flush that is newer than the post's row. There is one flush per post. Call inside a transaction. */
export function applyFlushes(store: RankingStore, flushes: Flush[], floors: Floors | null, now: number): Applied {
  const rows = store.cards.held(flushes.map(({ id }) => id));
  const { newer = [], repeats = [] } = Object.groupBy(flushes, ({ id, version }) =>
    version > (rows.get(id)?.version ?? -1) ? "newer" : "repeats",
  );
  store.moves.record(
    newer.flatMap((flush) => moveOf(flush, rows.get(flush.id))),
    now,
  );
  // A repeat may mean that the site-wide ranking missed it the first time.
  const siteWide = repeats.map(({ id }) => id);
  const guarded: Flush[] = [];
  for (const flush of newer) {
    const held = rows.get(flush.id);
    const isGuarded = flush.guard > (held?.guard ?? 0);
    const ranks = !held || reachesFloor(floors, flush.id, keysOf(flush));
    // If the site-wide ranking misses this change, the retry may be a later flush that shows no sign of it.
    const follows = isGuarded || (held !== undefined && !ranks && reachesFloor(floors, held.id, held));
    store.cards.save(flush, held, now, follows);
    if (isGuarded) guarded.push(flush);
    if (ranks || follows || held?.followed) siteWide.push(flush.id);
  }
  store.raiseGuards(guarded, now);
  return { saved: newer.map(({ id }) => id), siteWide };
}
