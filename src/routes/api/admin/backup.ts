import { z } from "zod";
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
import { DONE, json, Router } from "../../router.ts";

const STEP = {
  description: "A step of `upwell restore`. It is safe to repeat.",
  reply: json(200, Restoring, "How far the restore has come"),
};

export const backupRoutes = new Router("Operator", "operator")
  .on(
    "POST /admin/export",
    {
      summary: "Read the next pages of a backup",
      description: "A step of `upwell export`. The pages hold password hashes.",
      body: z.object({ from: Bookmark.nullish() }),
      reply: json(200, ExportStep, "`next` is null at the end"),
    },
    ({ body }) => exportStep(body.from ?? null),
  )
  .on("POST /admin/restore/begin", { ...STEP, summary: "Claim an empty site for a backup", body: Plan }, ({ body }) =>
    beginRestore(body),
  )
  .on(
    "POST /admin/restore/pages",
    {
      ...STEP,
      summary: "Store the next pages of a backup",
      body: z.object({ backup: Backup, first: z.int().min(0), pages: z.array(Page).max(MAX_PAGES) }),
    },
    ({ body }) => loadPages(body.backup, body.first, body.pages),
  )
  .on("POST /admin/restore/open", { ...STEP, summary: "Migrate and open what was stored", body: Plan }, ({ body }) =>
    openRestored(body),
  )
  .on(
    "POST /admin/restore/mark",
    {
      ...STEP,
      summary: "Note which copies a restore has yet to make",
      body: z.object({ backup: Backup, left: z.array(Part).max(5000) }),
    },
    ({ body }) => markRestore(body.backup, body.left),
  )
  .on(
    "POST /admin/restore/end",
    { ...STEP, summary: "Mark a restore as finished", body: z.object({ backup: Backup }), reply: DONE },
    ({ body }) => endRestore(body.backup),
  );
