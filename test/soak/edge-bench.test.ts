import { expect, test } from "vitest";
import { add } from "../../bench/edge/counts.ts";
import { withEdgeSite } from "../../bench/edge/site.ts";

test("the edge benchmark counts a vote's deferred work, and a new isolate's calls", { timeout: 120_000 }, () =>
  withEdgeSite({ isolates: 1 }, async (site) => {
    const [author, voter] = await site.accounts("user", 2);
    await site.live(() => site.api("POST", "/subreddits", author, { name: "topic" }));
    const { post_id } = await site.api("POST", "/posts", author, { subreddit_id: "topic", title: "A", kind: "text" });
    const settled = await site.drain();
    const idle = await site.drain();
    expect(add(idle.used, settled.used, -1).cronRuns).toBeGreaterThanOrEqual(20);
    expect(add(idle.used, settled.used, -1).queries).toBeGreaterThan(0);

    await site.control({ roundTripMs: 20 });
    await site.api("POST", "/vote", voter, { item_id: post_id, item_type: "post", value: 1 });
    const answered = await site.control();
    expect(answered.owed).toBeGreaterThan(0);
    const drained = await site.drain();
    const later = add(drained.used, answered.used, -1);
    expect(drained.owed).toBe(0);
    expect(later.rowsWritten).toBeGreaterThan(0);
    expect(later.awakeMs).toBeGreaterThan(0);
    expect((await site.api("GET", "/me", author)).post_karma).toBe(1);

    // A second request that shared the first one's cache would make no call.
    const cold = () => site.send("GET", "/api/v1/r/topic", undefined, undefined, { "x-new-isolate": "1" });
    await cold();
    await site.control();
    await cold();
    expect((await site.control()).roundTrips).toBe(1);
  }),
);
