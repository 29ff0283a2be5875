import { beforeEach, vi } from "vitest";
import worker from "../../src/worker.ts";
import { createExecutionContext, createMessageBatch, env, getQueueResult } from "../support/runtime.ts";
import { pass, settle } from "../support/site.ts";

/** Keeps what is sent to the checks queue, so that a test decides when, how often and whether it arrives. */
export function holdQueue() {
  const sent = [];
  beforeEach(async () => {
    sent.length = 0;
    await env.DB.prepare("DELETE FROM outbox").run();
    vi.spyOn(env.CHECKS, "sendBatch").mockImplementation(async (messages) => void sent.push(...messages));
  });

  async function deliver(messages, queue = "upwell-checks") {
    const timestamp = new Date();
    const batch = createMessageBatch(
      queue,
      messages.map(({ body }, i) => ({ id: `${i}`, timestamp, attempts: 1, body })),
    );
    await worker.queue(batch);
    return getQueueResult(batch, createExecutionContext());
  }

  /** Relays the votes, and then the karma and checks that follow a few seconds behind. */
  async function relay() {
    await settle();
    await pass(6000);
    await settle();
  }

  async function runChecks() {
    await relay();
    await deliver(sent.splice(0));
  }

  return { sent, deliver, relay, runChecks };
}
