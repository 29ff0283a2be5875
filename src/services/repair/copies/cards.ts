import { ALL, nameKey } from "../../../domain/community.ts";
import { isImported, timeOf } from "../../../domain/ids.ts";
import type { PostSnapshot } from "../../../domain/messages.ts";
import { bandOf, type KeyedPost, keysOf } from "../../../domain/ranking.ts";
import { diff, firstFailure } from "../../../domain/repair.ts";
import { rankingMaintenance, rankingObject } from "../../../durable-objects/ranking/client.ts";
import type { Copy, Entry } from "../driver.ts";

/** By post. Null if there is no such post. */
export type Snapshots = Map<number, PostSnapshot | null>;
export type PostEntry = { id: number; post: PostSnapshot | null };

export const belongsIn = (name: string, post: PostSnapshot | null): post is PostSnapshot =>
  post !== null && (name === ALL || nameKey(post.subreddit) === nameKey(name));

const bandNow = (id: number): number => bandOf(Date.now() - timeOf(id));

export const postEntries = <Holder>(holder: Holder, snapshots: Snapshots): Entry<PostEntry, Holder>[] =>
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
    const { version, moderationVersion, card, ups, downs, shown, numComments: num_comments } = post;
    const band = Math.min(Math.max(Number(row.band), 0), bandNow(id));
    const totals = {
      moderation_version: moderationVersion,
      live: Number(card !== null),
      ups,
      downs,
      shown,
      num_comments,
      ...keysOf(post),
    };
    return firstFailure(
      diff(kind, subject, row, { band, ...(row.moderation_version === moderationVersion && { card }) }),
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

/** The stream keeps only the latest arrivals, so it is refilled and not compared. Imports never enter it. */
export function refillStream(name: string, snapshots: Snapshots): Promise<void> {
  const items = [...snapshots.values()]
    .filter((post) => belongsIn(name, post))
    .flatMap(({ id, newItems }) => newItems.map((item) => ({ post: id, item })))
    .filter(({ post, item }) => !isImported(item || post));
  return rankingMaintenance(name).refillStream([...snapshots.keys()], items);
}
