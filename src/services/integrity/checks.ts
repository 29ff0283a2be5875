import { packsCountedOtherwise } from "../../db/cases.ts";
import { checkJobs } from "../../db/outbox.ts";
import type { SubredditSettings } from "../../domain/community.ts";
import { type ItemRef, shardOf } from "../../domain/ids.ts";
import type { Pack } from "../../domain/integrity/cases.ts";
import type { Check } from "../../domain/integrity/checks.ts";
import { candidatesOf, findPack, type History, type Overlap, overlapsOf } from "../../domain/integrity/lockstep.ts";
import type { Job } from "../../domain/jobs.ts";
import { shardObject, SHARDS_AT_ONCE } from "../../durable-objects/account-shard/client.ts";
import { postObject, POSTS_AT_ONCE } from "../../durable-objects/post/client.ts";
import { communityOf, freshCommunity } from "../../durable-objects/shared/communities.ts";
import { mapBounded } from "../../platform/concurrency.ts";

/** Crowd sizes that one message's checks share, by past vote. The same popular items come up again and again. */
type KnownCrowds = Map<string, Promise<number>>;

function parsePastVote(key: string): ItemRef & { value: number } {
  const [post = 0, item = 0, value = 0] = key.split(":").map(Number);
  return { post, item, value };
}

async function historiesOf(accounts: number[], exceptPost: number): Promise<History[]> {
  const histories = await mapBounded(Map.groupBy(accounts, shardOf), SHARDS_AT_ONCE, async ([shard, group]) => {
    const lists = await shardObject(shard).recentVotes(group, exceptPost);
    return group.map((account, i) => ({
      account,
      pastVotes: (lists[i]?.split(",") ?? []).map((key) => ({ key, thread: key.slice(0, key.indexOf(":")) })),
    }));
  });
  return histories.flat();
}

async function crowdSizes(candidates: Overlap[], known: KnownCrowds): Promise<Map<string, number>> {
  const lookUp = async (key: string): Promise<number> => {
    const { post, item, value } = parsePastVote(key);
    const { ups, downs } = await postObject(post).crowd(item);
    return value === 1 ? ups : downs;
  };
  const sizes = await mapBounded(candidates, POSTS_AT_ONCE, async ({ key }): Promise<[string, number]> => {
    const size = known.get(key) ?? lookUp(key);
    known.set(key, size);
    return [key, await size];
  });
  return new Map(sizes);
}

/** Counts an item's packs, and any newly `found`, as its own subreddit now says. */
async function judgePacks({ post, item }: ItemRef, found?: Pack): Promise<void> {
  const statuses = await postObject(post).statuses([]);
  if (!statuses) return;
  // A change of the setting visits only the cases that exist by then, so look again once this one does.
  for (let applied: SubredditSettings["packs"] | undefined; ;) {
    const { packs, version } = await freshCommunity(statuses.post.subreddit);
    if (packs === applied) return;
    await postObject(post).review(item, { action: "packs", enforce: packs === "enforce", version, found });
    applied = packs;
  }
}

async function checkLockstep(ref: ItemRef, known: KnownCrowds): Promise<void> {
  const sample = await postObject(ref.post).sampleVoters(ref.item);
  if (!sample) return;
  const overlaps = overlapsOf(await historiesOf(sample.accounts, ref.post));
  const candidates = candidatesOf(overlaps);
  if (candidates.length === 0) return;
  const [others, { regulars }] = await Promise.all([crowdSizes(candidates, known), communityOf(sample.subreddit)]);
  const found = findPack(overlaps, { voters: sample.voters, sampled: sample.accounts.length, others, regulars });
  if (!found) return;
  await judgePacks(ref, found.pack);
  // The pack's earlier work went unnoticed when it was done, so each of those items gets its case now.
  await mapBounded(found.occasions, POSTS_AT_ONCE, ({ key, accounts }) =>
    judgePacks(parsePastVote(key), { ...found.pack, accounts }),
  );
}

/** Runs every check, even after one has failed, and then throws if any did. Running one twice changes nothing more. */
export async function runChecks(checks: Check[]): Promise<void> {
  const known: KnownCrowds = new Map();
  const run = async (check: Check): Promise<unknown> => {
    if (check.kind === "burst")
      return postObject(check.post).review(check.item, { action: "burst", since: check.since });
    return check.kind === "lockstep" ? checkLockstep(check, known) : judgePacks(check);
  };
  const failures: unknown[] = [];
  await mapBounded(checks, 2, (check) => run(check).catch((error: unknown) => failures.push(error)));
  if (failures.length > 0) throw failures[0];
}

/** Jobs that count the subreddit's packs again, if its `packs` setting is not the one that they were counted under. */
export async function packRecounts({ name, packs }: SubredditSettings): Promise<Job[]> {
  const items = await packsCountedOtherwise(name, packs === "enforce");
  return checkJobs(items.map((ref) => ({ kind: "packs", ...ref, since: Date.now() })));
}
