import { expect, test } from "vitest";
import { queueBacklog, enqueueJobs, outboxRow } from "../../src/db/outbox.ts";
import { holdQueue } from "./queue.ts";

holdQueue();

test("a backlog of checks larger than D1's longest parameter is recorded whole", async () => {
  const check = { kind: "packs" as const, post: 2 ** 52, item: 2 ** 52, since: Date.now() };
  const checks = Array.from({ length: 100 }, () => check);
  await enqueueJobs(Array.from({ length: 600 }, () => outboxRow({ kind: "checks", checks })));
  expect(await queueBacklog()).toMatchObject({ pending: 600 });
});
