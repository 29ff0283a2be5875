import { Hono } from "hono";
import { cors } from "hono/cors";
import { refuse } from "../domain/errors.ts";
import { api } from "./api/app.ts";
import { errorReply, refusalOf } from "./errors.ts";
import { redditRoutes } from "./reddit/app.ts";
import { referenceRoutes } from "./reference.ts";
import { webRoutes } from "./web/app.ts";

const preflight = cors({
  allowHeaders: ["Authorization", "Content-Type", "Idempotency-Key", "If-None-Match", "X-Device-Id"],
  maxAge: 86_400,
});

/** Trailing slashes are optional. */
export const app = new Hono({ strict: false })
  .options("*", (c, next) => {
    c.header("cache-control", "no-store");
    return preflight(c, next);
  })
  .route("/", redditRoutes)
  .route("/", api)
  .route("/", referenceRoutes)
  .route("/", webRoutes)
  .notFound((c) => errorReply(refuse("not_found", `there is no route for ${c.req.method} on this path`)))
  .onError((error, c) => errorReply(refusalOf(error, c)));
