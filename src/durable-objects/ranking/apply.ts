import type { PostSnapshot } from "../../domain/messages.ts";
import { KEY_NAMES, keysOf } from "../../domain/ranking.ts";
import { DAY, HOUR, tickOf } from "../../domain/time.ts";
import type { Update } from "./cards.ts";
import { type Floors, reachesFloor } from "../../domain/floors.ts";
import type { PastState } from "./journal.ts";
import type { RankingStore } from "./store.ts";

/** Bounds a ranking's memory, and what it replays when it wakes. */
export const OVERLAY_CAPACITY = 5000;
/** A post that has not changed for this long is folded into its row. */
const IDLE = 2 * DAY;
/** No reader waits for D1's totals, so however many votes a post takes in this time, they cost one row. */
const TOTALS_LAG = HOUR;

/** What the undo log must keep of a change. Entering and leaving count, since either would shift balanced's rounds. */
function moveOf({ snapshot, stored }: Update): PastState[] {
  const keys = keysOf(snapshot);
  if (!stored?.live)
    return snapshot.card === null ? [] : [{ id: snapshot.id, shown: snapshot.shown, ...keys, isNew: true }];
  if (snapshot.card === null) return [{ ...stored, isGone: true }];
  return KEY_NAMES.some((name) => stored[name] !== keys[name]) ? [stored] : [];
}

/** Folds the overlay's idle posts, and its longest unchanged once it is full. */
function foldOldest(store: RankingStore, now: number): void {
  const { overlay } = store.journal;
  const excess = overlay.size > OVERLAY_CAPACITY ? overlay.size - 0.9 * OVERLAY_CAPACITY : 0;
  const oldest: number[] = [];
  for (const { id, tick } of overlay.values()) {
    if (oldest.length >= excess && tick > tickOf(now - IDLE)) break;
    oldest.push(id);
  }
  store.fold(oldest, now);
}

/** D1 hears of a new, deleted or moderated post at once, and of counts on a slow beat. */
function queueForDatabase({ outbox, journal, totalsDueAt }: RankingStore, updates: Update[], now: number): void {
  const atOnce = updates.map(({ snapshot }) => snapshot.id).filter((id) => !journal.overlay.has(id));
  outbox.addOnce(atOnce.map((post) => ({ kind: "postRow", post })));
  if (atOnce.length === updates.length || now < totalsDueAt.value) return;
  totalsDueAt.save(now + TOTALS_LAG);
  outbox.add([{ kind: "totals", since: tickOf(now) }], totalsDueAt.value);
}

/** Stores each snapshot that is newer than what is here. Returns the posts that `all` may hold, or should. */
export function applySnapshots(
  store: RankingStore,
  snapshots: PostSnapshot[],
  now: number,
  floors: Floors | null,
): number[] {
  const cards = store.cards.find(snapshots.map(({ id }) => id));
  const [updates, moderated, siteWide] = [[] as Update[], [] as PostSnapshot[], [] as number[]];
  for (const snapshot of snapshots) {
    const stored = cards.get(snapshot.id);
    if (stored && snapshot.version <= stored.version) {
      // A repeat may mean that the site-wide ranking missed it the first time.
      siteWide.push(snapshot.id);
      continue;
    }
    const isModerated = snapshot.moderationVersion > (stored?.moderationVersion ?? 0);
    const ranks = !stored || reachesFloor(floors, snapshot.id, keysOf(snapshot));
    // If the site-wide ranking misses this change, the retry may be a later snapshot that shows no sign of it.
    const follows = isModerated || (stored !== undefined && !ranks && reachesFloor(floors, stored.id, stored));
    updates.push({ snapshot, stored, follows });
    if (isModerated) moderated.push(snapshot);
    if (ranks || follows || stored?.followed) siteWide.push(snapshot.id);
  }
  if (updates.length === 0) return siteWide;
  store.cards.save(updates, updates.flatMap(moveOf), now);
  store.raiseModerationVersions(moderated, now);
  if (!store.isSiteWide) queueForDatabase(store, updates, now);
  foldOldest(store, now);
  store.journal.compact();
  return siteWide;
}
