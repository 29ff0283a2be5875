import { shardOf } from "../../domain/ids.ts";
import type { KarmaRow } from "../../domain/jobs.ts";
import { shardObject, SHARDS_AT_ONCE } from "../../durable-objects/account-shard/client.ts";
import { mapBounded } from "../../platform/concurrency.ts";

export async function sendKarma(rows: KarmaRow[]): Promise<void> {
  const updates = rows.map(([account, post, item, karma, version, vouches]) => ({
    account,
    post,
    item,
    karma,
    version,
    vouches,
  }));
  const byShard = Map.groupBy(updates, ({ account }) => shardOf(account));
  await mapBounded(byShard, SHARDS_AT_ONCE, ([shard, own]) => shardObject(shard).creditKarma(own));
}
