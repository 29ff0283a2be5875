import { enqueueJobs, outboxRow } from "../../db/outbox.ts";
import { ALL, nameKey } from "../../domain/community.ts";
import { unavailable } from "../../domain/errors.ts";
import { formatRef, type ItemRef, shardOf } from "../../domain/ids.ts";
import type { KarmaRow } from "../../domain/jobs.ts";
import type { CopyEvent, PostSnapshot } from "../../domain/messages.ts";
import { chunks, TIMEOUT_MS } from "../../platform/concurrency.ts";
import { rankingObject } from "../ranking/client.ts";
import { rememberCommunity, siteState } from "./communities.ts";
import { dispatch, type Handlers } from "./dispatch.ts";

/** A job is at most 10 kB. */
const KARMA_PER_JOB = 140;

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
  // Shards call posts, so a call back to a shard would close a circle, which the platform cuts off as too deep.
  karma: {
    to: () => "karma",
    key: formatRef,
    send(events) {
      const updates = events
        .toSorted((a, b) => shardOf(a.account) - shardOf(b.account))
        .map(({ account, post, item, karma, version, vouches = 0 }): KarmaRow => [
          account,
          post,
          item,
          karma,
          version,
          vouches,
        ]);
      const jobs = chunks(updates, KARMA_PER_JOB).map((some) => outboxRow({ kind: "karma", updates: some }));
      return enqueueJobs(jobs, events[0].post);
    },
  },
};

/** For a caller with no outbox, which must fail if the snapshots do not reach their rankings. */
export async function publish(snapshots: PostSnapshot[]): Promise<void> {
  const events = snapshots.map((snapshot): CopyEvent => ({ kind: "snapshot", ...snapshot }));
  const { failed } = await dispatch(COPY_HANDLERS, [{ events, since: 0 }], { timeoutMs: TIMEOUT_MS });
  if (failed.size > 0) throw unavailable("the subreddit's ranking");
}
