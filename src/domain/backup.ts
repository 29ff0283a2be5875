import { z } from "zod";

// What a backup holds. It knows owners and tables, and nothing about what the tables mean.

export const OWNERS = ["shard", "post", "database"] as const;
export const MAX_PAGES = 200;

const Whole = z.int().min(0);
const Version = z.int().min(1);
const Cell = z.union([z.string(), z.number(), z.null()]);
const TableRows = z.object({ name: z.string(), columns: z.array(z.string()), rows: z.array(z.array(Cell)) });
/** Where the next page of an owner's tables starts: after this primary key, or at the top of the table. */
const TableCursor = z.object({ table: z.string(), after: z.array(Cell).nullable() });

/** Some of one owner's rows. A restore stores a page in one transaction. */
export const Page = z
  .object({
    owner: z.enum(OWNERS),
    id: Whole,
    schema: Version.describe("The version of the owner's schema that the rows are in"),
    tables: z.array(TableRows),
    more: z.boolean().optional().describe("More of this post follows"),
  })
  .meta({ id: "BackupPage" });

/** All that an export needs in order to go on. The site keeps nothing. */
export const Bookmark = z
  .object({
    startedAt: Whole,
    site: z.string().describe("Stands for the site and its schemas, which must stay the same to the end"),
    stage: z.enum(["shards", "unlisted", "posts", "databases"]),
    id: Whole.describe("The shard or database that is being read"),
    place: TableCursor.nullable(),
    lastPost: Whole,
    unfinished: z
      .array(z.object({ id: Whole, place: TableCursor }))
      .max(MAX_PAGES)
      .describe("Posts that have more pages"),
  })
  .meta({ id: "BackupBookmark" });

export const ExportStep = z.object({ pages: z.array(Page), next: Bookmark.nullable() });
export const Backup = z.string().min(1).max(64).describe("The file's last checksum, which stands for all of it");
const Migration = z.object({ name: z.string(), statements: z.array(z.string()) });

/** What a site must know about a file before it takes any of it. */
export const Plan = z
  .object({
    backup: Backup,
    schemas: z.object({ shard: Whole, post: Whole, database: Version }).describe("The newest version of each owner"),
    shards: z.array(Whole.max(999)).max(1000),
    databases: Version,
    migrations: z.array(Migration).describe("The command's own, which are run only if the file's D1 is older"),
  })
  .meta({ id: "RestorePlan" });

/** How far a restore has come. The site keeps it, so that the command needs no file of its own to resume. */
export const Restoring = z
  .object({
    backup: Backup,
    pages: Whole.describe("How many of the file's pages are stored"),
    loaded: z.boolean().describe("Every page is stored, and the copies are being made"),
    migrates: z.boolean().describe("D1 is taken back to the file's version for the load, and migrated after it"),
    left: z.array(z.unknown()).optional().describe("The parts whose copies have yet to be made"),
  })
  .meta({ id: "Restoring" });

export type Cell = z.infer<typeof Cell>;
export type Row = Record<string, Cell>;
export type TableRows = z.infer<typeof TableRows>;
export type TableCursor = z.infer<typeof TableCursor>;
export type Page = z.infer<typeof Page>;
export type Bookmark = z.infer<typeof Bookmark>;
export type ExportStep = z.infer<typeof ExportStep>;
export type Migration = z.infer<typeof Migration>;
export type Plan = z.infer<typeof Plan>;
export type Restoring = z.infer<typeof Restoring>;
