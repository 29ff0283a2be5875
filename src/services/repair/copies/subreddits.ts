import { listShards } from "../../../db/accounts.ts";
import { databaseRows } from "../../../db/rows.ts";
import { saveSubscribers } from "../../../db/subreddits.ts";
import type { Row } from "../../../domain/backup.ts";
import type { SubredditSettings } from "../../../domain/community.ts";
import { diff } from "../../../domain/repair.ts";
import { SHARDS_AT_ONCE, shardMaintenance } from "../../../durable-objects/account-shard/client.ts";
import { rankingMaintenance, rankingObject } from "../../../durable-objects/ranking/client.ts";
import { mapBounded } from "../../../platform/concurrency.ts";
import type { Copy } from "../driver.ts";

const NOBODY = { subscribers: 0, regulars: 0, since: null, version: 0 };
/** By shard. */
type Counts = Record<string, typeof NOBODY>;

const valueOf = <Value>(row: Row | undefined): Value | null => JSON.parse(`${row?.value ?? null}`) as Value | null;

/** D1 owns a subreddit's settings, and its ranking has a copy. */
export const settingsOf = (name: string): Copy<SubredditSettings, { settings: SubredditSettings }, string> => ({
  table: "facts",
  open: rankingMaintenance,
  list: (settings) => [{ holder: name, key: { name: "settings" }, subject: `r/${settings.name}`, settings }],
  compare: ({ subject, settings }, row) => diff("charter", subject, valueOf<SubredditSettings>(row), settings),
  reset: (_, row) => ({ value: JSON.stringify({ ...valueOf<SubredditSettings>(row), version: 0 }) }),
  resend: ([entry]) => rankingObject(name).copySettings(entry!.settings),
});

export async function readMemberCounts(subreddit: string): Promise<Counts> {
  const counts = await mapBounded(await listShards(), SHARDS_AT_ONCE, async (shard) => {
    const [rows = []] = await shardMaintenance(shard).find("member_counts", [{ subreddit }]);
    return rows.map(({ subscribers, regulars, since, version }) => [shard, { subscribers, regulars, since, version }]);
  });
  return Object.fromEntries(counts.flat());
}

/** Each shard owns its count of the members, and the ranking has a copy. */
export const memberCountsOf = (name: string): Copy<Counts, { counts: Counts }, string> => ({
  table: "facts",
  open: rankingMaintenance,
  list: (counts) => [{ holder: name, key: { name: "members" }, subject: `r/${name}`, counts }],
  compare({ subject, counts }, row) {
    const held = valueOf<Counts>(row);
    return Object.keys({ ...held, ...counts }).flatMap((shard) =>
      diff("members", `${subject} on shard ${shard}`, held?.[shard] ?? NOBODY, counts[shard] ?? NOBODY),
    );
  },
  reset: ({ counts }) => ({ value: JSON.stringify(counts, (field, value) => (field === "version" ? 0 : value)) }),
  async resend([entry]) {
    for (const [shard, count] of Object.entries(entry!.counts)) await rankingObject(name).countMembers(+shard, count);
  },
});

/** D1's sum of those counts. It has no version. */
export const subscribersOf = (name: string): Copy<Counts, { subscribers: number }> => ({
  table: "subreddits",
  open: databaseRows,
  list(counts) {
    const subscribers = Object.values(counts).reduce((sum, count) => sum + count.subscribers, 0);
    return [{ holder: 0, key: { key: name }, subject: `r/${name} in D1`, subscribers }];
  },
  compare: ({ subject, subscribers }, row) => diff("members", subject, row, { subscribers }),
  resend: ([entry]) => saveSubscribers(name, entry!.subscribers),
});
