import { SharedPage } from "../../services/shared-page.ts";
import { router } from "../contract.ts";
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

/** Everything under /api/v1. */
export const v1 = router()
  .route("/", healthRoutes)
  .route("/", accountRoutes)
  .route("/", challengeRoutes)
  .route("/", userRoutes)
  .route("/", subredditRoutes)
  .route("/", feedRoutes)
  .route("/", postRoutes)
  .route("/", commentRoutes)
  .route("/", liveRoutes)
  .route("/", voteRoutes)
  .route("/", moderationRoutes)
  .route("/", caseRoutes)
  .route("/", deadLetterRoutes)
  .route("/", adminAccountRoutes)
  .route("/", adminItemRoutes)
  .route("/", backupRoutes)
  .route("/", verifyRoutes)
  .route("/", statusRoutes)
  .route("/", importRoutes);

/** Every route in the OpenAPI document. */
export const api = router().route("/api/v1", v1).route("/", shortRoutes);

let document: SharedPage<unknown> | undefined;

api.get("/api/v1/openapi.json", (c) =>
  sendPage(c, { page: (document ??= new SharedPage(documentOf(api))), votes: [] }),
);
