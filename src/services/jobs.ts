import { readBan } from "../db/moderation.ts";
import { enqueueJobs, finishJob, type OutboxRow, outboxRow } from "../db/outbox.ts";
import { unavailable } from "../domain/errors.ts";
import type { Job } from "../domain/jobs.ts";
import { shardOfAccount } from "../durable-objects/account-shard/client.ts";
import { copySettings } from "../durable-objects/shared/communities.ts";
import { withTimeout, SHORT_TIMEOUT_MS } from "../platform/concurrency.ts";
import { logFailure } from "../platform/log.ts";
import { sendToQueue } from "../platform/queue.ts";
import { sendKarma } from "./votes/karma.ts";
import { packRecounts, runChecks } from "./integrity/checks.ts";
import { rebuildStep } from "./repair/rebuild.ts";

/** Does one job, and returns any that follow from it. */
type Handler<Kind> = (job: Extract<Job, { kind: Kind }>) => Promise<Job[] | void>;

const HANDLERS: { [Kind in Job["kind"]]: Handler<Kind> } = {
  settings: async ({ subreddit }) => packRecounts(await copySettings(subreddit)),
  founder: ({ subreddit, account }) => shardOfAccount(account).joinFounder(account, subreddit),
  async ban({ subreddit, account }) {
    const ban = await readBan(subreddit, account);
    if (ban) await shardOfAccount(account).copyBan(account, subreddit, ban.active, ban.version);
  },
  rebuild: ({ subreddit }) => rebuildStep(subreddit),
  karma: ({ updates }) => sendKarma(updates),
  checks: ({ checks }) => runChecks(checks),
};

/** Returns whether the job is done. A kind that this code does not know keeps its row, which cron sends again. */
export async function runJob(id: string, job: Job): Promise<boolean> {
  const handler = HANDLERS[job.kind] as Handler<Job["kind"]> | undefined;
  if (!handler) return true;
  try {
    await enqueueJobs(((await handler(job)) ?? []).map((next) => outboxRow(next)));
    await finishJob(id);
    return true;
  } catch (error) {
    logFailure("job_failed", error, { kind: job.kind });
    return false;
  }
}

/** Runs a job that was just stored, so that its effect shows at once. If that fails, the queue takes it over. */
export async function runJobNow(row: OutboxRow): Promise<void> {
  const isDone = await withTimeout(runJob(row.id, row.job), "a job", SHORT_TIMEOUT_MS).catch(() => false);
  // With no message it would wait minutes for cron, so the change is not acknowledged.
  if (!isDone && !(await sendToQueue([row]))) throw unavailable("the queue");
}
