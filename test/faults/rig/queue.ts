import { env } from "../../../src/env.ts";
import worker from "../../../src/worker.ts";
import { clock } from "./clock.ts";
import { actors, faultOn, takeAtRandom } from "./network.ts";

// The local queue delivers in real time, in order and once. This one follows the test's clock, and does neither.

const [CHECKS, DEAD_LETTERS] = ["upwell-checks", "upwell-dead-letters"];
const MAX_RETRIES = { [CHECKS]: 20, [DEAD_LETTERS]: 100 };

export const waiting: { id: string; queue: string; body: unknown; attempts: number; due: number }[] = [];

export function enqueue(messages: { body: unknown; delaySeconds?: number }[], queue = CHECKS): void {
  for (const { body, delaySeconds = 0 } of messages) {
    waiting.push({ id: crypto.randomUUID(), queue, body, attempts: 1, due: clock.now + 1000 * delaySeconds });
  }
}

async function consume(message: (typeof waiting)[number], context: ExecutionContext): Promise<void> {
  const fault = actors.run({ name: "Queue" }, () => faultOn("consumer"));
  if (fault === "fail") return void waiting.push({ ...message, due: clock.now + 10_000 });
  // The local queue loses its messages when the server stops.
  if (fault === "crash-before") return;
  if (fault === "repeat") waiting.push({ ...message, due: clock.now + 2000 });
  let outcome: { delaySeconds?: number } | "ack" | undefined;
  const ack = () => (outcome ??= "ack");
  const retry = (options = {}) => (outcome ??= options);
  const messages = [{ ...structuredClone(message), timestamp: new Date(clock.now), ack, retry }];
  const batch = { queue: message.queue, messages, ackAll: ack, retryAll: retry };
  await actors.run({ name: "consumer" }, async () => worker.queue(batch, env, context)).then(ack, () => retry());
  if (outcome === "ack") return;
  const due = clock.now + 1000 * (outcome.delaySeconds ?? 1);
  if (message.attempts <= MAX_RETRIES[message.queue]) waiting.push({ ...message, attempts: message.attempts + 1, due });
  else if (message.queue === CHECKS) enqueue([message], DEAD_LETTERS);
}

export async function consumeDue(context: ExecutionContext): Promise<void> {
  const due = waiting.filter((message) => message.due <= clock.now);
  while (due.length > 0) await consume(waiting.splice(waiting.indexOf(takeAtRandom(due)), 1)[0], context);
}
