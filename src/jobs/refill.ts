import { databaseRows } from "../db/rows.ts";
import { ALL } from "../domain/community.ts";
import { SECOND } from "../domain/time.ts";
import { rankingObject } from "../durable-objects/ranking/client.ts";
import type { Floors } from "../durable-objects/ranking/floors.ts";
import type { Refill } from "../durable-objects/ranking/trim.ts";
import { mapBounded } from "../platform/concurrency.ts";

const OFFERS_PER_RUN = 1000;
const POSTS_PER_RUN = 20_000;
const AT_ONCE = 8;
/** Until then a vote may still be judged by the old floors, which writers cache. */
const FLOORS_SPREAD = 30 * SECOND;

/** Carries one run's share of the posts that reach lowered floors from their subreddits to the site-wide ranking. */
export async function refillSite(refill: Refill, floors: Floors | null): Promise<void> {
  const isSettled = Date.now() - refill.startedAt >= FLOORS_SPREAD;
  const pending = [...refill.pending];
  // A space sorts before every character of a name, so this starts just after the last one.
  const keys = await databaseRows().keys(
    "subreddits",
    { key: `${refill.after} ` },
    Math.max(1, OFFERS_PER_RUN - pending.length),
  );
  const listed = keys.map(({ key }) => `${key}`);
  const isListed =
    pending.push(...listed.map((key): [string, number] => [key, Number.MAX_SAFE_INTEGER])) < OFFERS_PER_RUN;
  const failed: Refill["pending"] = [];
  for (let offers = 0, posts = 0; pending.length > 0 && offers < OFFERS_PER_RUN && posts < POSTS_PER_RUN;) {
    await mapBounded(pending.splice(0, AT_ONCE), AT_ONCE, async ([subreddit, before]) => {
      offers++;
      try {
        const offer = await rankingObject(subreddit).offer(before, { floors, held: refill.held });
        if (offer.snapshots.length > 0) await rankingObject(ALL).apply(offer.snapshots, null);
        posts += offer.snapshots.length;
        if (offer.before !== null) pending.push([subreddit, offer.before]);
      } catch {
        // The call has logged its failure, and the next run tries again.
        failed.push([subreddit, before]);
      }
    });
  }
  if (!isSettled) return;
  const next = { ...refill, after: listed.at(-1) ?? refill.after, pending: [...pending, ...failed] };
  await rankingObject(ALL).advanceRefill(refill.startedAt, isListed && next.pending.length === 0 ? null : next);
}
