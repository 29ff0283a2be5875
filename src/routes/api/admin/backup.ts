import { createRoute, z } from "@hono/zod-openapi";
import { Backup, Bookmark, ExportStep, MAX_PAGES, Page, Plan, Restoring } from "../../../domain/backup.ts";
import { Part } from "../../../domain/repair.ts";
import { exportStep } from "../../../services/operations/export.ts";
import {
  beginRestore,
  endRestore,
  loadPages,
  markRestore,
  openRestored,
} from "../../../services/operations/restore.ts";
import { DONE, ERRORS, json, jsonBody, OPERATOR, router } from "../../contract.ts";

const PROGRESS = { 200: json(Restoring, "How far the restore has come"), ...ERRORS };
const STEP = { method: "post", description: "A step of `upwell restore`. It is safe to repeat.", ...OPERATOR } as const;

const step = createRoute({
  method: "post",
  path: "/admin/export",
  summary: "Read the next pages of a backup",
  description: "A step of `upwell export`. The pages hold password hashes.",
  ...OPERATOR,
  request: { body: jsonBody(z.object({ from: Bookmark.nullish() })) },
  responses: { 200: json(ExportStep, "`next` is null at the end"), ...ERRORS },
});

const begin = createRoute({
  ...STEP,
  path: "/admin/restore/begin",
  summary: "Claim an empty site for a backup",
  request: { body: jsonBody(Plan) },
  responses: PROGRESS,
});

const load = createRoute({
  ...STEP,
  path: "/admin/restore/pages",
  summary: "Store the next pages of a backup",
  request: { body: jsonBody(z.object({ backup: Backup, first: z.int().min(0), pages: z.array(Page).max(MAX_PAGES) })) },
  responses: PROGRESS,
});

const open = createRoute({
  ...STEP,
  path: "/admin/restore/open",
  summary: "Migrate and open what was stored",
  request: { body: jsonBody(Plan) },
  responses: PROGRESS,
});

const mark = createRoute({
  ...STEP,
  path: "/admin/restore/mark",
  summary: "Note which copies a restore has yet to make",
  request: { body: jsonBody(z.object({ backup: Backup, left: z.array(Part).max(5000) })) },
  responses: PROGRESS,
});

const end = createRoute({
  ...STEP,
  path: "/admin/restore/end",
  summary: "Mark a restore as finished",
  request: { body: jsonBody(z.object({ backup: Backup })) },
  responses: DONE,
});

export const backupRoutes = router()
  .openapi(step, async (c) => c.json(await exportStep(c.req.valid("json").from ?? null), 200))
  .openapi(begin, async (c) => c.json(await beginRestore(c.req.valid("json")), 200))
  .openapi(load, async (c) => {
    const { backup, first, pages } = c.req.valid("json");
    return c.json(await loadPages(backup, first, pages), 200);
  })
  .openapi(open, async (c) => c.json(await openRestored(c.req.valid("json")), 200))
  .openapi(mark, async (c) => c.json(await markRestore(c.req.valid("json").backup, c.req.valid("json").left), 200))
  .openapi(end, async (c) => {
    await endRestore(c.req.valid("json").backup);
    return c.body(null, 204);
  });
