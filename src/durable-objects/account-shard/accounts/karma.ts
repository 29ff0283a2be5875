import { THE_POST } from "../../../domain/ids.ts";
import type { KarmaUpdate } from "../../../domain/messages.ts";
import type { ShardStore } from "../store.ts";

/** Repeats and late arrivals change nothing. */
export function creditKarma(store: ShardStore, updates: KarmaUpdate[]): void {
  store.write(() => {
    for (const [id, own] of Map.groupBy(updates, ({ account }) => account)) {
      const account = store.accounts.active(id);
      if (!account) continue;
      let changed = false;
      for (const update of own) {
        const { karma, vouches } = store.writings.setKarma(update);
        account[update.item === THE_POST ? "postKarma" : "commentKarma"] += karma;
        if (vouches !== 0) account.vouches = (account.vouches ?? 0) + vouches;
        changed ||= karma !== 0 || vouches !== 0;
      }
      if (changed) store.accounts.save(account);
    }
  });
}
