import type { PostSnapshot } from "../../domain/messages.ts";
import { keysOf } from "../../domain/ranking.ts";
import type { Card } from "./cards.ts";
import { type Floors, reachesFloor } from "../../domain/floors.ts";
import type { PastState } from "./moves.ts";
import type { RankingStore } from "./store.ts";

/** What the undo log must keep of a change. Entering and leaving count, since either would shift balanced's rounds. */
function moveOf(snapshot: PostSnapshot, stored: Card | undefined): PastState[] {
  const keys = keysOf(snapshot);
  if (!stored?.live)
    return snapshot.card === null ? [] : [{ id: snapshot.id, shown: snapshot.shown, ...keys, isNew: true }];
  if (snapshot.card === null) return [{ ...stored, isGone: true }];
  return stored.top !== keys.top || stored.controversial !== keys.controversial ? [stored] : [];
}

/** Stores each snapshot that is newer than the post's row. Returns the posts that `all` may hold, or should. */
export function applySnapshots(
  store: RankingStore,
  snapshots: PostSnapshot[],
  now: number,
  floors: Floors | null,
): number[] {
  const rows = store.cards.find(snapshots.map(({ id }) => id));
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
    const stored = rows.get(snapshot.id);
    const isModerated = snapshot.moderationVersion > (stored?.moderationVersion ?? 0);
    const ranks = !stored || reachesFloor(floors, snapshot.id, keysOf(snapshot));
    // If the site-wide ranking misses this change, the retry may be a later snapshot that shows no sign of it.
    const follows = isModerated || (stored !== undefined && !ranks && reachesFloor(floors, stored.id, stored));
    store.cards.save(snapshot, stored, now, follows);
    if (isModerated) moderated.push(snapshot);
    if (ranks || follows || stored?.followed) siteWide.push(snapshot.id);
  }
  store.raiseModerationVersions(moderated, now);
  if (!store.isSiteWide) store.outbox.addOnce(newer.map(({ id }) => ({ kind: "postRow", post: id })));
  return siteWide;
}
