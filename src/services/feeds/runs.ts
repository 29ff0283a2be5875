import { ALL } from "../../domain/community.ts";
import type { Run } from "../../domain/merge.ts";
import { SUBREDDIT_NAME } from "../../domain/text.ts";
import { SECOND, tickOf } from "../../domain/time.ts";
import { rankingObject } from "../../durable-objects/ranking/client.ts";
import { communityOf } from "../../durable-objects/ranking/communities.ts";
import type { SliceEntry, SliceQuery } from "../../durable-objects/ranking/slices.ts";
import { BriefCache } from "../../platform/brief-cache.ts";

/** Every feed cache expires on the tick, so one built from another adds no staleness. */
export const nextTick = (time: number): number => (tickOf(time) + 1) * SECOND;

const slices = new BriefCache<SliceEntry[]>({
  expiry: nextTick,
  maxSize: 8_000_000,
  sizeOf: (entries) => entries.reduce((sum, { json }) => sum + 100 + 2 * json.length, 0),
});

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
  const key = `${subreddit} ${sort} ${window} ${part} ${tick} ${after?.key} ${after?.id} ${count}`;
  const load = (): Promise<SliceEntry[]> => loadSlice(subreddit, query);
  const entries = await (isFresh ? slices.reload(key, load) : slices.get(key, load));
  const last = entries.at(-1);
  if (!last || (entries.length < count && !last.isCut)) return { entries, next: null };
  const rest = { ...query, after: { key: last.key, id: last.id }, count: further };
  return { entries, next: () => readRun(subreddit, rest, further, isFresh) };
}
