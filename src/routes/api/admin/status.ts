import { SiteStatus } from "../../../domain/views/status.ts";
import { readStatus } from "../../../services/operations/status.ts";
import { json, Router } from "../../router.ts";

export const statusRoutes = new Router("Operator", "operator").on(
  "GET /admin/status",
  {
    summary: "See whether the site works, and what to do if it does not",
    reply: json(200, SiteStatus, "A figure is null when the part that holds it does not answer"),
  },
  () => readStatus(),
);
