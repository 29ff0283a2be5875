import { everyDatabase } from "../../db/backup.ts";
import { checkJobs, enqueueJobs, outboxRow } from "../../db/outbox.ts";
import { markExpired, postsToExpire } from "../../db/posts.ts";
import { firstIdAt, THE_POST } from "../../domain/ids.ts";
import { NETWORK_LIFETIME } from "../../domain/integrity/networks.ts";
import { HOUR } from "../../domain/time.ts";

/** Above a minute of posts at the peak. */
const POSTS_PER_RUN = 5000;

/** Queues each post that has outlived its networks' hashes. A run that fails midway only queues some again. */
export async function queueNetworkExpiry(): Promise<void> {
  const since = Date.now();
  // Whole hours gather a quiet site's posts into few jobs, and leave room for a post's clock to run behind.
  const before = firstIdAt((Math.floor((since - NETWORK_LIFETIME) / HOUR) - 1) * HOUR);
  for (const database of everyDatabase()) {
    const posts = await postsToExpire(database, before, POSTS_PER_RUN);
    const last = posts.at(-1);
    if (last === undefined) continue;
    const jobs = checkJobs(posts.map((post) => ({ kind: "networks", post, item: THE_POST, since })));
    await enqueueJobs(jobs.map((job) => outboxRow(job)));
    await markExpired(database, last);
  }
}
