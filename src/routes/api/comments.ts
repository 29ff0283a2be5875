import { z } from "zod";
import { Refusal } from "../../domain/errors.ts";
import { COMMENT_SORTS } from "../../domain/ranking.ts";
import { CommentView, Tree } from "../../domain/views/items.ts";
import { deleteItem, editItem } from "../../services/items/change.ts";
import { createComment } from "../../services/items/create.ts";
import { readComment } from "../../services/items/read.ts";
import { refOf } from "../../services/items/refs.ts";
import { followPost, readTree } from "../../services/items/threads.ts";
import { TREE_SIZES } from "../../services/paging.ts";
import { CommentBody, Cursor, Id, idempotencyOf, limitOf, IdempotencyHeader } from "../inputs.ts";
import { DONE, json, Router } from "../router.ts";

const TreeQuery = z.object({
  sort: z.enum(COMMENT_SORTS).optional().describe("best by default"),
  limit: limitOf(TREE_SIZES),
  cursor: Cursor,
});
const reply = json(200, CommentView, "The comment, without its replies");

export const commentRoutes = new Router("Comments", "account")
  .on(
    "POST /comments",
    {
      summary: "Comment on a post, or reply to a comment",
      headers: IdempotencyHeader,
      body: z.object({ post_id: Id, parent_id: Id.nullish(), body: CommentBody }),
      reply: json(201, CommentView, "The comment"),
    },
    ({ caller, headers, body: { post_id, parent_id, body } }) =>
      createComment(caller, { postId: post_id, parentId: parent_id ?? null, body }, idempotencyOf(headers)),
  )
  .on(
    "GET /posts/:id/comments",
    {
      summary: "Read a page of a comment tree",
      description:
        "A page holds `limit` comments in all, ten levels deep at most. Following every `next_cursor` and " +
        "`more_replies_token`, each passed as `cursor`, yields every comment once.",
      access: "anyone",
      query: TreeQuery,
      reply: json(200, Tree, "A page of the tree"),
    },
    ({ caller, params, query }) => readTree(caller, refOf(params.id, "post").post, query),
  )
  .on("GET /comments/:id", { summary: "Read a comment", access: "anyone", reply }, ({ caller, params }) =>
    readComment(caller, refOf(params.id, "comment")),
  )
  .on(
    "PATCH /comments/:id",
    { summary: "Edit your comment", body: z.object({ body: CommentBody }), reply },
    async ({ caller, params, body }) => {
      const ref = refOf(params.id, "comment");
      await editItem(caller, ref, body.body);
      return readComment(caller, ref);
    },
  )
  .on("DELETE /comments/:id", { summary: "Delete your comment", reply: DONE }, ({ caller, params }) =>
    deleteItem(caller, refOf(params.id, "comment")),
  )
  .on(
    "GET /posts/:id/live",
    {
      summary: "Follow a thread over a WebSocket",
      description:
        "At most one JSON frame a second: `{scores, num_comments, post, comments, partial}`, holding what changed. " +
        "It takes no token. A post that has too many sockets answers 429: poll its comments instead.",
      access: "none",
      reply: { status: 101, description: "The socket is open" } as const,
    },
    ({ c, caller, params }) => {
      const { post } = refOf(params.id, "post");
      if (c.req.header("upgrade")?.toLowerCase() !== "websocket") {
        throw new Refusal("invalid", "this route is a WebSocket; connect with Upgrade: websocket");
      }
      return followPost(caller, post);
    },
  );
