import { ALL } from "../../domain/community.ts";
import type { Run } from "../../domain/merge.ts";
import { SUBREDDIT_NAME } from "../../domain/text.ts";
import { ANY_FEED } from "../../domain/scopes.ts";
import { rankingObject } from "../../durable-objects/ranking/client.ts";
import { communityOf } from "../../durable-objects/shared/communities.ts";
import type { SliceEntry, SliceQuery } from "../../durable-objects/ranking/slices.ts";
import { readCached } from "../read-cache.ts";

async function loadSlice(subreddit: string, query: SliceQuery): Promise<SliceEntry[]> {
  const entries = SUBREDDIT_NAME.test(subreddit) ? await rankingObject(subreddit).slice(query) : null;
  if (!entries && subreddit !== ALL) await communityOf(subreddit);
  return entries ?? [];
}

/** One subreddit's ordering from the query's position onward. Later slices hold `further` entries. */
export async function readRun(
  subreddit: string,
  query: SliceQuery,
  further: number,
  isFresh: boolean,
): Promise<Run<SliceEntry>> {
  const { sort, window, part, tick, after, count } = query;
  const key = `slice ${subreddit} ${sort} ${window} ${part} ${tick} ${after?.key} ${after?.id} ${count}`;
  const entries = await readCached({ key, scope: ANY_FEED, load: () => loadSlice(subreddit, query) }, () => isFresh);
  const last = entries[count - 1];
  if (!last) return { entries, next: null };
  const rest = { ...query, after: { key: last.key, id: last.id }, count: further };
  return { entries, next: () => readRun(subreddit, rest, further, isFresh) };
}
