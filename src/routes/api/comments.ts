import { createRoute, z } from "@hono/zod-openapi";
import { COMMENT_SORTS } from "../../domain/ranking.ts";
import { deleteItem, editItem } from "../../services/items/change.ts";
import { createComment } from "../../services/items/create.ts";
import { readComment } from "../../services/items/read.ts";
import { refOf } from "../../services/items/refs.ts";
import { readTree } from "../../services/items/threads.ts";
import { TREE_SIZES } from "../../services/paging.ts";
import { callerOf } from "../caller.ts";
import { ANYONE, DONE, ERRORS, json, jsonBody, router, SIGNED_IN } from "../contract.ts";
import { CommentBody, Cursor, Id, idempotencyOf, IdParam, limitOf, IdempotencyHeader } from "../inputs.ts";
import { Comment, Tree } from "../outputs.ts";
import { sendJson, sendPage, sendRead } from "../replies.ts";

const tags = ["Comments"];
const one = {
  path: "/comments/{id}" as const,
  tags,
  request: { params: IdParam },
  responses: { 200: json(Comment, "The comment, without its replies"), ...ERRORS },
};

const create = createRoute({
  method: "post",
  path: "/comments",
  summary: "Comment on a post, or reply to a comment",
  tags,
  ...SIGNED_IN,
  request: {
    headers: IdempotencyHeader,
    body: jsonBody(z.object({ post_id: Id, parent_id: Id.nullish(), body: CommentBody })),
  },
  responses: { 201: json(Comment, "The comment"), ...ERRORS },
});

const edit = createRoute({
  ...one,
  method: "patch",
  summary: "Edit your comment",
  ...SIGNED_IN,
  request: { params: IdParam, body: jsonBody(z.object({ body: CommentBody })) },
});

const tree = createRoute({
  method: "get",
  path: "/posts/{id}/comments",
  summary: "Read a page of a comment tree",
  description:
    "A page holds `limit` comments in all, ten levels deep at most. Following every `next_cursor` and " +
    "`more_replies_token`, each passed as `cursor`, yields every comment once.",
  tags,
  ...ANYONE,
  request: {
    params: IdParam,
    query: z.object({
      sort: z.enum(COMMENT_SORTS).optional().describe("best by default"),
      limit: limitOf(TREE_SIZES),
      cursor: Cursor,
    }),
  },
  responses: { 200: json(Tree, "A page of the tree"), ...ERRORS },
});

export const commentRoutes = router()
  .openapi(create, async (c) => {
    const { post_id: postId, parent_id, body } = c.req.valid("json");
    const comment = { postId, parentId: parent_id ?? null, body };
    return sendJson(await createComment(callerOf(c), comment, idempotencyOf(c.req.valid("header"))), 201);
  })
  .openapi(tree, async (c) =>
    sendPage(c, await readTree(callerOf(c), refOf(c.req.valid("param").id, "post").post, c.req.valid("query"))),
  )
  .openapi(createRoute({ ...one, method: "get", summary: "Read a comment", ...ANYONE }), async (c) =>
    sendRead(c, await readComment(callerOf(c), refOf(c.req.valid("param").id, "comment"))),
  )
  .openapi(edit, async (c) => {
    const ref = refOf(c.req.valid("param").id, "comment");
    await editItem(callerOf(c), ref, c.req.valid("json").body);
    return c.json(await readComment(callerOf(c), ref), 200);
  })
  .openapi(
    createRoute({ ...one, method: "delete", summary: "Delete your comment", ...SIGNED_IN, responses: DONE }),
    async (c) => {
      await deleteItem(callerOf(c), refOf(c.req.valid("param").id, "comment"));
      return c.body(null, 204);
    },
  );
