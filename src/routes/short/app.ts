import { createRoute, z } from "@hono/zod-openapi";
import { COMMENT_SORTS } from "../../domain/ranking.ts";
import { readFeed } from "../../services/feeds/read.ts";
import { createComment, createPost } from "../../services/items/create.ts";
import { refOf } from "../../services/items/refs.ts";
import { readFlatThread } from "../../services/items/threads.ts";
import { FLAT_SIZES } from "../../services/paging.ts";
import { voteForScore } from "../../services/votes/new-score.ts";
import { callerOf } from "../caller.ts";
import { ANYONE, ERRORS, json, jsonBody, router, SIGNED_IN } from "../contract.ts";
import {
  CommentBody,
  Cursor,
  FeedQuery,
  Id,
  idempotencyOf,
  IdParam,
  limitOf,
  Link,
  NameParam,
  IdempotencyHeader,
  PostBody,
  Title,
} from "../inputs.ts";
import { CommentAlone, Listing, NextCursor } from "../outputs.ts";
import { sendPage } from "../replies.ts";

const tags = ["Short routes"];
const reading = { method: "get" as const, tags, ...ANYONE };
const writing = { method: "post" as const, tags, ...SIGNED_IN };

const VALUES = { up: 1, down: -1, none: 0 } as const;

const NewPost = z.discriminatedUnion("content_type", [
  z.object({ title: Title, content_type: z.literal("text"), content: PostBody.nullish() }),
  z.object({ title: Title, content_type: z.literal("link"), content: Link }),
]);

const submit = createRoute({
  ...writing,
  path: "/r/{name}/posts",
  summary: "Submit a post",
  request: { params: NameParam, headers: IdempotencyHeader, body: jsonBody(NewPost) },
  responses: { 201: json(z.object({ post_id: z.string(), permalink: z.string() }), "The post"), ...ERRORS },
});

const feed = createRoute({
  ...reading,
  path: "/r/{name}/posts",
  summary: "Read a subreddit's feed",
  request: { params: NameParam, query: FeedQuery.omit({ cursor: true }).extend({ after: Cursor }) },
  responses: { 200: json(Listing, "A page of posts"), ...ERRORS },
});

const vote = {
  ...writing,
  request: { params: IdParam, body: jsonBody(z.object({ direction: z.enum(["up", "down", "none"]) })) },
  responses: {
    200: json(z.object({ new_score: z.int() }), "The score with this vote in it. Others' may lag."),
    ...ERRORS,
  },
};

const comment = createRoute({
  ...writing,
  path: "/posts/{id}/comments",
  summary: "Comment on a post, or reply to a comment",
  request: {
    params: IdParam,
    headers: IdempotencyHeader,
    body: jsonBody(z.object({ body: CommentBody, parent_comment_id: Id.nullish() })),
  },
  responses: {
    201: json(z.object({ comment_id: z.string(), created_at: z.iso.datetime() }), "The comment"),
    ...ERRORS,
  },
});

const FlatComment = CommentAlone.extend({ parent_comment_id: z.string().nullable() });

const comments = createRoute({
  ...reading,
  path: "/posts/{id}/comments",
  summary: "List a post's comments, flat, in tree order",
  request: {
    params: IdParam,
    query: z.object({
      sort: z.enum(COMMENT_SORTS).optional().describe("top by default"),
      limit: limitOf(FLAT_SIZES),
      after: Cursor,
    }),
  },
  responses: {
    200: json(z.object({ comments: z.array(FlatComment), next_cursor: NextCursor }), "A page of comments"),
    ...ERRORS,
  },
});

/** A second, resource-shaped spelling of the main operations. */
export const shortRoutes = router()
  .openapi(submit, async (c) => {
    const { title, content_type: kind, content } = c.req.valid("json");
    const post = { subreddit: c.req.valid("param").name, title, kind, content: content ?? "" };
    const { post_id, permalink } = await createPost(callerOf(c), post, idempotencyOf(c.req.valid("header")));
    return c.json({ post_id, permalink }, 201);
  })
  .openapi(feed, async (c) => {
    const { after: cursor, ...query } = c.req.valid("query");
    return sendPage(c, await readFeed(callerOf(c), [c.req.valid("param").name], { ...query, cursor }));
  })
  .openapi(createRoute({ ...vote, path: "/posts/{id}/vote", summary: "Vote on a post" }), async (c) => {
    const ref = refOf(c.req.valid("param").id, "post");
    return c.json({ new_score: await voteForScore(callerOf(c), ref, VALUES[c.req.valid("json").direction]) }, 200);
  })
  .openapi(createRoute({ ...vote, path: "/comments/{id}/vote", summary: "Vote on a comment" }), async (c) => {
    const ref = refOf(c.req.valid("param").id, "comment");
    return c.json({ new_score: await voteForScore(callerOf(c), ref, VALUES[c.req.valid("json").direction]) }, 200);
  })
  .openapi(comment, async (c) => {
    const { body, parent_comment_id } = c.req.valid("json");
    const wanted = { postId: c.req.valid("param").id, parentId: parent_comment_id ?? null, body };
    const { comment_id, created_at } = await createComment(callerOf(c), wanted, idempotencyOf(c.req.valid("header")));
    return c.json({ comment_id, created_at }, 201);
  })
  .openapi(comments, async (c) => {
    const { after: cursor, sort = cursor ? undefined : "top", limit } = c.req.valid("query");
    return sendPage(
      c,
      await readFlatThread(callerOf(c), refOf(c.req.valid("param").id, "post").post, { sort, limit, cursor }),
    );
  });
