import type { PostSnapshot } from "../../domain/messages.ts";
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
function moveOf(snapshot: PostSnapshot, held: Held | undefined): Standing[] {
  const keys = keysOf(snapshot);
  if (!held?.live)
    return snapshot.card === null ? [] : [{ id: snapshot.id, shown: snapshot.shown, ...keys, isNew: true }];
  if (snapshot.card === null) return [{ ...held, isGone: true }];
  return held.top !== keys.top || held.controversial !== keys.controversial ? [held] : [];
}

/** Stores each snapshot that is newer than the post's row. There is one snapshot per post. Call inside a transaction. */
export function applySnapshots(
  store: RankingStore,
  snapshots: PostSnapshot[],
  floors: Floors | null,
  now: number,
): Applied {
  const rows = store.cards.held(snapshots.map(({ id }) => id));
  const { newer = [], repeats = [] } = Object.groupBy(snapshots, ({ id, version }) =>
    version > (rows.get(id)?.version ?? -1) ? "newer" : "repeats",
  );
  store.moves.record(
    newer.flatMap((snapshot) => moveOf(snapshot, rows.get(snapshot.id))),
    now,
  );
  // A repeat may mean that the site-wide ranking missed it the first time.
  const siteWide = repeats.map(({ id }) => id);
  const moderated: PostSnapshot[] = [];
  for (const snapshot of newer) {
    const held = rows.get(snapshot.id);
    const isModerated = snapshot.moderationVersion > (held?.moderationVersion ?? 0);
    const ranks = !held || reachesFloor(floors, snapshot.id, keysOf(snapshot));
    // If the site-wide ranking misses this change, the retry may be a later snapshot that shows no sign of it.
    const follows = isModerated || (held !== undefined && !ranks && reachesFloor(floors, held.id, held));
    store.cards.save(snapshot, held, now, follows);
    if (isModerated) moderated.push(snapshot);
    if (ranks || follows || held?.followed) siteWide.push(snapshot.id);
  }
  store.raiseModerationVersions(moderated, now);
  return { saved: newer.map(({ id }) => id), siteWide };
}
