import { indexCases } from "../../db/cases.ts";
import { indexHolds } from "../../db/holds.ts";
import { COPY_HANDLERS } from "../shared/copy-handlers.ts";
import type { Handler, Handlers } from "../shared/dispatch.ts";
import { runReview } from "./cases/review.ts";
import { rulingsOn } from "./cases/rulings.ts";
import type { ItemEvent, PostEvent, PostStore } from "./store.ts";
import { karmaOf, rescore, scoreAt } from "./votes/tallies.ts";

/** Ranks the votes whose wait is over. Call inside a transaction. */
function settle(store: PostStore, items: number[]): void {
  const { settling } = store.state.value;
  for (const item of items) {
    delete settling[item];
    const votable = store.votable(item);
    if (votable) rescore(store, votable, Date.now());
  }
  store.advance();
}

/** What the items' copies should now hold. */
function copiesOf(store: PostStore, events: ItemEvent[]): PostEvent[] {
  const rescored = events.flatMap(({ kind, item }) =>
    kind === "edited" || kind === "released" ? [] : (store.votable(item) ?? []),
  );
  const karma = rescored.flatMap((votable) =>
    karmaOf(store, votable, scoreAt(store, votable.item, votable.summary.tally, Date.now()).karma),
  );
  const released = events.filter(({ kind }) => kind === "released").map(({ item }) => item);
  return [
    { kind: "snapshot", ...store.snapshot(released) },
    ...karma.map((update) => ({ kind: "karma" as const, ...update })),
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
    released: changed,
    recounted: changed,
    settled: changed,
    relabelled: {
      to: ({ item }) => `the tally of item ${item}`,
      key: ({ item }) => item,
      async send([{ item }]) {
        await store.inTurn(() => runReview(store, item, { action: "recount" }));
      },
    },
    hold: {
      to: () => "the index of held posts",
      send() {
        const { id: post, subreddit, hold } = store.content;
        return indexHolds([{ post, subreddit, held: hold === "waiting", version: store.state.value.version }]);
      },
    },
    cases: {
      to: () => "the index of cases",
      key: ({ item }) => item,
      send(events) {
        const { id: post, subreddit } = store.content;
        const ruled = rulingsOn(store, events);
        return indexCases({ post, subreddit, version: store.state.value.version }, ruled);
      },
    },
  };
}
