import { expect, onTestFinished, test, vi } from "vitest";
import { startCron } from "../../cli/local/cron.ts";
import { startRuntime } from "../../cli/local/runtime.ts";
import { folderWith } from "../support/command.ts";

const RECORDER = `const runs = [];
export default { scheduled: ({ cron }) => void runs.push(cron), fetch: () => Response.json(runs) };`;

test("the start and each minute reach the Worker's scheduled handler", async () => {
  const runtime = await startRuntime(folderWith(), { modules: true, script: RECORDER, unsafeTriggerHandlers: true });
  onTestFinished(() => runtime.dispose());
  const url = await runtime.ready;

  vi.useFakeTimers({ toFake: ["setInterval"] });
  startCron(url, { triggers: { crons: ["* * * * *"] } });
  vi.advanceTimersByTime(150_000);
  vi.useRealTimers();
  await expect
    .poll(async () => (await (await fetch(url)).json()).sort().reverse(), { timeout: 60_000 })
    .toEqual(["@reboot", "* * * * *", "* * * * *"]);
});
