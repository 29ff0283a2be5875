import { AT_LOCAL_START } from "../../src/domain/jobs.ts";
import type { Settings } from "../settings.ts";

/** The local runtime has no scheduler: it runs a cron trigger only when this path is requested. */
async function fire(runtimeUrl: string | URL, cron: string): Promise<void> {
  const query = new URLSearchParams({ cron }).toString();
  const response = await fetch(new URL(`/cdn-cgi/local/scheduled?${query}`, runtimeUrl));
  const outcome = await response.text();
  if (!response.ok) throw new Error(outcome);
}

const report = (error: Error): void => console.error(`The cron trigger failed: ${error.message}`);

export function startCron(runtimeUrl: string | URL, { triggers }: Settings): void {
  const [cron] = triggers?.crons ?? [];
  if (!cron) return;
  fire(runtimeUrl, AT_LOCAL_START).catch(report);
  setInterval(() => void fire(runtimeUrl, cron).catch(report), 60_000).unref();
}
