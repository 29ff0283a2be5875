import { shardOf } from "../../../domain/ids.ts";
import { diff } from "../../../domain/repair.ts";
import { shardMaintenance, shardObject } from "../../../durable-objects/account-shard/client.ts";
import { mapBounded } from "../../../platform/concurrency.ts";
import type { Copy } from "../driver.ts";

export type Ban = { subreddit: string; account_id: number; active: number; version: number };

/** D1 owns bans, and each account's shard has a copy. */
export const bans: Copy<Ban[], Ban> = {
  table: "memberships",
  open: shardMaintenance,
  list: (rows) =>
    rows.map((ban) => {
      const key = { account: ban.account_id, subreddit: ban.subreddit };
      return { ...ban, holder: shardOf(key.account), key, subject: `account ${key.account} in r/${key.subreddit}` };
    }),
  compare: ({ subject, active, version }, row) => diff("ban", subject, row, { banned: active, ban_version: version }),
  reset: () => ({ ban_version: 0 }),
  resend: (entries, shard) =>
    mapBounded(entries, 4, (ban) =>
      shardObject(shard).copyBan(ban.account_id, ban.subreddit, !!ban.active, ban.version),
    ),
};
