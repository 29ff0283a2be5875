import { setTimeout as sleep } from "node:timers/promises";
import { DAY } from "../../src/domain/time.ts";
import { ago, makePost } from "../content.ts";
import { freshnessProbe } from "../latency.ts";
import { load, type LoadRequest } from "../load.ts";
import { pick, seeded } from "../random.ts";
import { printTable, whole } from "../report.ts";
import { withEdgeSite } from "./site.ts";

const ROUND_TRIP_MS = 100;
const SUBREDDITS = 50;

interface FreshOptions {
  seed: number;
  seconds: number;
  isolates: number;
  rate: number;
}

/** How long a vote takes to reach the feed, while its shard's other votes touch many posts that are far away. */
export async function fresh({ seed, seconds, isolates, rate }: FreshOptions): Promise<void> {
  const row = await withEdgeSite({ isolates }, async (site) => {
    const random = seeded(seed);
    const topic = (i: number): string => `topic${i % SUBREDDITS}`;
    const { posts, users, probe } = await site.live(async () => ({
      posts: await site.importPosts(Array.from({ length: 12 * rate }, (_, i) => makePost(random, topic(i), `p${i}`))),
      users: await site.accounts("user", 8 * rate, (i) => ({
        subscriptions: [{ subreddit_id: topic(i), since: ago(20 * DAY) }],
      })),
      probe: await freshnessProbe(site),
    }));
    await site.drain();
    await site.control({ roundTripMs: ROUND_TRIP_MS });
    let turn = 0;
    const next = (): LoadRequest => {
      const { token, ip } = users[turn++ % users.length]!;
      return { path: "/api/v1/vote", token, ip, body: { item_id: pick(random, posts), item_type: "post", value: 1 } };
    };
    // Probes start once a backlog has had time to form, and the load outlasts them.
    const [run, lag] = await site.live(() =>
      Promise.all([
        load({ port: site.site.port, seconds, next, rate, connections: 2 * rate }),
        sleep(seconds * 250).then(() => probe(seconds * 0.6)),
      ]),
    );
    return [whole(run.count / run.seconds), whole(run.refusals), whole(run.p50), (lag / 1000).toFixed(1)];
  });
  printTable(["Votes a second, on one shard", "Refused", "p50, ms", "Slowest vote to the feed, s"], [row]);
}
