import { z } from "zod";
import { ALL, nameKey } from "../../../domain/community.ts";
import type { Writing } from "../../../domain/content.ts";
import { IMPORT_LIMITS } from "../../../domain/text.ts";
import { FoundImport, ImportedThread } from "../../../domain/views/operator.ts";
import { findImported } from "../../../services/import/resolve.ts";
import { importThreads, type IncomingThread } from "../../../services/import/threads.ts";
import { bounded, PastTime, SubredditName, webUrl } from "../../inputs.ts";
import { json, Router } from "../../router.ts";

const MAX_ITEMS = 1000;

const SourceId = bounded(IMPORT_LIMITS.label)
  .min(1)
  .regex(/^[^\p{Cc}\p{Cs}]*$/u, "must be printable");
const Count = z.int().min(0).max(1e9).nullish();

const Archived = z.object({
  source_id: SourceId,
  author: bounded(IMPORT_LIMITS.label).nullish().describe("A label, never an account"),
  body: bounded(IMPORT_LIMITS.body).nullish(),
  created_at: PastTime,
  edited_at: PastTime.nullish(),
  state: z.enum(["live", "deleted", "removed"]).nullish(),
  locked: z.boolean().nullish(),
  ups: Count,
  downs: Count,
});

const isLive = ({ state }: z.infer<typeof Archived>): boolean => (state ?? "live") === "live";

const Comment = Archived.extend({
  parent_source_id: SourceId.nullish(),
  missing: z
    .boolean()
    .nullish()
    .describe("A stand-in for a parent that is not at hand. The real comment replaces it later"),
}).refine((comment) => comment.missing || !isLive(comment) || typeof comment.body === "string", {
  path: ["body"],
  error: "is required",
});

const Thread = Archived.extend({
  subreddit_id: SubredditName.refine((name) => nameKey(name) !== ALL, "is reserved"),
  title: bounded(IMPORT_LIMITS.title).nullish(),
  kind: z.enum(["text", "link"]),
  url: webUrl(IMPORT_LIMITS.url).nullish(),
  missing: z.boolean().nullish().describe("The post is not at hand: add the comments if it was imported before"),
  comments: z.array(Comment).max(MAX_ITEMS).nullish().describe("Parents first"),
})
  .refine((thread) => !isLive(thread) || thread.title, { path: ["title"], error: "is required" })
  .refine((thread) => !isLive(thread) || thread.kind === "text" || thread.url, {
    path: ["url"],
    error: "is required for a link",
  });

const Threads = z
  .array(Thread)
  .max(MAX_ITEMS)
  .refine(
    (threads) => threads.reduce((sum, { comments }) => sum + 1 + (comments?.length ?? 0), 0) <= MAX_ITEMS,
    `must hold at most ${MAX_ITEMS} posts and comments in all`,
  );

function archived(row: z.infer<typeof Archived>): { writing: Writing; baseline: { ups: number; downs: number } } {
  const state = row.state ?? "live";
  const kept = (text: string | null | undefined): string | null =>
    state === "deleted" ? null : (text?.toWellFormed() ?? null);
  const writing = {
    authorId: null,
    authorName: kept(row.author) || null,
    body: kept(row.body),
    createdAt: row.created_at,
    editedAt: row.edited_at ?? null,
    state,
    locked: row.locked ?? false,
  };
  return { writing, baseline: { ups: row.ups ?? 0, downs: row.downs ?? 0 } };
}

function incoming(thread: z.infer<typeof Thread>): IncomingThread {
  const { source_id: sourceId, subreddit_id: subreddit, kind } = thread;
  const { writing, baseline } = archived({
    ...thread,
    body: kind === "text" ? (thread.body ?? "") : thread.body || null,
  });
  const [title = null, url = null] =
    writing.state === "deleted" ? [] : [thread.title, kind === "link" ? thread.url : null];
  const comments = (thread.comments ?? []).map((comment) => ({
    sourceId: comment.source_id,
    parentSourceId: comment.parent_source_id ?? null,
    missing: comment.missing ?? false,
    ...archived(comment.missing ? { ...comment, state: "deleted" } : comment),
  }));
  return {
    sourceId,
    content: { ...writing, subreddit, kind, title, url },
    baseline,
    comments,
    missing: thread.missing ?? false,
  };
}

export const importRoutes = new Router("Operator", "operator")
  .on(
    "POST /admin/import",
    {
      summary: "Import posts and comments",
      description:
        "Idempotent by `source_id`: send a thread again to add comments. Missing subreddits are created. " +
        "`ups` and `downs` are a baseline that counts in full.",
      body: z.object({ threads: Threads }),
      reply: json(200, z.object({ threads: z.array(ImportedThread) }), "The id of everything that was sent"),
    },
    async ({ body }) => ({ threads: await importThreads(body.threads.map(incoming)) }),
  )
  .on(
    "POST /admin/import/find",
    {
      summary: "Find imported posts by their source ids",
      body: z.object({ source_ids: z.array(SourceId).max(MAX_ITEMS) }),
      reply: json(200, z.object({ threads: z.array(FoundImport) }), "Those that were imported"),
    },
    async ({ body }) => ({ threads: await findImported(body.source_ids) }),
  );
