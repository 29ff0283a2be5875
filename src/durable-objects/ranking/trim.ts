import type { PostSnapshot } from "../../domain/messages.ts";
import type { KeyedPost } from "../../domain/ranking.ts";
import { tickOf } from "../../domain/time.ts";
import { type Floors, isFull, reachesFloor, reviseFloors } from "./floors.ts";
import { HISTORY } from "./moves.ts";
import type { RankingStore } from "./store.ts";

const SCANNED_PER_OFFER = 10_000;
const POSTS_PER_OFFER = 500;
const KEYS = "id, live, hot, top, controversial";

type Row = KeyedPost & { live: number };

/** A pass over every subreddit, which cron makes after floors have been lowered, for the posts that now reach them. */
export interface Refill {
  startedAt: number;
  /** The site-wide ranking already has the posts that reach these floors. */
  held: Floors | null;
  /** Subreddits up to this key are done or in `pending`. */
  after: string;
  /** Each with the id below which its posts are still to be offered. */
  pending: [subreddit: string, before: number][];
}

/** Revises the site-wide ranking's floors, and drops the posts that are under them. Call inside a transaction. */
export function trimSite(store: RankingStore, now: number): void {
  const { sql, site, refill, lastTrim } = store;
  const old = site.value.floors;
  if (!old && !isFull(sql)) return;
  const rows = sql.all<Row>(`SELECT ${KEYS} FROM cards ORDER BY id DESC`);
  const matters = (row: Row, floors: Floors | null): boolean => row.live === 1 && reachesFloor(floors, row.id, row);
  const { floors, eroded } = reviseFloors(
    rows.filter((row) => matters(row, old)),
    old,
  );
  if (JSON.stringify(floors) !== JSON.stringify(old)) site.save({ ...site.value, floors });

  const drop = (dropped: Row[]): void =>
    sql.run(
      "DELETE FROM cards WHERE id IN (SELECT value FROM json_each(?))",
      JSON.stringify(dropped.map(({ id }) => id)),
    );
  if (eroded) {
    // Posts under the old floors have missed their updates, so lower floors must not bring them into view.
    drop(rows.filter((row) => row.live && !matters(row, old)));
    refill.save({ startedAt: now, held: refill.value ? null : old, after: "", pending: [] });
  }
  const last = lastTrim.value;
  if (last && now - last.at < HISTORY) return;
  lastTrim.save({ at: now, floors });
  if (!last) return;
  // A cursor may still reach a post that mattered at the last trim or has moved since, and a late snapshot one just removed.
  const [moved, moderationVersions] = [store.moves.since(tickOf(now - HISTORY)), store.moderationVersions(now)];
  drop(
    rows.filter(
      (row) => !matters(row, floors) && !matters(row, last.floors) && !moved.has(row.id) && !moderationVersions[row.id],
    ),
  );
}

export interface Offer {
  snapshots: PostSnapshot[];
  /** Where the next offer starts, or null after the last. */
  before: number | null;
}

/** One bounded step through a subreddit's posts, newest first, for those that reach `floors` but not `held`. */
export function offerPosts(
  { sql, cards }: RankingStore,
  subreddit: string,
  before: number,
  { floors, held }: { floors: Floors | null; held: Floors | null },
): Offer {
  const query = `SELECT ${KEYS} FROM cards WHERE id < ? ORDER BY id DESC LIMIT ?`;
  const ids: number[] = [];
  let [scanned, next] = [0, null as number | null];
  for (const row of sql.each<Row>(query, before, SCANNED_PER_OFFER)) {
    if (row.live && reachesFloor(floors, row.id, row) && !(held && reachesFloor(held, row.id, row))) ids.push(row.id);
    if (++scanned < SCANNED_PER_OFFER && ids.length < POSTS_PER_OFFER) continue;
    next = row.id;
    break;
  }
  return { snapshots: cards.snapshots(ids, subreddit), before: next };
}
