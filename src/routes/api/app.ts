import { Hono } from "hono";
import { SharedPage } from "../../services/shared-page.ts";
import { appOf } from "../declared.ts";
import { sendPage } from "../replies.ts";
import { shortRoutes } from "../short/app.ts";
import { accountRoutes } from "./accounts.ts";
import { adminAccountRoutes } from "./admin/accounts.ts";
import { backupRoutes } from "./admin/backup.ts";
import { deadLetterRoutes } from "./admin/dead-letters.ts";
import { importRoutes } from "./admin/import.ts";
import { adminItemRoutes } from "./admin/items.ts";
import { statusRoutes } from "./admin/status.ts";
import { verifyRoutes } from "./admin/verify.ts";
import { caseRoutes } from "./cases.ts";
import { challengeRoutes } from "./challenges.ts";
import { commentRoutes } from "./comments.ts";
import { documentOf } from "./document.ts";
import { feedRoutes } from "./feeds.ts";
import { healthRoutes } from "./health.ts";
import { liveRoutes } from "./live.ts";
import { moderationRoutes } from "./moderation.ts";
import { postRoutes } from "./posts.ts";
import { subredditRoutes } from "./subreddits.ts";
import { userRoutes } from "./users.ts";
import { voteRoutes } from "./votes.ts";

const routers = [
  healthRoutes,
  accountRoutes,
  challengeRoutes,
  userRoutes,
  subredditRoutes,
  feedRoutes,
  postRoutes,
  commentRoutes,
  liveRoutes,
  voteRoutes,
  moderationRoutes,
  caseRoutes,
  deadLetterRoutes,
  adminAccountRoutes,
  adminItemRoutes,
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
  .get("/api/v1/openapi.json", (c) =>
    sendPage(c, { page: (document ??= new SharedPage(documentOf(documented))), votes: [] }),
  );
