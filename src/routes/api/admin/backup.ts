import { createRoute, z } from "@hono/zod-openapi";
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
import { DONE, ERRORS, json, jsonBody, OPERATOR, router } from "../../contract.ts";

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
const PROGRESS = { 200: json(Restoring, "How far the restore has come"), ...ERRORS };
const STEP = { method: "post", description: "A step of `upwell restore`. It is safe to repeat.", ...OPERATOR } as const;

const step = createRoute({
  method: "post",
  path: "/admin/export",
  summary: "Read the next pages of a backup",
  description: "A step of `upwell export`. The pages hold password hashes.",
  ...OPERATOR,
  request: { body: jsonBody(z.object({ from: Bookmark.nullish() })) },
  responses: {
    200: json(z.object({ pages: z.array(Page), next: Bookmark.nullable() }), "`next` is null at the end"),
    ...ERRORS,
  },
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
  request: { body: jsonBody(z.object({ backup: Backup, first: Whole, pages: z.array(Page).max(MAX_PAGES) })) },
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
