import { jobsExhausted } from "../db/outbox.ts";
import { retryDelay } from "../domain/backlog.ts";
import type { JobMessage } from "../domain/jobs.ts";
import { SECOND } from "../domain/time.ts";
import { runJob } from "../services/jobs.ts";

const isLockstep = ({ body }: Message<JobMessage>): boolean =>
  body.kind === "checks" && body.checks[0]?.kind === "lockstep";

async function consume(message: Message<JobMessage>): Promise<void> {
  if (await runJob(message.body.id, message.body)) message.ack();
  else message.retry({ delaySeconds: Math.ceil(retryDelay(message.attempts) / SECOND) });
}

/** Messages come at least once, and in any order. */
export async function consumeQueue({ queue, messages }: MessageBatch<JobMessage>): Promise<void> {
  if (queue.endsWith("-dead-letters")) return jobsExhausted(messages.map(({ body }) => body.id));
  await Promise.all(messages.filter((message) => !isLockstep(message)).map(consume));
  // These are not urgent, and each can make hundreds of calls.
  for (const message of messages.filter(isLockstep)) await consume(message);
}
