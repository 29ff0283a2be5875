import { z } from "@hono/zod-openapi";
import { EXPORT_STAGES, OWNERS } from "../../../domain/backup.ts";
import { exportStep } from "../../../services/operations/export.ts";
import { Part } from "../../../services/operations/parts.ts";
import {
  beginRestore,
  endRestore,
  loadPages,
  markRestore,
  openRestored,
} from "../../../services/operations/restore.ts";
import { DONE, json, Router } from "../../router.ts";

const MAX_PAGES = 200;

const Whole = z.int().min(0);
const Version = z.int().min(1);
const Cell = z.union([z.string(), z.number(), z.null()]);
const Place = z.object({ table: z.string(), after: z.array(Cell).nullable() });

const Bookmark = z
  .object({
    startedAt: Whole,
    site: z.string(),
    stage: z.enum(EXPORT_STAGES),
    id: Whole,
    place: Place.nullable(),
    lastPost: Whole,
    unfinished: z.array(z.object({ id: Whole, place: Place })).max(MAX_PAGES),
  })
  .openapi("BackupBookmark");

const Table = z.object({ name: z.string(), columns: z.array(z.string()), rows: z.array(z.array(Cell)) });

const Page = z
  .object({ owner: z.enum(OWNERS), id: Whole, schema: Version, tables: z.array(Table), more: z.boolean().optional() })
  .openapi("BackupPage");

const Backup = z.string().min(1).max(64).describe("The file's last checksum");

const Plan = z
  .object({
    backup: Backup,
    schemas: z.object({ shard: Whole, post: Whole, database: Version }),
    shards: z.array(Whole.max(999)).max(1000),
    databases: Version,
    migrations: z.array(z.object({ name: z.string(), statements: z.array(z.string()) })),
  })
  .openapi("RestorePlan");

const Restoring = z
  .object({
    backup: Backup,
    pages: Whole,
    loaded: z.boolean(),
    migrates: z.boolean().describe("The file's D1 is older than the site's"),
    left: z.array(z.unknown()).optional().describe("What was last marked"),
  })
  .openapi("Restoring");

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
      reply: json(200, z.object({ pages: z.array(Page), next: Bookmark.nullable() }), "`next` is null at the end"),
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
