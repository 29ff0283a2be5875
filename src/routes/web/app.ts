import { Hono } from "hono";
import { unwrap, noSuchItem } from "../../domain/errors.ts";
import { accountRoutes } from "./accounts.ts";
import { caseRoutes } from "./cases.ts";
import { sendProblem } from "./handlers.ts";
import { moderationRoutes } from "./moderation.ts";
import { operatorRoutes } from "./operator.ts";
import { readingRoutes } from "./reading.ts";
import { sameOriginOnly } from "./session.ts";
import { writingRoutes } from "./writing.ts";

/** The web client. Everything that a cookie can change is a POST under /app/. */
export const webRoutes = new Hono()
  .post("/app/*", sameOriginOnly)
  .route("/", readingRoutes)
  .route("/app", accountRoutes)
  .route("/app", writingRoutes)
  .route("/app", moderationRoutes)
  .route("/app", caseRoutes)
  .route("/app", operatorRoutes)
  .all("/app/*", () => unwrap<Response>(noSuchItem("page")))
  .onError((error, c) => sendProblem(error, c));
