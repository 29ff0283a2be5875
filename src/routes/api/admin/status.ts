import { createRoute, z } from "@hono/zod-openapi";
import { readStatus } from "../../../services/operations/status.ts";
import { ERRORS, json, OPERATOR, router } from "../../contract.ts";

const Shard = z.object({
  shard: z.int(),
  reachable: z.boolean(),
  outbox_depth: z.int().nullable().describe("Tasks that the shard still owes to other parts"),
  flush_lag_ms: z.int().nullable().describe("How long the oldest of them has been owed"),
  storage_bytes: z.int().nullable(),
  failing: z
    .array(z.object({ subject: z.string(), tasks: z.int() }))
    .describe("What is being retried: the ten largest"),
});

const Status = z
  .object({
    outbox_depth: z.int().describe("The sum over the shards that answered"),
    flush_lag_ms: z.int().describe("The longest among the shards that answered"),
    copies_due: z.int().nullable().describe("Changes to subreddits and bans that have yet to reach their objects"),
    checks_due: z.int().nullable().describe("Batches of abuse checks that have yet to run"),
    dead_letters: z.int().nullable().describe("Batches that failed every retry. /admin/dead-letters lists them."),
    database_reachable: z.boolean(),
    shards: z.array(Shard),
    usage: z
      .object({
        rowsRead: z.int(),
        rowsWritten: z.int(),
        databaseQueries: z.int(),
        objectCalls: z.int(),
        alarms: z.int(),
        queueMessages: z.int(),
      })
      .describe("What the isolate that answered has used since it started"),
  })
  .openapi("Status");

const status = createRoute({
  method: "get",
  path: "/admin/status",
  summary: "See what is waiting, and which parts answer",
  ...OPERATOR,
  responses: { 200: json(Status, "A figure is null when the part that holds it does not answer"), ...ERRORS },
});

export const statusRoutes = router().openapi(status, async (c) => c.json(await readStatus(), 200));
