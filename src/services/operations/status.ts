import { listShards } from "../../db/accounts.ts";
import { countJobs, type JobCount } from "../../db/outbox.ts";
import type { Backlog } from "../../domain/backlog.ts";
import { shardObject, SHARDS_AT_ONCE } from "../../durable-objects/account-shard/client.ts";
import { inTime, mapBounded } from "../../platform/concurrency.ts";
import { configuredShards } from "../../platform/settings.ts";
import { usage } from "../../platform/usage.ts";

/** In milliseconds. The status is wanted most when a part hangs. */
const PATIENCE = 3000;

/** The figures are null when the shard does not answer. */
export interface ShardStatus {
  shard: number;
  reachable: boolean;
  outbox_depth: number | null;
  flush_lag_ms: number | null;
  storage_bytes: number | null;
  failing: Backlog["failing"];
}

export interface SiteStatus {
  outbox_depth: number;
  flush_lag_ms: number;
  copies_due: number | null;
  checks_due: number | null;
  dead_letters: number | null;
  database_reachable: boolean;
  shards: ShardStatus[];
  usage: typeof usage;
}

const orNull = <Answer>(call: Promise<Answer>): Promise<Answer | null> =>
  inTime(call, "a part of the site", PATIENCE).catch(() => null);

async function shardStatus(shard: number): Promise<ShardStatus> {
  const status = await orNull(shardObject(shard).backlog());
  return {
    shard,
    reachable: status !== null,
    outbox_depth: status?.pending ?? null,
    flush_lag_ms: status?.lagMs ?? null,
    storage_bytes: status?.bytes ?? null,
    failing: status?.failing ?? [],
  };
}

/** Reports on every part that answers. Without D1's list of shards, it asks those that the settings name. */
export async function readStatus(): Promise<SiteStatus> {
  const [listed, jobs] = await Promise.all([orNull(listShards()), orNull(countJobs())]);
  const sum = (count: (jobs: JobCount) => number): number | null =>
    jobs && jobs.reduce((n, each) => n + count(each), 0);
  const copiesDue = sum(({ kind, waiting }) => (kind === "checks" ? 0 : waiting));
  const checksDue = sum(({ kind, waiting }) => (kind === "checks" ? waiting : 0));
  const deadLetters = sum(({ dead }) => dead);
  const shards = await mapBounded(listed ?? configuredShards(), SHARDS_AT_ONCE, shardStatus);
  return {
    outbox_depth: shards.reduce((sum, shard) => sum + (shard.outbox_depth ?? 0), 0),
    flush_lag_ms: Math.max(0, ...shards.map((shard) => shard.flush_lag_ms ?? 0)),
    copies_due: copiesDue,
    checks_due: checksDue,
    dead_letters: deadLetters,
    database_reachable: listed !== null,
    shards,
    usage: { ...usage },
  };
}
