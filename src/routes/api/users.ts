import { z } from "@hono/zod-openapi";
import { readCommentHistory, readPostHistory } from "../../services/accounts/histories.ts";
import { readUser } from "../../services/accounts/profiles.ts";
import { PageQuery } from "../inputs.ts";
import { Comment, Listing, NextCursor, User } from "../outputs.ts";
import { json, Router } from "../router.ts";

const ItsPost = z.object({ subreddit_id: z.string(), post_title: z.string().nullable(), post_permalink: z.string() });

const Comments = z.object({ comments: z.array(Comment.and(ItsPost)), next_cursor: NextCursor });

export const userRoutes = new Router("Users", "anyone")
  .on("GET /users/:name", { summary: "Read a profile", reply: json(200, User, "The user") }, ({ caller, params }) =>
    readUser(caller, params.name),
  )
  .on(
    "GET /users/:name/posts",
    { summary: "List a user's posts, newest first", query: PageQuery, reply: json(200, Listing, "A page of posts") },
    ({ caller, params, query }) => readPostHistory(caller, params.name, query),
  )
  .on(
    "GET /users/:name/comments",
    {
      summary: "List a user's comments, newest first",
      query: PageQuery,
      reply: json(200, Comments, "A page of comments"),
    },
    ({ caller, params, query }) => readCommentHistory(caller, params.name, query),
  );
