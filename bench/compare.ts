import { writeFileSync } from "node:fs";
import { startServer } from "../test/support/server.ts";
import { startBaseline } from "./baseline.ts";
import { drawRatios } from "./chart.ts";
import { Client, type Site, until } from "./client.ts";
import { load } from "./load.ts";
import { median, printTable, whole } from "./report.ts";
import { type Traffic, trafficFor, type Workload } from "./workloads.ts";
import { buildWorld } from "./world.ts";

/** A backlog is work not yet done, so time past this many milliseconds is charged to the rate. */
const FLUSH_ALLOWANCE = 3000;

export interface CompareOptions {
  seconds: number;
  seeds: number[];
  chart?: string;
}

/** Requests a second, as fast as replies come. A tally that stays wrong, or over 1% refused, scores zero. */
export async function peakRate(port: number, traffic: Traffic, workload: Workload, seconds: number): Promise<number> {
  const next = traffic.requests[workload];
  await load({ port, seconds: 1, next });
  const run = await load({ port, seconds, next });
  const settling = /vote|mixed/.test(workload) ? await until(traffic.isExact, 30_000, 250) : 0;
  return run.refusals > run.count / 100
    ? 0
    : run.count / (run.seconds + Math.max(0, settling - FLUSH_ALLOWANCE) / 1000);
}

async function measure(site: Site, workloads: Workload[], seed: number, seconds: number): Promise<number[]> {
  try {
    const client = new Client(site);
    const traffic = await trafficFor(client, await buildWorld(client, seed), workloads);
    const rates: number[] = [];
    for (const workload of workloads) rates.push(await peakRate(site.port, traffic, workload, seconds));
    return rates;
  } finally {
    await site.stop();
  }
}

/** Runs the same data and requests against Upwell, the baseline, and the baseline with its page cache. */
export async function compare(workloads: Workload[], { seconds, seeds, chart }: CompareOptions): Promise<void> {
  const starts = {
    upwell: () => startServer(),
    baseline: () => startBaseline(false),
    cached: () => startBaseline(true),
  };
  const rates: Record<keyof typeof starts, number[][]> = { upwell: [], baseline: [], cached: [] };
  for (const seed of seeds) {
    for (const system of ["upwell", "baseline", "cached"] as const) {
      const measured = await measure(await starts[system](), workloads, seed, seconds);
      rates[system].push(measured);
      console.error(`seed ${seed}, ${system}: ${measured.map(whole).join(" | ")}`);
    }
  }
  const results = workloads.map((label, i) => {
    const [upwell, baseline, cached] = [rates.upwell, rates.baseline, rates.cached].map((runs) =>
      runs.map((run) => run[i] ?? 0),
    );
    const over = (other: number[] = []): number[] => other.map((rate, seed) => (upwell?.[seed] ?? 0) / rate);
    return { label, upwell: upwell ?? [], baseline: baseline ?? [], plain: over(baseline), cached: over(cached) };
  });
  const spread = (ratios: number[]): string =>
    `${median(ratios).toFixed(2)} (${Math.min(...ratios).toFixed(2)} to ${Math.max(...ratios).toFixed(2)})`;
  printTable(
    ["Workload", "Upwell, a second", "Baseline, a second", "× baseline", "× baseline with page cache"],
    results.map((row) => [
      row.label,
      whole(median(row.upwell)),
      whole(median(row.baseline)),
      spread(row.plain),
      spread(row.cached),
    ]),
  );
  if (chart)
    writeFileSync(
      chart,
      drawRatios(results.map(({ label, plain, cached }) => ({ label, ratios: [median(plain), median(cached)] }))),
    );
}
