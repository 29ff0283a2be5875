import { z } from "zod";
import { Direction, NextCursor, Time } from "./fields.ts";

const writing = {
  author: z
    .object({ id: z.string().nullable().describe("Null for an imported name"), username: z.string() })
    .nullable(),
  body: z.string().nullable(),
  score: z.int(),
  created_at: Time,
  edited_at: Time.nullable(),
  state: z.enum(["live", "deleted", "removed"]),
  locked: z.boolean(),
  your_vote: Direction,
};

export const Held = z
  .literal(true)
  .optional()
  .describe("Present while the post waits for a moderator because of its links. Its state is then `removed`");

export const PostView = z
  .object({
    post_id: z.string(),
    subreddit_id: z.string(),
    author_id: z.string().nullable(),
    title: z.string().nullable(),
    kind: z.enum(["text", "link"]),
    url: z.string().nullable(),
    permalink: z.string(),
    num_comments: z.int(),
    held: Held,
    ...writing,
  })
  .meta({ id: "Post" });

const CardView = PostView.extend({ body_truncated: z.boolean() }).meta({ id: "Card" });

export const Listing = z.object({ posts: z.array(CardView), next_cursor: NextCursor }).meta({ id: "Listing" });

const CommentAlone = z.object({
  comment_id: z.string(),
  post_id: z.string(),
  parent_id: z.string().nullable(),
  depth: z.int(),
  ...writing,
});

export interface CommentView extends z.infer<typeof CommentAlone> {
  replies: CommentView[];
  more_replies_token: string | null;
}

export const CommentView: z.ZodType<CommentView> = CommentAlone.extend({
  replies: z.array(z.custom<CommentView>()).meta({ type: "array", items: { $ref: "#/components/schemas/Comment" } }),
  more_replies_token: z.string().nullable().describe("Pass it as `cursor` for the rest of this comment's replies"),
}).meta({ id: "Comment" });

export const Tree = z.object({ comments: z.array(CommentView), next_cursor: NextCursor }).meta({ id: "Tree" });

const FlatComment = CommentAlone.extend({ parent_comment_id: z.string().nullable() });

export const FlatThread = z.object({ comments: z.array(FlatComment), next_cursor: NextCursor });

const ItsPost = z.object({ subreddit_id: z.string(), post_title: z.string().nullable(), post_permalink: z.string() });

export const CommentHistory = z.object({ comments: z.array(CommentView.and(ItsPost)), next_cursor: NextCursor });

const QueueItem = PostView.pick({ title: true, body: true, url: true, author: true, permalink: true, created_at: true })
  .extend({
    item_id: z.string(),
    item_type: z.enum(["post", "comment"]),
    reports: z.array(z.object({ reason: z.string() })),
  })
  .meta({ id: "QueueItem" });

export const Queue = z.object({ items: z.array(QueueItem), next_cursor: NextCursor }).meta({ id: "Queue" });

export type PostView = z.infer<typeof PostView>;
export type CardView = z.infer<typeof CardView>;
export type Listing = z.infer<typeof Listing>;
export type Tree = z.infer<typeof Tree>;
export type FlatThread = z.infer<typeof FlatThread>;
export type CommentHistory = z.infer<typeof CommentHistory>;
export type Queue = z.infer<typeof Queue>;
