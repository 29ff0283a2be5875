import { setTimeout as sleep } from "node:timers/promises";
import { DAY } from "../src/domain/time.ts";
import type { Listing, PostView } from "../src/domain/views/items.ts";
import { startServer } from "../test/support/server.ts";
import { Client, until } from "./client.ts";
import { type CompareOptions, peakRate } from "./compare.ts";
import { ago } from "./content.ts";
import { load } from "./load.ts";
import { printTable, whole } from "./report.ts";
import { trafficFor, type Workload } from "./workloads.ts";
import { buildWorld } from "./world.ts";

/** Returns a probe that votes once a second, and gives the longest that one of its votes took to reach the public feed. */
export async function freshnessProbe(client: Client): Promise<(seconds: number) => Promise<number>> {
  const [founder] = await client.accounts("prober", 1);
  await client.api("POST", "/subreddits", founder, { name: "probe" });
  const subscriptions = [{ subreddit_id: "probe", since: ago(30 * DAY) }];
  const voters = await client.accounts("probe", 500, () => ({ subscriptions }));
  const { post_id } = await client.api<PostView>("POST", "/posts", founder, {
    subreddit_id: "probe",
    title: "Probe",
    kind: "text",
  });
  let score = 1;
  const voteAndWatch = async (): Promise<number> => {
    const wanted = ++score;
    await client.api("POST", "/vote", voters.pop(), { item_id: post_id, item_type: "post", value: 1 });
    return until(async () => ((await client.api<Listing>("GET", "/r/probe")).posts[0]?.score ?? 0) >= wanted, 30_000);
  };
  return async (seconds) => {
    const watches = Array.from({ length: Math.ceil(seconds) }, (_, i) => sleep(1000 * i).then(voteAndWatch));
    return Math.max(...(await Promise.all(watches)));
  };
}

async function measure(workloads: Workload[], seed: number, seconds: number): Promise<string[][]> {
  const site = await startServer();
  try {
    const client = new Client(site);
    const traffic = await trafficFor(client, await buildWorld(client, seed), workloads);
    const probe = await freshnessProbe(client);
    const rows: string[][] = [];
    for (const workload of workloads) {
      const rate = (await peakRate(site.port, traffic, workload, seconds)) / 2;
      if (rate === 0)
        throw new Error(`${workload} has no peak: its requests were refused, or its tallies stayed wrong`);
      const [run, lag] = await Promise.all([
        load({ port: site.port, seconds, next: traffic.requests[workload], rate }),
        probe(seconds),
      ]);
      rows.push([
        workload,
        `${seed}`,
        whole(run.count / run.seconds),
        whole(run.refusals),
        run.p50.toFixed(1),
        run.p99.toFixed(0),
        (lag / 1000).toFixed(1),
      ]);
    }
    return rows;
  } finally {
    await site.stop();
  }
}

/** Finds each workload's peak, then sends half of that on a fixed schedule. */
export async function latency(workloads: Workload[], { seconds, seeds }: CompareOptions): Promise<void> {
  const rows: string[][] = [];
  for (const seed of seeds) rows.push(...(await measure(workloads, seed, seconds)));
  printTable(["Workload", "Seed", "A second", "Refused", "p50, ms", "p99, ms", "Slowest vote to the feed, s"], rows);
}
