import { indexCases } from "../../db/cases.ts";
import type { CopyEvent } from "../../domain/messages.ts";
import { COPY_HANDLERS } from "../shared/copy-handlers.ts";
import type { Handler, Handlers } from "../shared/dispatch.ts";
import { findCounted, rescore, scoreAt } from "./ledger.ts";
import { snapshotOf } from "./receive.ts";
import { rulingsOf } from "./rulings.ts";
import type { ItemEvent, PostEvent, PostStore } from "./store.ts";
import { karmaOf } from "./tallies.ts";

/** Ranks the votes whose wait is over. Call inside a transaction. */
function settle(store: PostStore, items: number[]): void {
  const { settling } = store.state.value;
  for (const item of items) {
    delete settling[item];
    const counted = findCounted(store, item);
    if (counted) rescore(store, counted, Date.now());
  }
  store.advance();
}

/** What the items' copies should now hold. */
function copiesOf(store: PostStore, events: ItemEvent[]): PostEvent[] {
  const snapshot = snapshotOf(store);
  const rescored = events.flatMap(({ kind, item }) => (kind === "edited" ? [] : (findCounted(store, item) ?? [])));
  const karma = rescored.flatMap((counted): CopyEvent[] => {
    const earned = karmaOf(store, counted, scoreAt(store, counted.item, counted.ledger.tally, Date.now()).karma);
    return earned ? [{ kind: "karma", ...earned, version: snapshot.version }] : [];
  });
  return [
    { kind: "snapshot", ...snapshot },
    ...karma,
    ...rescored.map(({ item }) => ({ kind: "cases" as const, item })),
  ];
}

export function postHandlers(store: PostStore): Handlers<PostEvent> {
  const changed: Handler<ItemEvent, PostEvent> = {
    to: () => "the post itself",
    async send(events) {
      const settled = events.filter(({ kind }) => kind === "settled").map(({ item }) => item);
      if (settled.length > 0) store.sql.transaction(() => settle(store, settled));
      return copiesOf(store, events);
    },
  };
  return {
    ...COPY_HANDLERS,
    edited: changed,
    recounted: changed,
    settled: changed,
    cases: {
      to: () => "the index of cases",
      key: ({ item }) => item,
      send(events) {
        const { id: post, subreddit } = store.content;
        const counted = events.flatMap(({ item }) => findCounted(store, item) ?? []);
        const ruled = counted.map((each) => ({ item: each.item, rulings: rulingsOf(store, each) }));
        return indexCases({ post, subreddit, version: store.state.value.version }, ruled);
      },
    },
  };
}
