import { generateAtomFeed } from "feedsmith";
import type { CardView } from "../domain/views/items.ts";
import { previewText, titleOf } from "./parts/posts.tsx";
import { threadPath } from "./paths.ts";

/** XML cannot hold these at all, even escaped, and one would make a reader drop the whole feed. */
const NOT_XML = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

const text = (value: string): { value: string } => ({ value: value.replace(NOT_XML, "\ufffd") });

/** Titles and summaries are of Atom's `text` type, so a reader never takes them for HTML. */
export function atomFeed(origin: string, subreddit: string, createdAt: string, posts: CardView[]): string {
  const home = `${origin}/r/${subreddit}`;
  const entries = posts.map((post) => ({
    id: origin + threadPath(post.subreddit_id, post.post_id),
    title: text(titleOf(post)),
    authors: [{ name: text(post.author?.username ?? "[deleted]").value }],
    published: post.created_at,
    updated: post.edited_at ?? post.created_at,
    links: [
      { rel: "alternate", type: "text/html", href: origin + post.permalink },
      ...(post.url ? [{ rel: "related", href: new URL(post.url).href }] : []),
    ],
    summary: text(post.url ?? previewText(post)),
  }));
  return generateAtomFeed({
    id: home,
    title: text(`r/${subreddit}`),
    updated:
      entries
        .map(({ updated }) => updated)
        .toSorted()
        .at(-1) ?? createdAt,
    links: [
      { rel: "self", type: "application/atom+xml", href: `${home}/feed.xml` },
      { rel: "alternate", type: "text/html", href: home },
    ],
    entries,
  });
}
