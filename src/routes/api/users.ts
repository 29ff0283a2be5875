import { UserView } from "../../domain/views/accounts.ts";
import { CommentHistory, Listing } from "../../domain/views/items.ts";
import { readCommentHistory, readPostHistory } from "../../services/accounts/histories.ts";
import { readUser } from "../../services/accounts/profiles.ts";
import { PageQuery } from "../inputs.ts";
import { json, Router } from "../router.ts";

export const userRoutes = new Router("Users", "anyone")
  .on("GET /users/:name", { summary: "Read a profile", reply: json(200, UserView, "The user") }, ({ caller, params }) =>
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
      reply: json(200, CommentHistory, "A page of comments"),
    },
    ({ caller, params, query }) => readCommentHistory(caller, params.name, query),
  );
