import { packsCountedOtherwise } from "../../db/cases.ts";
import { checkJobs } from "../../db/outbox.ts";
import type { SubredditSettings } from "../../domain/community.ts";
import { type ItemRef, shardOf } from "../../domain/ids.ts";
import type { Pack } from "../../domain/integrity/cases.ts";
import type { Check } from "../../domain/integrity/checks.ts";
import {
  candidatesOf,
  type Crowds,
  findPack,
  type History,
  mayBeLinked,
  type Overlap,
  overlapsOf,
  SAMPLED_VOTERS,
} from "../../domain/integrity/lockstep.ts";
import type { Job } from "../../domain/jobs.ts";
import { MINUTE } from "../../domain/time.ts";
import { shardObject, SHARDS_AT_ONCE } from "../../durable-objects/account-shard/client.ts";
import { postObject, POSTS_AT_ONCE } from "../../durable-objects/post/client.ts";
import type { VoterSample } from "../../durable-objects/post/messages.ts";
import { communityOf, freshCommunity } from "../../durable-objects/shared/communities.ts";
import { peekCached, putCached } from "../../platform/cache.ts";
import { mapBounded } from "../../platform/concurrency.ts";

/** Crowd sizes that one message's checks share, by past vote. The same popular items come up again and again. */
type KnownCrowds = Map<string, Promise<number>>;

function parsePastVote(key: string): ItemRef & { value: number } {
  const [post = 0, item = 0, value = 0] = key.split(":").map(Number);
  return { post, item, value };
}

type Sample = ItemRef & VoterSample;

/** Small samples share their calls to the shards. A group is no larger than the largest sample. */
function groupsOf(samples: Sample[]): Sample[][] {
  const groups: Sample[][] = [];
  let size = Infinity;
  for (const sample of samples) {
    size += sample.accounts.length;
    if (size <= SAMPLED_VOTERS) groups.at(-1)?.push(sample);
    else {
      groups.push([sample]);
      size = sample.accounts.length;
    }
  }
  return groups;
}

async function historiesOf(samples: Sample[]): Promise<Map<Sample, History[]>> {
  const voters = samples.flatMap((sample) => sample.accounts.map((account) => ({ sample, account })));
  const byShard = Map.groupBy(voters, ({ account }) => shardOf(account));
  const histories = await mapBounded(byShard, SHARDS_AT_ONCE, async ([shard, group]) => {
    const lists = await shardObject(shard).recentVotes(group.map(({ account, sample }) => [account, sample.post]));
    return group.map((voter, i) => ({
      ...voter,
      pastVotes: (lists[i]?.split(",") ?? []).map((key) => ({ key, thread: key.slice(0, key.indexOf(":")) })),
    }));
  });
  return Map.groupBy(histories.flat(), ({ sample }) => sample);
}

async function crowdsOf(sample: Sample, candidates: Overlap[], known: KnownCrowds): Promise<Crowds> {
  const lookUp = async (key: string): Promise<number> => {
    const { post, item, value } = parsePastVote(key);
    const { ups, downs } = await postObject(post).crowd(item);
    return putCached(`crowd ${key}`, value === 1 ? ups : downs);
  };
  const { regulars } = await communityOf(sample.subreddit);
  const crowds: Crowds = { voters: sample.voters, sampled: sample.accounts.length, others: new Map(), regulars };
  await mapBounded(candidates, POSTS_AT_ONCE, async (candidate) => {
    const { key } = candidate;
    const earlier = peekCached<number>(`crowd ${key}`, MINUTE);
    if (earlier !== undefined) crowds.others.set(key, earlier);
    if (!mayBeLinked(candidate, crowds)) return;
    const size = known.get(key) ?? lookUp(key);
    known.set(key, size);
    crowds.others.set(key, await size);
  });
  return crowds;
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

async function checkLockstep(sample: Sample, histories: History[], known: KnownCrowds): Promise<void> {
  const overlaps = overlapsOf(histories);
  const candidates = candidatesOf(overlaps);
  if (candidates.length === 0) return;
  const found = findPack(overlaps, await crowdsOf(sample, candidates, known));
  if (!found) return;
  await judgePacks(sample, found.pack);
  // The pack's earlier work went unnoticed when it was done, so each of those items gets its case now.
  await mapBounded(found.occasions, POSTS_AT_ONCE, ({ key, accounts }) =>
    judgePacks(parsePastVote(key), { ...found.pack, accounts }),
  );
}

/** Runs every check, even after one has failed, and then throws if any did. Running one twice changes nothing more. */
export async function runChecks(checks: Check[]): Promise<void> {
  const known: KnownCrowds = new Map();
  const [samples, failures]: [Sample[], unknown[]] = [[], []];
  const tryEach = <Item>(items: Item[], run: (item: Item) => Promise<unknown>): Promise<unknown> =>
    mapBounded(items, 2, (item) => run(item).catch((error: unknown) => failures.push(error)));
  await tryEach(checks, async ({ kind, post, item, since }) => {
    if (kind === "burst") return postObject(post).review(item, { action: "burst", since });
    if (kind === "packs") return judgePacks({ post, item });
    const sample = await postObject(post).sampleVoters(item);
    return sample && samples.push({ post, item, ...sample });
  });
  await tryEach(groupsOf(samples), async (group) =>
    tryEach([...(await historiesOf(group))], ([sample, histories]) => checkLockstep(sample, histories, known)),
  );
  if (failures.length > 0) throw failures[0];
}

/** Jobs that count the subreddit's packs again, if its `packs` setting is not the one that they were counted under. */
export async function packRecounts({ name, packs }: SubredditSettings): Promise<Job[]> {
  const items = await packsCountedOtherwise(name, packs === "enforce");
  return checkJobs(items.map((ref) => ({ kind: "packs", ...ref, since: Date.now() })));
}
