import { THE_POST } from "../../../domain/ids.ts";
import type { KarmaUpdate } from "../../../domain/messages.ts";
import type { ShardStore } from "../store.ts";

/** Repeats and late arrivals change nothing. */
export function creditKarma(store: ShardStore, updates: KarmaUpdate[]): void {
  store.write(() => {
    for (const [id, own] of Map.groupBy(updates, ({ account }) => account)) {
      const account = store.accounts.active(id);
      if (!account) continue;
      const { postKarma, commentKarma } = account;
      for (const update of own)
        account[update.item === THE_POST ? "postKarma" : "commentKarma"] += store.writings.setKarma(update);
      if (account.postKarma !== postKarma || account.commentKarma !== commentKarma) store.accounts.save(account);
    }
  });
}
