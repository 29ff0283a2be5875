import { savePostTotals } from "../../../db/posts.ts";
import { databaseRows } from "../../../db/rows.ts";
import { ALL, nameKey, type SubredditSettings } from "../../../domain/community.ts";
import { isImported, timeOf } from "../../../domain/ids.ts";
import type { PostSnapshot } from "../../../domain/messages.ts";
import { bandOf, type KeyedPost, keysOf } from "../../../domain/ranking.ts";
import { diff, firstFailure } from "../../../domain/repair.ts";
import { rankingMaintenance, rankingObject } from "../../../durable-objects/ranking/client.ts";
import type { Copy, Entry } from "../driver.ts";

/** By post. Null if there is no such post. */
type Snapshots = Map<number, PostSnapshot | null>;
type PostEntry = { id: number; post: PostSnapshot | null };

const belongsIn = (name: string, post: PostSnapshot | null): post is PostSnapshot =>
  post !== null && (name === ALL || nameKey(post.subreddit) === nameKey(name));

const bandNow = (id: number): number => bandOf(Date.now() - timeOf(id));

const postEntries = <Holder>(holder: Holder, snapshots: Snapshots): Entry<PostEntry, Holder>[] =>
  [...snapshots].map(([id, post]) => ({ holder, key: { id }, subject: `${id}`, id, post }));

/** Posts' cards in one ranking. */
export const cardsIn = (name: string): Copy<Snapshots, PostEntry, string> => ({
  table: "cards",
  open: rankingMaintenance,
  list: (snapshots) =>
    postEntries(name, snapshots).map((entry) => (belongsIn(name, entry.post) ? entry : { ...entry, post: null })),

  /** Faults that a newer version would leave in place come first, since a busy post's version never holds still. */
  compare({ subject, id, post }, row) {
    const kind = name === ALL ? "site_card" : "card";
    if (!row || !post) return diff(kind, subject, row, post);
    const { version, moderationVersion, card, ups, siteUps, downs, shown, numComments: num_comments } = post;
    const home = name === ALL && card !== null && { subreddit: nameKey(post.subreddit) };
    const band = Math.min(Math.max(Number(row.band), 0), bandNow(id));
    const totals = {
      moderation_version: moderationVersion,
      live: Number(card !== null),
      ups,
      site_ups: siteUps,
      downs,
      shown,
      num_comments,
      ...keysOf(post),
    };
    return firstFailure(
      diff(kind, subject, row, { band, ...home, ...(row.moderation_version === moderationVersion && { card }) }),
      diff(kind, subject, row, { version }),
      diff(kind, subject, row, totals),
    );
  },

  /** The site-wide ranking may lack a post, or hold old totals for it, under its floors. */
  async confirm(faults, _, { repair }) {
    if (name !== ALL) return faults;
    const live = faults.flatMap(({ entry: { post }, rows }) => [
      ...(post?.card ? [{ id: post.id, ...keysOf(post) }] : []),
      ...rows.filter((row) => row.live),
    ]);
    const needed = await rankingMaintenance(ALL).mustHold(live as KeyedPost[], repair);
    return faults.filter(
      ({ entry: { id, post }, rows: [row] }) => needed.includes(id) || !post || Number(row?.version) >= post.version,
    );
  },

  // No post has this moderation version, so the next delivery rewrites the card's text too.
  reset: ({ id }) => ({ version: 0, moderation_version: -1, band: bandNow(id) }),
  resend(entries) {
    const snapshots = entries.flatMap(({ post }) => post ?? []);
    return rankingObject(name).apply(snapshots, null);
  },
  mayBeStray: ({ post }) => post === null,
});

/** Posts' totals in D1. */
export const postRowsIn = ({ name, database }: SubredditSettings): Copy<Snapshots, PostEntry> => ({
  table: "posts",
  open: databaseRows,
  list: (snapshots) => postEntries(database, snapshots),

  compare({ subject, post }, row) {
    if (!row || !post) return diff("post_row", subject, row, belongsIn(name, post) ? post : null);
    const { version, card, ups, downs, shown: score, numComments: num_comments } = post;
    const totals = row.version === version && { live: Number(card !== null), ups, downs, score, num_comments };
    return diff("post_row", subject, row, { subreddit: nameKey(post.subreddit), version, ...totals });
  },

  // A row that is filed under the wrong subreddit moves to its own, and saving its totals leaves it there.
  reset: ({ post }) => ({ version: 0, subreddit: nameKey(post?.subreddit ?? name) }),

  async resend(entries) {
    const totals = entries.flatMap(({ post }) => (post ? { ...post, live: Number(post.card !== null) } : []));
    if (totals.length > 0) await savePostTotals({ name, database }, totals);
  },
  mayBeStray: ({ post }) => post === null,
});

/** The stream keeps only the latest arrivals, so it is refilled and not compared. Imports never enter it. */
export function refillStream(name: string, snapshots: Snapshots): Promise<void> {
  const items = [...snapshots.values()]
    .filter((post) => belongsIn(name, post))
    .flatMap(({ id, newItems }) => newItems.map((item) => ({ post: id, item })))
    .filter(({ post, item }) => !isImported(item || post));
  return rankingMaintenance(name).refillStream([...snapshots.keys()], items);
}
