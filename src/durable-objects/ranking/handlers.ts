import { enqueueJobs, outboxRow } from "../../db/outbox.ts";
import { savePostTotals } from "../../db/posts.ts";
import { databaseRows } from "../../db/rows.ts";
import { readSubredditSettings, saveSubredditTotals } from "../../db/subreddits.ts";
import { chunks } from "../../platform/concurrency.ts";
import type { Handlers } from "../shared/dispatch.ts";
import { applySnapshots } from "./apply.ts";
import { rankingObject } from "./client.ts";
import type { RankingEvent, RankingStore } from "./store.ts";

const POSTS_PER_STATEMENT = 2000;
const SUBREDDITS_PER_STEP = 100;

/** An event only names a row or a step. Its values are read when it is sent. */
export function rankingHandlers(store: RankingStore, name: string): Handlers<RankingEvent> {
  let saved = "";

  async function saveTotals(posts: number[]): Promise<void> {
    const settings = store.settings.value ?? (await readSubredditSettings(name));
    if (!settings) throw new Error("a ranking has posts but no subreddit");
    for (const some of chunks(posts, POSTS_PER_STATEMENT)) {
      const totals = [...store.cards.find(some).values()];
      if (totals.length > 0) await savePostTotals(settings, totals);
    }
  }

  return {
    postRow: {
      to: () => "posts in D1",
      key: ({ post }) => post,
      async send(events) {
        await saveTotals(events.map(({ post }) => post));
        return [{ kind: "subredditRow" }];
      },
    },
    totals: {
      to: () => "totals in D1",
      send(events) {
        const from = Math.min(...events.map(({ since }) => since));
        return saveTotals([...store.journal.overlay.values()].filter(({ tick }) => tick >= from).map(({ id }) => id));
      },
    },
    subredditRow: {
      to: () => "the subreddit in D1",
      key: () => name,
      async send() {
        const [subscribers, pruneAt] = [store.total("subscribers"), store.bands.dueAt];
        if (saved === `${subscribers} ${pruneAt}`) return;
        // A write that seems to fail may have been made.
        saved = "";
        await saveSubredditTotals(name, subscribers, pruneAt);
        saved = `${subscribers} ${pruneAt}`;
      },
    },
    refill: {
      to: () => "the subreddits in D1",
      key: ({ after }) => after,
      async send([{ after }, ...others]) {
        // A space sorts before every character of a name, so this starts just after the last one.
        const rows = await databaseRows().keys("subreddits", { key: `${after} ` }, SUBREDDITS_PER_STEP);
        const keys = rows.map(({ key }) => `${key}`);
        const offers = keys.map((subreddit) => ({
          kind: "offer" as const,
          subreddit,
          before: Number.MAX_SAFE_INTEGER,
        }));
        const last = keys[SUBREDDITS_PER_STEP - 1];
        return [...offers, ...others, ...(last ? [{ kind: "refill" as const, after: last }] : [])];
      },
    },
    offer: {
      to: ({ subreddit }) => `r/${subreddit}`,
      async send(events) {
        const [{ subreddit }, from] = [events[0], Math.max(...events.map(({ before }) => before))];
        const ranking = rankingObject(subreddit);
        const { snapshots, before } = await ranking.offer(from, store.site.value.floors, store.oldFloors.value);
        store.write(() => applySnapshots(store, snapshots, Date.now(), null));
        return before === null ? [] : [{ kind: "offer", subreddit, before }];
      },
    },
    rebuild: { to: () => "the queue", send: () => enqueueJobs([outboxRow({ kind: "rebuild", subreddit: name })]) },
  };
}
