import { isSiteInUse, listShards } from "../db/accounts.ts";
import { purgeLinkCounts } from "../db/links.ts";
import { resendLostJobs } from "../db/outbox.ts";
import { subredditsToPrune } from "../db/subreddits.ts";
import { listWatched, unwatchObject } from "../db/watched.ts";
import { ALL } from "../domain/community.ts";
import { AT_LOCAL_START } from "../domain/jobs.ts";
import { MINUTE } from "../domain/time.ts";
import { shardObject } from "../durable-objects/account-shard/client.ts";
import { rankingObject } from "../durable-objects/ranking/client.ts";
import { mapBounded } from "../platform/concurrency.ts";
import { logFailure } from "../platform/log.ts";
import { queueNetworkExpiry } from "../services/integrity/networks.ts";
import { backlogOf } from "../services/operations/status.ts";

/** Whatever is left stays due in D1, longest overdue first, for the next minute. */
const SUBREDDITS_PER_RUN = 5000;
const OBJECTS_PER_RUN = 1000;
/** Longer than any event of a post or a ranking is scheduled ahead, so that it is pending by then. */
const WATCHED_FOR = 3 * MINUTE;

/** The call has logged its failure, and the work stays due. */
const carryOn = (): void => {};

async function pruneWindows(): Promise<void> {
  // Cron runs anywhere in the world, and an object stays where it is first called.
  if (!(await isSiteInUse())) return;
  await rankingObject(ALL).prune().catch(carryOn);
  const due = await subredditsToPrune(Date.now(), SUBREDDITS_PER_RUN);
  await mapBounded(due, 8, (subreddit) => rankingObject(subreddit).prune().catch(carryOn));
}

async function purgeShards(): Promise<void> {
  await mapBounded(await listShards(), 8, (shard) => shardObject(shard).purge().catch(carryOn));
}

/** Asking an object for its backlog sets its alarm again, if the platform has dropped it. */
async function wakeWatchedObjects(): Promise<void> {
  await mapBounded(await listWatched(OBJECTS_PER_RUN), 8, async (object) => {
    const backlog = await backlogOf(object).catch(() => null);
    if (backlog?.pending === 0 && object.at < Date.now() - WATCHED_FOR) await unwatchObject(object);
  });
}

const resendEveryJob = (): Promise<number> => resendLostJobs(0);

/** Runs once a minute. One job's failure does not stop the others. */
export async function runCron({ cron }: Pick<ScheduledController, "cron">): Promise<void> {
  const jobs =
    cron === AT_LOCAL_START
      ? [resendEveryJob]
      : [pruneWindows, purgeShards, purgeLinkCounts, queueNetworkExpiry, resendLostJobs, wakeWatchedObjects];
  await Promise.all(
    jobs.map((job) => job().catch((error: unknown) => logFailure("cron_failed", error, { job: job.name }))),
  );
}
