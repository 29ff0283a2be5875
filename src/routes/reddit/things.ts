// Our objects in Reddit's shapes. Every field is always sent: PRAW downloads an object again for one that is absent.
import { nameKey } from "../../domain/community.ts";
import { renderMarkdown } from "../../domain/markdown.ts";
import type { UserView } from "../../domain/views/accounts.ts";
import type { CommentView, PostView } from "../../domain/views/items.ts";
import type { SubredditSummary } from "../../domain/views/subreddits.ts";
import { type Item, MAX_ITEMS_BYTES } from "../../services/items/read-many.ts";

export interface Thing {
  kind: string;
  data: Record<string, unknown>;
}

/** Scripts read these, and Upwell has no such features. */
const NEVER = { stickied: false, archived: false, saved: false, distinguished: null, author_flair_text: null };

export const seconds = (time: string): number => Date.parse(time) / 1000;

/** A subreddit's id must be letters and digits, so it is its name in hex. */
const subredditId = (name: string): string => Buffer.from(nameKey(name)).toString("hex");
export const subredditOfId = (id: string): string => Buffer.from(id, "hex").toString();

const html = (text: string): string => `<div class="md">${renderMarkdown(text)}</div>`;

export function listing(children: Thing[], after: string | null = null, before: string | null = null): Thing {
  return { kind: "Listing", data: { children, after, before, dist: children.length } };
}

/** A moderator's view of a removed item has its text. */
const textOf = ({ body, state }: PostView | CommentView): string => body ?? (state === "live" ? "" : `[${state}]`);

function sharedFields(view: PostView | CommentView, { subreddit_id: subreddit }: PostView): Thing["data"] {
  const { author, score, your_vote, state } = view;
  return {
    author: author?.username ?? "[deleted]",
    // An imported author has a name and no account.
    author_fullname: author?.id ? `t2_${author.id}` : null,
    subreddit,
    subreddit_id: `t5_${subredditId(subreddit)}`,
    subreddit_name_prefixed: `r/${subreddit}`,
    score,
    ups: score,
    downs: 0,
    likes: your_vote === 0 ? null : your_vote === 1,
    created: seconds(view.created_at),
    created_utc: seconds(view.created_at),
    edited: view.edited_at !== null && seconds(view.edited_at),
    locked: view.locked,
    removed: state === "removed",
    ...NEVER,
  };
}

export function postThing(post: PostView, origin: string): Thing {
  const { post_id: id, permalink, url, state } = post;
  const selftext = textOf(post);
  const data = {
    id,
    name: `t3_${id}`,
    title: post.title ?? `[${state}]`,
    selftext,
    selftext_html: selftext === "" ? null : html(selftext),
    url: url ?? origin + permalink,
    is_self: post.kind === "text",
    domain: url === null ? `self.${post.subreddit_id}` : new URL(url).hostname.replace(/^www\./, ""),
    permalink,
    num_comments: post.num_comments,
    removed_by_category: { live: null, deleted: "deleted", removed: post.held ? "automod_filtered" : "moderator" }[
      state
    ],
    upvote_ratio: null,
    over_18: false,
    spoiler: false,
    link_flair_text: null,
    ...sharedFields(post, post),
  };
  return { kind: "t3", data };
}

export function commentThing(comment: CommentView, post: PostView): Thing {
  const { comment_id: id, parent_id, author } = comment;
  const body = textOf(comment);
  const data = {
    id,
    name: `t1_${id}`,
    parent_id: parent_id === null ? `t3_${post.post_id}` : `t1_${parent_id}`,
    link_id: `t3_${post.post_id}`,
    link_title: post.title ?? `[${post.state}]`,
    link_author: post.author?.username ?? "[deleted]",
    body,
    body_html: html(body),
    depth: comment.depth,
    permalink: `${post.permalink}${post.title === null ? "/_" : ""}/${id}`,
    is_submitter: author !== null && author.id === post.author?.id && author.username === post.author.username,
    controversiality: 0,
    replies: "",
    ...sharedFields(comment, post),
  };
  return { kind: "t1", data };
}

export const itemThing = ({ post, comment }: Item, origin: string): Thing =>
  comment ? commentThing(comment, post) : postThing(post, origin);

/** `subscribed` is null where it is not known. */
export function subredditThing(subreddit: SubredditSummary, subscribed: boolean | null): Thing {
  const { name, description, created_at } = subreddit;
  const data = {
    id: subredditId(name),
    name: `t5_${subredditId(name)}`,
    display_name: name,
    display_name_prefixed: `r/${name}`,
    title: name,
    url: `/r/${name}/`,
    public_description: description,
    description,
    description_html: description === "" ? null : html(description),
    subscribers: subreddit.subscribers,
    created_utc: seconds(created_at),
    over18: false,
    subreddit_type: "public",
    user_is_subscriber: subscribed,
  };
  return { kind: "t5", data };
}

export function userThing({ id, name, karma, post_karma, comment_karma, created_at }: UserView): Thing {
  const karmas = { link_karma: post_karma, comment_karma, total_karma: karma };
  return { kind: "t2", data: { id, name, created_utc: seconds(created_at), ...karmas } };
}

/** As encoded without `raw_json`, when each of three characters grows by up to four bytes. */
function sizeOf(thing: Thing): number {
  const json = JSON.stringify(thing);
  return Buffer.byteLength(json) + 4 * (json.length - json.replace(/[&<>]/g, "").length);
}

/** Renders entries in order until a reply is full. Any one of them fits. */
export function thingsThatFit<Entry>(entries: Entry[], render: (entry: Entry) => Thing): Thing[] {
  const things: Thing[] = [];
  let bytes = 0;
  for (const entry of entries) {
    const thing = render(entry);
    bytes += sizeOf(thing);
    if (bytes > MAX_ITEMS_BYTES && things.length > 0) break;
    things.push(thing);
  }
  return things;
}
