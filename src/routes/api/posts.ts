import { z } from "zod";
import { PostView } from "../../domain/views/items.ts";
import { deleteItem, editItem } from "../../services/items/change.ts";
import { createPost } from "../../services/items/create.ts";
import { readPost } from "../../services/items/read.ts";
import { refOf } from "../../services/items/refs.ts";
import { Id, idempotencyOf, Link, IdempotencyHeader, PostBody, Title } from "../inputs.ts";
import { DONE, json, Router } from "../router.ts";

/** The other kind's field is refused unless it is empty, since it would be lost. */
const unused = (kind: string): z.ZodType<"" | null | undefined, "" | null | undefined> =>
  z
    .literal("", `a ${kind} post cannot have this`)
    .nullish()
    .meta({ enum: ["", null] });

const NewPost = z.discriminatedUnion("kind", [
  z.object({ subreddit_id: Id, title: Title, kind: z.literal("text"), body: PostBody.nullish(), url: unused("text") }),
  z.object({ subreddit_id: Id, title: Title, kind: z.literal("link"), url: Link, body: unused("link") }),
]);

const reply = json(200, PostView, "The post");

export const postRoutes = new Router("Posts", "account")
  .on(
    "POST /posts",
    { summary: "Submit a post", headers: IdempotencyHeader, body: NewPost, reply: json(201, PostView, "The post") },
    ({ caller, headers, body: { subreddit_id: subreddit, title, kind, body, url } }) => {
      const post = { subreddit, title, kind, content: (kind === "text" ? body : url) ?? "" };
      return createPost(caller, post, idempotencyOf(headers));
    },
  )
  .on("GET /posts/:id", { summary: "Read a post", access: "anyone", reply }, ({ caller, params }) =>
    readPost(caller, refOf(params.id, "post").post),
  )
  .on(
    "PATCH /posts/:id",
    { summary: "Edit your text post", body: z.object({ body: PostBody }), reply },
    async ({ caller, params, body }) => {
      const ref = refOf(params.id, "post");
      await editItem(caller, ref, body.body);
      return readPost(caller, ref.post);
    },
  )
  .on("DELETE /posts/:id", { summary: "Delete your post", reply: DONE }, ({ caller, params }) =>
    deleteItem(caller, refOf(params.id, "post")),
  );
