import { z } from "zod";
import { PART_KINDS, PART_STATES, SiteVerdict } from "../verdict.ts";

const Failing = z
  .array(z.object({ subject: z.string(), tasks: z.int() }))
  .describe("What is being retried: the ten largest");

const PartStatus = z.object({
  kind: z.enum(PART_KINDS),
  name: z.string(),
  state: z.enum(PART_STATES),
  pending: z.int().nullable().describe("Tasks that it has accepted and not yet done"),
  lag_ms: z.int().nullable().describe("How long the oldest of them has waited"),
  failing: Failing,
  storage_bytes: z.int().nullable(),
});

const ShardStatus = z.object({
  shard: z.int(),
  reachable: z.boolean(),
  outbox_depth: z.int().nullable().describe("Tasks that the shard still owes to other parts"),
  flush_lag_ms: z.int().nullable().describe("How long the oldest of them has been owed"),
  storage_bytes: z.int().nullable(),
  failing: Failing,
});

export const SiteStatus = z
  .object({
    verdict: SiteVerdict,
    parts: z.array(PartStatus).describe("Every database and shard, the queue, and a sample of the rankings and posts"),
    outbox_depth: z.int().nullable().describe("The sum over the shards that answered. Never 0 unless all did"),
    flush_lag_ms: z.int().nullable().describe("The longest among the shards that answered. Never 0 unless all did"),
    copies_due: z.int().nullable().describe("Changes to subreddits and bans that have yet to reach their objects"),
    checks_due: z
      .int()
      .nullable()
      .describe("Batches of abuse checks, and of karma between shards, that have yet to run"),
    dead_letters: z.int().nullable().describe("Batches that failed every retry. /admin/dead-letters lists them."),
    database_reachable: z.boolean(),
    shards: z.array(ShardStatus),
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
  .meta({ id: "Status" });

export type PartStatus = z.infer<typeof PartStatus>;
export type ShardStatus = z.infer<typeof ShardStatus>;
export type SiteStatus = z.infer<typeof SiteStatus>;
