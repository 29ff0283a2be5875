import { ALL, nameKey } from "../../domain/community.ts";
import { unavailable } from "../../domain/errors.ts";
import { formatRef, type ItemRef, shardOf } from "../../domain/ids.ts";
import type { CopyEvent, PostSnapshot } from "../../domain/messages.ts";
import { TIMEOUT_MS } from "../../platform/concurrency.ts";
import { shardObject } from "../account-shard/client.ts";
import { rankingObject } from "../ranking/client.ts";
import { rememberCommunity, siteState } from "./communities.ts";
import { dispatch, type Handlers } from "./dispatch.ts";

const createdBy = (snapshots: PostSnapshot[]): ItemRef[] =>
  snapshots.flatMap(({ id, newItems }) => newItems.map((item) => ({ post: id, item })));

function keepNewItems(kept: PostSnapshot, dropped: PostSnapshot): void {
  kept.newItems = [...new Set([...dropped.newItems, ...kept.newItems])];
}

/** How a post's state reaches its copies in other objects, whether a shard, the post or the Worker carries it. */
export const COPY_HANDLERS: Handlers<CopyEvent> = {
  snapshot: {
    to: ({ subreddit }) => `r/${nameKey(subreddit)}`,
    key: ({ id }) => id,
    absorb: keepNewItems,
    async send(snapshots) {
      const site = await Promise.resolve(siteState()).catch(() => null);
      const askedAt = Date.now();
      const ranking = rankingObject(snapshots[0].subreddit);
      const { community, siteWide } = await ranking.apply(snapshots, site?.floors ?? null, createdBy(snapshots));
      rememberCommunity(community, askedAt);
      const wanted = new Set(siteWide);
      return snapshots
        .map((snapshot) => ({ ...snapshot, kind: "siteSnapshot" as const, ranks: wanted.has(snapshot.id) }))
        .filter(({ ranks, newItems }) => ranks || newItems.length > 0);
    },
  },
  siteSnapshot: {
    to: () => `r/${ALL}`,
    key: ({ id, ranks }) => `${id} ${ranks}`,
    absorb: keepNewItems,
    async send(snapshots) {
      const ranked = snapshots.filter(({ ranks }) => ranks);
      await rankingObject(ALL).apply(ranked, null, createdBy(snapshots));
    },
  },
  karma: {
    to: ({ account }) => `karma on shard ${shardOf(account)}`,
    key: formatRef,
    send: (updates) => shardObject(shardOf(updates[0].account)).creditKarma(updates),
  },
};

/** For a caller with no outbox, which must fail if the snapshots do not reach their rankings. */
export async function publish(snapshots: PostSnapshot[]): Promise<void> {
  const events = snapshots.map((snapshot): CopyEvent => ({ kind: "snapshot", ...snapshot }));
  const { failed } = await dispatch(COPY_HANDLERS, [{ events, since: 0 }], { timeoutMs: TIMEOUT_MS });
  if (failed.size > 0) throw unavailable("the subreddit's ranking");
}
