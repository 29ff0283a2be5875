import { DAY } from "../../src/domain/time.ts";
import { ago, makePost, makeThread } from "../content.ts";
import { seeded } from "../random.ts";
import { printTable } from "../report.ts";
import { add } from "./counts.ts";
import { type EdgeSite, withEdgeSite } from "./site.ts";

/** Long beside the time that any step computes for, so that calls made together are seen to overlap. */
const ROUND_TRIP_MS = 400;
const SUBREDDITS = 500;
/** Objects have hibernated by then, and their isolates' caches have expired. */
const REST_MS = 5 * 60_000;

interface Probe {
  name: string;
  path: string;
  subscriptions?: number;
  as?: "nobody" | "browser";
  body?: object;
}

async function buildProbes(site: EdgeSite, seed: number): Promise<Probe[]> {
  const random = seeded(seed);
  const posts = await site.importPosts(
    Array.from({ length: 2 * SUBREDDITS }, (_, i) => makePost(random, `topic${i % SUBREDDITS}`, `p${i}`)),
  );
  const { post } = await site.importThread(makeThread(random, "topic0", "thread", 1000));
  return [
    { name: "Feed, anonymous", path: "/api/v1/r/topic1", as: "nobody" },
    { name: "Feed, signed in", path: "/api/v1/r/topic2" },
    { name: "Thread, signed in", path: `/api/v1/posts/${post}/comments` },
    { name: "Front page of 30", path: "/api/v1/front" },
    { name: `Front page of ${SUBREDDITS}`, path: "/api/v1/front", subscriptions: SUBREDDITS },
    { name: "Web front page of 30", path: "/", as: "browser" },
    { name: "Web thread, signed in", path: `/r/topic0/comments/${post}`, as: "browser" },
    { name: "Vote", path: "/api/v1/vote", body: { item_id: posts[3], item_type: "post", value: 1 } },
    { name: "Comment", path: "/api/v1/comments", body: { post_id: posts[4], body: "A reply" } },
    { name: "Post", path: "/api/v1/posts", body: { subreddit_id: "topic5", title: "A post", kind: "text" } },
  ];
}

/** A small site's usual request: it meets an isolate that has seen nothing, and objects that have hibernated. */
export async function cold({ seed }: { seed: number }): Promise<void> {
  const rows = await withEdgeSite({ isolates: 1 }, async (site) => {
    const probes = await site.live(() => buildProbes(site, seed));
    const users = await site.accounts("user", probes.length, (i) => ({
      subscriptions: Array.from({ length: probes[i]?.subscriptions ?? 30 }, (_, k) => ({
        subreddit_id: `topic${k}`,
        since: ago(20 * DAY),
      })),
    }));
    await site.drain();
    const measured: string[][] = [];
    for (const [i, { name, path, as, body }] of probes.entries()) {
      await site.skipTo((await site.control({ roundTripMs: 0 })).now + REST_MS, DAY);
      const before = await site.control({ roundTripMs: ROUND_TRIP_MS });
      const headers = { "x-new-isolate": "1", ...(as === "browser" && { cookie: `upwell=${users[i]?.token}` }) };
      await site.send(body ? "POST" : "GET", path, as ? undefined : users[i], body, headers);
      const { used, roundTrips } = await site.control();
      const { calls, queries } = add(used, before.used, -1);
      measured.push([name, `${roundTrips}`, `${calls + queries}`]);
    }
    return measured;
  });
  printTable(["Cold request", "Round trips in sequence", "Calls and queries"], rows);
}
