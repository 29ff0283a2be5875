import { listShards } from "../db/accounts.ts";
import { resendLostJobs } from "../db/outbox.ts";
import { subredditsToPrune } from "../db/subreddits.ts";
import { ALL } from "../domain/community.ts";
import { shardObject } from "../durable-objects/account-shard/client.ts";
import { rankingObject } from "../durable-objects/ranking/client.ts";
import { mapBounded } from "../platform/concurrency.ts";
import { logFailure } from "../platform/log.ts";
import { wakeWatchedObjects } from "../services/operations/watched.ts";

/** Whatever is left stays due in D1, longest overdue first, for the next minute. */
const SUBREDDITS_PER_RUN = 5000;

/** The call has logged its failure, and the work stays due. */
const carryOn = (): void => {};

async function pruneWindows(): Promise<void> {
  await rankingObject(ALL).prune().catch(carryOn);
  const due = await subredditsToPrune(Date.now(), SUBREDDITS_PER_RUN);
  await mapBounded(due, 8, (subreddit) => rankingObject(subreddit).prune().catch(carryOn));
}

async function purgeShards(): Promise<void> {
  await mapBounded(await listShards(), 8, (shard) => shardObject(shard).purge().catch(carryOn));
}

/** Runs once a minute. One job's failure does not stop the others. */
export async function runCron(): Promise<void> {
  const jobs = [pruneWindows, purgeShards, resendLostJobs, wakeWatchedObjects];
  await Promise.all(
    jobs.map((job) => job().catch((error: unknown) => logFailure("cron_failed", error, { job: job.name }))),
  );
}
