import { createRoute, z } from "@hono/zod-openapi";
import { deleteItem, editItem } from "../../services/items/change.ts";
import { createPost } from "../../services/items/create.ts";
import { readPost } from "../../services/items/read.ts";
import { refOf } from "../../services/items/refs.ts";
import { callerOf } from "../caller.ts";
import { ANYONE, DONE, ERRORS, json, jsonBody, router, SIGNED_IN } from "../contract.ts";
import { Id, idempotencyOf, IdParam, Link, IdempotencyHeader, PostBody, Title } from "../inputs.ts";
import { Post } from "../outputs.ts";
import { sendRead } from "../replies.ts";

const tags = ["Posts"];
const one = {
  path: "/posts/{id}" as const,
  tags,
  request: { params: IdParam },
  responses: { 200: json(Post, "The post"), ...ERRORS },
};

/** The other kind's field is refused unless it is empty, since it would be lost. */
const unused = (kind: string): z.ZodType<"" | null | undefined, "" | null | undefined> =>
  z
    .literal("", `a ${kind} post cannot have this`)
    .nullish()
    .openapi({ enum: ["", null] });

const NewPost = z.discriminatedUnion("kind", [
  z.object({ subreddit_id: Id, title: Title, kind: z.literal("text"), body: PostBody.nullish(), url: unused("text") }),
  z.object({ subreddit_id: Id, title: Title, kind: z.literal("link"), url: Link, body: unused("link") }),
]);

const create = createRoute({
  method: "post",
  path: "/posts",
  summary: "Submit a post",
  tags,
  ...SIGNED_IN,
  request: { headers: IdempotencyHeader, body: jsonBody(NewPost) },
  responses: { 201: json(Post, "The post"), ...ERRORS },
});

const edit = createRoute({
  ...one,
  method: "patch",
  summary: "Edit your text post",
  ...SIGNED_IN,
  request: { params: IdParam, body: jsonBody(z.object({ body: PostBody })) },
});

export const postRoutes = router()
  .openapi(create, async (c) => {
    const { subreddit_id: subreddit, title, kind, body, url } = c.req.valid("json");
    const post = { subreddit, title, kind, content: (kind === "text" ? body : url) ?? "" };
    return c.json(await createPost(callerOf(c), post, idempotencyOf(c.req.valid("header"))), 201);
  })
  .openapi(createRoute({ ...one, method: "get", summary: "Read a post", ...ANYONE }), async (c) =>
    sendRead(c, await readPost(callerOf(c), refOf(c.req.valid("param").id, "post").post)),
  )
  .openapi(edit, async (c) => {
    const ref = refOf(c.req.valid("param").id, "post");
    await editItem(callerOf(c), ref, c.req.valid("json").body);
    return c.json(await readPost(callerOf(c), ref.post), 200);
  })
  .openapi(
    createRoute({ ...one, method: "delete", summary: "Delete your post", ...SIGNED_IN, responses: DONE }),
    async (c) => {
      await deleteItem(callerOf(c), refOf(c.req.valid("param").id, "post"));
      return c.body(null, 204);
    },
  );
