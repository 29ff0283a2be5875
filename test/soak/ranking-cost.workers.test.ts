import { expect, test, vi } from "vitest";
import { popular, seeded } from "../../bench/random.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../../src/domain/time.ts";
import { usage } from "../../src/platform/usage.ts";
import { cardPost, send, snapshotOf } from "../api/cards.ts";
import { env, runInDurableObject } from "../support/runtime.ts";
import { pass, runAlarms, site, stopClock } from "../support/site.ts";

// The rows that a vote writes in its ranking, in r/all and in D1, with all that is put off: 3,000 posts in 50 subreddits.

stopClock();

/** Plays one ranking's calls inside it, which saves a commit for each, and rings its alarm when that is due. */
function replay(name, calls) {
  return runInDurableObject(env.RANKING.getByName(name), async (ranking, { storage }) => {
    for (const { at, snapshots } of [...calls, { at: calls.at(-1).at + 2 * HOUR }]) {
      for (let due; (due = await storage.getAlarm()) !== null && due <= at;) {
        vi.setSystemTime(due);
        await storage.deleteAlarm();
        await ranking.alarm();
      }
      vi.setSystemTime(at);
      if (snapshots) ranking.apply(snapshots, null);
    }
  });
}

async function rowsPerVote({ span, every, votes }) {
  const random = seeded(1);
  const names = [];
  for (let i = 0; i < 50; i++) names.push((await site.subreddit()).name);
  const posts = Array.from({ length: 3000 }, (_, i) =>
    cardPost(names[i % 50], HOUR + Math.floor(random() * 2 * DAY), 5),
  );
  await send(posts, undefined, { siteWide: true });
  await pass(MINUTE);
  await runAlarms(env.RANKING);

  const draw = popular(random, posts);
  const calls = [];
  for (let at = Date.now(); at < Date.now() + span; at += every) {
    const voted = Array.from({ length: votes }, draw);
    for (const post of voted) post[random() < 0.85 ? "ups" : "downs"]++;
    const snapshots = [...new Set(voted)].map((post) => snapshotOf({ ...post, version: ++post.version }));
    for (const [name, own] of [...Map.groupBy(snapshots, ({ subreddit }) => subreddit), ["all", snapshots]])
      calls.push({ name, at, snapshots: own });
  }
  const before = usage.rowsWritten;
  for (const [name, own] of Map.groupBy(calls, (call) => call.name)) await replay(name, own);
  return (usage.rowsWritten - before) / ((votes * span) / every);
}

test("at 350 votes a second, from eight shards that each call every 2.5 s, a vote writes under half a row", async () => {
  const rows = await rowsPerVote({ span: 2 * MINUTE, every: 312, votes: 109 });
  expect(rows).toBeLessThan(0.5);
}, 120_000);

test("a vote every four seconds writes under three", async () => {
  const rows = await rowsPerVote({ span: 3 * HOUR, every: 4 * SECOND, votes: 1 });
  expect(rows).toBeLessThan(3);
}, 120_000);
