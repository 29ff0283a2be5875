import { savePostTotals } from "../../db/posts.ts";
import { readSubredditSettings, saveSubredditTotals } from "../../db/subreddits.ts";
import { chunks } from "../../platform/concurrency.ts";
import type { Handlers } from "../shared/dispatch.ts";
import type { RankingEvent, RankingStore } from "./store.ts";

const POSTS_PER_STATEMENT = 2000;

/** Keeps D1's rows in step with a subreddit's ranking. An event names a row, and its values are read when it is sent. */
export function rankingHandlers(store: RankingStore, name: string): Handlers<RankingEvent> {
  let saved = "";
  return {
    postRow: {
      to: () => "posts in D1",
      key: ({ post }) => post,
      async send(events) {
        const settings = store.settings.value ?? (await readSubredditSettings(name));
        if (!settings) throw new Error("a ranking has posts but no subreddit");
        for (const some of chunks(events, POSTS_PER_STATEMENT)) {
          const totals = store.cards.totals(some.map(({ post }) => post));
          if (totals.length > 0) await savePostTotals(settings, totals);
        }
        return [{ kind: "subredditRow" }];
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
  };
}
