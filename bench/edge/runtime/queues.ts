import { SECOND } from "../../../src/domain/time.ts";
import { chunks } from "../../../src/platform/concurrency.ts";
import { used } from "./meter.ts";

interface Waiting {
  queue: string;
  body: unknown;
  dueAt: number;
  attempts: number;
}

const BATCH_SIZE = 10;

/** Messages are kept here, since the runtime's own delays would not follow the clock when it jumps. */
export const messages = new Set<Waiting>();

function enqueue(queue: string, body: unknown, delaySeconds = 0, attempts = 1): void {
  used.messages++;
  messages.add({ queue, body: structuredClone(body), dueAt: Date.now() + delaySeconds * SECOND, attempts });
}

export function hostQueue(binding: object, queue: string): void {
  Object.assign(binding, {
    send: async (body: unknown, options?: QueueSendOptions) => enqueue(queue, body, options?.delaySeconds),
    async sendBatch(batch: Iterable<MessageSendRequest>, options?: QueueSendBatchOptions) {
      for (const { body, delaySeconds } of batch) enqueue(queue, body, delaySeconds ?? options?.delaySeconds);
    },
  });
}

/** Takes the messages that are due, in batches as a consumer gets them. */
export function takeBatches(): MessageBatch[] {
  const due = [...messages].filter(({ dueAt }) => dueAt <= Date.now());
  for (const message of due) messages.delete(message);
  const delivered = ({ queue, body, attempts }: Waiting): Partial<Message> => ({
    body,
    attempts,
    ack: () => {},
    retry: (options) => enqueue(queue, body, options?.delaySeconds, attempts + 1),
  });
  return [...Map.groupBy(due, ({ queue }) => queue)].flatMap(([queue, waiting]) =>
    chunks(waiting.map(delivered), BATCH_SIZE).map((batch) => ({ queue, messages: batch }) as unknown as MessageBatch),
  );
}
