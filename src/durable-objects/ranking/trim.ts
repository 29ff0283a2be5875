import { type Floors, reachesFloor, reviseFloors } from "../../domain/floors.ts";
import { SECOND, tickOf } from "../../domain/time.ts";
import type { Listed } from "./cards.ts";
import { HISTORY } from "./journal.ts";
import type { Offer } from "./messages.ts";
import type { RankingStore } from "./store.ts";

/** The site-wide ranking holds every post until it has this many. */
const CAPACITY = 30_000;
/** Writers cache the floors, so for this long a vote may still be judged by the old ones. */
const FLOORS_SPREAD = 30 * SECOND;
const POSTS_PER_OFFER = 2000;

const matters = (row: Listed, floors: Floors | null): boolean => row.live === 1 && reachesFloor(floors, row.id, row);

/** Revises the site-wide ranking's floors, and drops the posts that are under them. Call inside a transaction. */
export function trimSite(store: RankingStore, now: number): void {
  const { sql, cards, site, oldFloors, lastTrim } = store;
  const old = site.value.floors;
  if (!old && !sql.first("SELECT 1 FROM cards LIMIT 1 OFFSET ?", CAPACITY)) return;
  const rows = cards.select("ORDER BY id DESC");
  const current = rows.filter((row) => matters(row, old));
  const { floors, eroded } = reviseFloors(current, old);
  if (JSON.stringify(floors) !== JSON.stringify(old)) site.save({ ...site.value, floors });

  const drop = (isDropped: (row: Listed) => boolean): void => {
    const ids = rows.filter(isDropped).map(({ id }) => id);
    cards.drop(ids, now);
  };
  if (eroded) {
    // Posts under the old floors have missed their updates, so lower floors must not bring them into view.
    drop((row) => row.live === 1 && !matters(row, old));
    oldFloors.save(store.isRefilling ? null : old);
    store.outbox.add([{ kind: "refill", after: "" }], now + FLOORS_SPREAD);
  }
  const last = lastTrim.value;
  if (last && now - last.at < HISTORY) return;
  lastTrim.save({ at: now, floors });
  if (!last) return;
  // Cursors may still reach posts that mattered at the last trim or have moved since. A post that was just removed
  // keeps its row too, so that a late snapshot cannot bring it back.
  const [moved, moderated] = [store.journal.since(tickOf(now - HISTORY)), store.moderationVersions(now)];
  drop((row) => !matters(row, floors) && !matters(row, last.floors) && !moved.has(row.id) && !moderated[row.id]);
}

/** One bounded step through a subreddit's posts, newest first, for those that reach `floors` but not `oldFloors`. */
export function offerPosts(
  { cards }: RankingStore,
  subreddit: string,
  before: number,
  floors: Floors | null,
  oldFloors: Floors | null,
): Offer {
  const rows = cards.select("WHERE id < ? ORDER BY id DESC LIMIT ?", before, POSTS_PER_OFFER);
  const ids = rows.filter((row) => matters(row, floors) && !(oldFloors && matters(row, oldFloors))).map(({ id }) => id);
  const snapshots = [...cards.find(ids).values()].map((card) => ({ ...card, subreddit, traffic: null, newItems: [] }));
  return { snapshots, before: rows[POSTS_PER_OFFER - 1]?.id ?? null };
}
