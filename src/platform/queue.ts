import type { Job } from "../domain/jobs.ts";
import { SECOND } from "../domain/time.ts";
import { env } from "../env.ts";
import { chunks, withTimeout } from "./concurrency.ts";
import { logFailure } from "./log.ts";
import { usage } from "./usage.ts";

const MESSAGES_PER_SEND = 20;

function queueFor(lane: number): Queue {
  const queues = [env.CHECKS];
  for (let next = env.CHECKS_1; next; next = env[`CHECKS_${queues.length}`]) queues.push(next);
  return queues[lane % queues.length] ?? env.CHECKS;
}

/** Returns whether the queue took them all. It never throws, since each job's row in D1 outlives its message. */
export async function sendToQueue(rows: { id: string; job: Job; dueAt: number }[], lane = 0): Promise<boolean> {
  const messages = rows.map(({ id, job, dueAt }) => ({
    body: { id, ...job },
    delaySeconds: Math.max(0, Math.round((dueAt - Date.now()) / SECOND)),
  }));
  try {
    for (const some of chunks(messages, MESSAGES_PER_SEND)) {
      await withTimeout(queueFor(lane).sendBatch(some), "the queue", SECOND);
      usage.queueMessages += some.length;
    }
    return true;
  } catch (error) {
    logFailure("enqueue_failed", error);
    return false;
  }
}
