import { savePostTotals } from "../../../db/posts.ts";
import { databaseRows } from "../../../db/rows.ts";
import { type SubredditSettings, nameKey } from "../../../domain/community.ts";
import { diff } from "../../../domain/repair.ts";
import type { Copy } from "../driver.ts";
import { belongsIn, postEntries, type PostEntry, type Snapshots } from "./cards.ts";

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
