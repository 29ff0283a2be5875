import { subredditsBySize } from "../../db/subreddits.ts";
import { SECOND } from "../../domain/time.ts";
import { withTimeout } from "../../platform/concurrency.ts";
import { readCached } from "../read-cache.ts";
import { type SubredditSummary, summaryOf } from "./read.ts";

const COUNT = 8;

/** The largest few. Feeds must load while D1 is down or slow, so then this is the last known list, or none. */
export function popularSubreddits(): SubredditSummary[] | Promise<SubredditSummary[]> {
  return readCached<SubredditSummary[]>({
    key: "popular",
    lifetime: 4 * SECOND,
    load: (expired) =>
      withTimeout(subredditsBySize(null, COUNT), "the database", SECOND).then(
        (rows) => rows.map(summaryOf),
        () => expired ?? [],
      ),
  });
}
