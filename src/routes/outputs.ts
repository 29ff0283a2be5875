import { z } from "@hono/zod-openapi";
import type { CommentView } from "../domain/content.ts";
import { ERROR_STATUS, type ErrorCode } from "../domain/errors.ts";

// The objects that replies are made of. The compiler checks each handler against them.

export const ErrorDetail = z
  .object({ code: z.enum(Object.keys(ERROR_STATUS) as [ErrorCode]), message: z.string(), field: z.string().optional() })
  .openapi("ErrorDetail");

const Time = z.iso.datetime();

// The generator would document only the first value of a literal.
export const VoteValue = z.literal([1, 0, -1]).openapi({ type: "integer", enum: [1, 0, -1] });
export const NextCursor = z.string().nullable().describe("Null at the end");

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
  your_vote: VoteValue,
};

export const Post = z
  .object({
    post_id: z.string(),
    subreddit_id: z.string(),
    author_id: z.string().nullable(),
    title: z.string().nullable(),
    kind: z.enum(["text", "link"]),
    url: z.string().nullable(),
    permalink: z.string(),
    num_comments: z.int(),
    ...writing,
  })
  .openapi("Post");

export const Listing = z
  .object({ posts: z.array(Post.extend({ body_truncated: z.boolean() })), next_cursor: NextCursor })
  .openapi("Listing");

export const CommentAlone = z.object({
  comment_id: z.string(),
  post_id: z.string(),
  parent_id: z.string().nullable(),
  depth: z.int(),
  ...writing,
});

export const Comment: z.ZodType<CommentView> = CommentAlone.extend({
  replies: z.array(z.custom<CommentView>()).openapi({ type: "array", items: { $ref: "#/components/schemas/Comment" } }),
  more_replies_token: z.string().nullable().describe("Pass it as `cursor` for the rest of this comment's replies"),
}).openapi("Comment");

export const Tree = z.object({ comments: z.array(Comment), next_cursor: NextCursor }).openapi("Tree");

export const User = z
  .object({
    id: z.string(),
    name: z.string(),
    username: z.string(),
    karma: z.int(),
    post_karma: z.int(),
    comment_karma: z.int(),
    created_at: Time,
  })
  .openapi("User");

export const NewAccount = z
  .object({ account_id: z.string(), username: z.string(), token: z.string() })
  .openapi("NewAccount");
export const Token = z.object({ token: z.string() });

export const SubredditSummary = z
  .object({
    subreddit_id: z.string(),
    name: z.string(),
    description: z.string(),
    subscribers: z.int(),
    created_at: Time,
  })
  .openapi("SubredditSummary");

export const Posting = z.enum(["members", "anyone"]).describe("Who may post. Anyone may comment and vote");
export const Packs = z
  .enum(["report", "enforce"])
  .describe("Whether a pack's votes count as one, or are only reported");

export const Subreddit = SubredditSummary.extend({
  rules: z.array(z.object({ title: z.string(), text: z.string() })),
  posting: Posting,
  packs: Packs,
  moderators: z.array(z.string()).describe("Usernames, longest-serving first"),
  subscribed: z.boolean(),
}).openapi("Subreddit");
