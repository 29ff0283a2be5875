import { z } from "zod";
import { COMMENT_SORTS } from "../../domain/ranking.ts";
import { FlatThread, Held, Listing } from "../../domain/views/items.ts";
import { readFeed } from "../../services/feeds/read.ts";
import { createComment, createPost } from "../../services/items/create.ts";
import { refOf } from "../../services/items/refs.ts";
import { readFlatThread } from "../../services/items/threads.ts";
import { FLAT_SIZES } from "../../services/paging.ts";
import { voteForScore } from "../../services/votes/new-score.ts";
import {
  CommentBody,
  Cursor,
  FeedQuery,
  Id,
  idempotencyOf,
  limitOf,
  Link,
  IdempotencyHeader,
  PostBody,
  Title,
} from "../inputs.ts";
import { json, Router } from "../router.ts";

const VALUES = { up: 1, down: -1, none: 0 } as const;

const NewPost = z.discriminatedUnion("content_type", [
  z.object({ title: Title, content_type: z.literal("text"), content: PostBody.nullish() }),
  z.object({ title: Title, content_type: z.literal("link"), content: Link }),
]);

const FlatQuery = z.object({
  sort: z.enum(COMMENT_SORTS).optional().describe("top by default"),
  limit: limitOf(FLAT_SIZES),
  after: Cursor,
});

const vote = {
  body: z.object({ direction: z.enum(["up", "down", "none"]) }),
  reply: json(200, z.object({ new_score: z.int() }), "The score with this vote in it. Others' may lag."),
};

/** A second, resource-shaped spelling of the main operations. */
export const shortRoutes = new Router("Short routes", "account")
  .on(
    "POST /r/:name/posts",
    {
      summary: "Submit a post",
      headers: IdempotencyHeader,
      body: NewPost,
      reply: json(201, z.object({ post_id: z.string(), permalink: z.string(), held: Held }), "The post"),
    },
    async ({ caller, params, headers, body: { title, content_type: kind, content } }) => {
      const post = { subreddit: params.name, title, kind, content: content ?? "" };
      const { post_id, permalink, held } = await createPost(caller, post, idempotencyOf(headers));
      return { post_id, permalink, ...(held && { held }) };
    },
  )
  .on(
    "GET /r/:name/posts",
    {
      summary: "Read a subreddit's feed",
      access: "anyone",
      query: FeedQuery.omit({ cursor: true }).extend({ after: Cursor }),
      reply: json(200, Listing, "A page of posts"),
    },
    ({ caller, params, query: { after: cursor, ...query } }) => readFeed(caller, [params.name], { ...query, cursor }),
  )
  .on("POST /posts/:id/vote", { ...vote, summary: "Vote on a post" }, async ({ caller, params, body }) => ({
    new_score: await voteForScore(caller, refOf(params.id, "post"), VALUES[body.direction]),
  }))
  .on("POST /comments/:id/vote", { ...vote, summary: "Vote on a comment" }, async ({ caller, params, body }) => ({
    new_score: await voteForScore(caller, refOf(params.id, "comment"), VALUES[body.direction]),
  }))
  .on(
    "POST /posts/:id/comments",
    {
      summary: "Comment on a post, or reply to a comment",
      headers: IdempotencyHeader,
      body: z.object({ body: CommentBody, parent_comment_id: Id.nullish() }),
      reply: json(201, z.object({ comment_id: z.string(), created_at: z.iso.datetime() }), "The comment"),
    },
    async ({ caller, params, headers, body: { body, parent_comment_id } }) => {
      const wanted = { postId: params.id, parentId: parent_comment_id ?? null, body };
      const { comment_id, created_at } = await createComment(caller, wanted, idempotencyOf(headers));
      return { comment_id, created_at };
    },
  )
  .on(
    "GET /posts/:id/comments",
    {
      summary: "List a post's comments, flat, in tree order",
      access: "anyone",
      query: FlatQuery,
      reply: json(200, FlatThread, "A page of comments"),
    },
    ({ caller, params, query: { after: cursor, sort = cursor ? undefined : "top", limit } }) =>
      readFlatThread(caller, refOf(params.id, "post").post, { sort, limit, cursor }),
  );
