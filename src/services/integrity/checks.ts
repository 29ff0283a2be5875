import { packsCountedOtherwise } from "../../db/cases.ts";
import { checkJobs } from "../../db/outbox.ts";
import type { SubredditSettings } from "../../domain/community.ts";
import { type ItemRef, kindOf, shardOf } from "../../domain/ids.ts";
import type { Pack } from "../../domain/integrity/cases.ts";
import type { Check } from "../../domain/integrity/checks.ts";
import {
  FEWEST_OCCASIONS,
  findPacks,
  type History,
  type PastVote,
  type PlacedItem,
  SAMPLED_VOTERS,
  SAMPLED_WRITINGS,
  type Voter,
  writtenBefore,
} from "../../domain/integrity/lockstep.ts";
import type { Job } from "../../domain/jobs.ts";
import { shardObject, shardOfAccount, SHARDS_AT_ONCE } from "../../durable-objects/account-shard/client.ts";
import { postObject, POSTS_AT_ONCE } from "../../durable-objects/post/client.ts";
import { freshCommunity } from "../../durable-objects/shared/communities.ts";
import { mapBounded } from "../../platform/concurrency.ts";

interface Sample extends ItemRef {
  voters: Voter[];
  /** The author's latest items of the same kind. */
  written: PlacedItem[];
}

function parsePastVote(text: string): PastVote {
  const [post, item, value, subreddit = ""] = text.split(":");
  return { post: Number(post), item: Number(item), value: Number(value), subreddit };
}

/** Null if the author has written too little for a pack to show, which spares reading the voters' histories. */
async function sampleOf(ref: ItemRef): Promise<Sample | null> {
  const { author, voters = [] } = (await postObject(ref.post).sampleVoters(ref.item)) ?? {};
  if (author === undefined) return null;
  const written =
    (await shardOfAccount(author).writings(author, kindOf(ref), Number.MAX_SAFE_INTEGER, SAMPLED_WRITINGS)) ?? [];
  return writtenBefore(ref, written).length < FEWEST_OCCASIONS ? null : { ...ref, voters, written };
}

/** Small samples share their calls to the shards. A group is no larger than the largest sample. */
function groupsOf(samples: Sample[]): Sample[][] {
  const groups: Sample[][] = [];
  let size = Infinity;
  for (const sample of samples) {
    size += sample.voters.length;
    if (size <= SAMPLED_VOTERS) groups.at(-1)?.push(sample);
    else {
      groups.push([sample]);
      size = sample.voters.length;
    }
  }
  return groups;
}

async function historiesOf(samples: Sample[]): Promise<Map<Sample, History[]>> {
  const voters = samples.flatMap((sample) => sample.voters.map((voter) => ({ sample, ...voter })));
  const byShard = Map.groupBy(voters, ({ account }) => shardOf(account));
  const histories = await mapBounded(byShard, SHARDS_AT_ONCE, async ([shard, group]) => {
    const lists = await shardObject(shard).recentVotes(group.map(({ account, sample }) => [account, sample.post]));
    return group.map((voter, i) => ({ ...voter, pastVotes: lists[i]?.split(",").map(parsePastVote) ?? [] }));
  });
  return Map.groupBy(histories.flat(), ({ sample }) => sample);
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

async function checkLockstep(sample: Sample, histories: History[]): Promise<void> {
  for (const { pack, occasions } of findPacks(sample, sample.written, histories)) {
    await judgePacks(sample, pack);
    // The pack's earlier work went unnoticed when it was done, so each of those items gets its case now.
    await mapBounded(occasions, POSTS_AT_ONCE, ({ accounts, ...ref }) => judgePacks(ref, { ...pack, accounts }));
  }
}

/** Runs every check, even after one has failed, and then throws if any did. Running one twice changes nothing more. */
export async function runChecks(checks: Check[]): Promise<void> {
  const [samples, failures]: [Sample[], unknown[]] = [[], []];
  const tryEach = <Item>(items: Item[], run: (item: Item) => Promise<unknown>): Promise<unknown> =>
    mapBounded(items, 2, (item) => run(item).catch((error: unknown) => failures.push(error)));
  await tryEach(checks, async ({ kind, post, item, since }) => {
    if (kind === "burst") return postObject(post).review(item, { action: "burst", since });
    if (kind === "packs") return judgePacks({ post, item });
    if (kind === "networks") return postObject(post).expireNetworks();
    const sample = await sampleOf({ post, item });
    return sample && samples.push(sample);
  });
  await tryEach(groupsOf(samples), async (group) =>
    tryEach([...(await historiesOf(group))], ([sample, histories]) => checkLockstep(sample, histories)),
  );
  if (failures.length > 0) throw failures[0];
}

/** Jobs that count the subreddit's packs again, if its `packs` setting is not the one that they were counted under. */
export async function packRecounts({ name, packs }: SubredditSettings): Promise<Job[]> {
  const items = await packsCountedOtherwise(name, packs === "enforce");
  return checkJobs(items.map((ref) => ({ kind: "packs", ...ref, since: Date.now() })));
}
