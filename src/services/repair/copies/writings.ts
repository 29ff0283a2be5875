import { formatRef, shardOf } from "../../../domain/ids.ts";
import { type Authorship, diff, type Threads } from "../../../domain/repair.ts";
import { shardMaintenance, shardObject } from "../../../durable-objects/account-shard/client.ts";
import type { Copy } from "../driver.ts";

/** Each item's entry in its author's history, with the karma that it has earned. */
export const writings: Copy<Threads, Authorship & { isAuthorDeleted: boolean }> = {
  table: "writings",
  open: shardMaintenance,
  list: ({ audits, deleted }) =>
    audits
      .flatMap((audit) => audit.writings)
      .flatMap((writing) => {
        const { account, post, item } = writing;
        const [key, isAuthorDeleted] = [
          { account, is_comment: Math.sign(item), id: item || post },
          deleted.get(account),
        ];
        if (isAuthorDeleted === undefined) return [];
        return { ...writing, holder: shardOf(account), key, subject: formatRef(writing), isAuthorDeleted };
      }),

  compare({ subject, karma, vouches = 0, version, isAuthorDeleted }, row) {
    if (isAuthorDeleted) return [{ kind: "writing", subject, held: "a deleted account's name", expected: "no author" }];
    if (!row) return diff("writing", subject, row, {});
    const agrees =
      Number(row.version) <= version && row.vouches === vouches && Math.abs(Number(row.karma) - karma) <= 0.500_001;
    return agrees ? [] : diff("karma", subject, row, { karma: Math.round(karma), vouches, version });
  },

  reset: () => ({ version: 0 }),

  async resend(entries, shard) {
    await shardMaintenance(shard).restoreWritings(entries);
    await shardObject(shard).creditKarma(entries.map((entry) => ({ ...entry, karma: Math.round(entry.karma) || 0 })));
  },
};
