import { Hono } from "hono";
import { SharedPage } from "../../services/shared-page.ts";
import { appOf } from "../declared.ts";
import { sendPage } from "../replies.ts";
import { shortRoutes } from "../short/app.ts";
import { accountRoutes } from "./accounts.ts";
import { adminAccountRoutes } from "./admin/accounts.ts";
import { backupRoutes } from "./admin/backup.ts";
import { importRoutes } from "./admin/import.ts";
import { statusRoutes } from "./admin/status.ts";
import { verifyRoutes } from "./admin/verify.ts";
import { caseRoutes } from "./cases.ts";
import { commentRoutes } from "./comments.ts";
import { feedRoutes } from "./feeds.ts";
import { healthRoutes } from "./health.ts";
import { moderationRoutes } from "./moderation.ts";
import { postRoutes } from "./posts.ts";
import { subredditRoutes } from "./subreddits.ts";
import { userRoutes } from "./users.ts";
import { voteRoutes } from "./votes.ts";

const routers = [
  healthRoutes,
  accountRoutes,
  userRoutes,
  subredditRoutes,
  feedRoutes,
  postRoutes,
  commentRoutes,
  voteRoutes,
  moderationRoutes,
  caseRoutes,
  adminAccountRoutes,
  backupRoutes,
  verifyRoutes,
  statusRoutes,
  importRoutes,
];

/** Everything under /api/v1. */
export const v1 = appOf(routers);

const documented = [
  ...routers.flatMap(({ routes }) => routes).map((route) => ({ ...route, path: `/api/v1${route.path}` })),
  ...shortRoutes.routes,
];
let document: SharedPage<unknown> | undefined;

/** Every route in the OpenAPI document, and the document. */
export const api: Hono = new Hono()
  .route("/api/v1", v1)
  .route("/", appOf([shortRoutes]))
  .get("/api/v1/openapi.json", async (c) => {
    // Loaded on first use, to keep the generator out of the Worker's start-up.
    document ??= new SharedPage((await import("./document.ts")).documentOf(documented));
    return sendPage(c, { page: document, votes: [] });
  });
