import { listShards } from "../../db/accounts.ts";
import { databaseCount } from "../../db/connect.ts";
import { queueBacklog, deadLetterBacklog, jobBacklog } from "../../db/outbox.ts";
import { databaseRows } from "../../db/rows.ts";
import { subredditsBySize } from "../../db/subreddits.ts";
import { listWatched, type WatchedObject } from "../../db/watched.ts";
import type { Backlog } from "../../domain/backlog.ts";
import type { Row } from "../../domain/backup.ts";
import { ALL, nameKey } from "../../domain/community.ts";
import { type PartKind, type PartReport, stateOf, verdictOn } from "../../domain/verdict.ts";
import type { PartStatus, SiteStatus } from "../../domain/views/status.ts";
import { shardObject, SHARDS_AT_ONCE } from "../../durable-objects/account-shard/client.ts";
import { postObject } from "../../durable-objects/post/client.ts";
import { rankingObject } from "../../durable-objects/ranking/client.ts";
import { withTimeout, mapBounded } from "../../platform/concurrency.ts";
import { checkSettings, configuredShards } from "../../platform/settings.ts";
import { usage } from "../../platform/usage.ts";

/** Short, since the status is wanted most when a part hangs. */
const TIMEOUT_MS = 3000;
/** How many rankings, and how many posts, stand for their kind. */
const SAMPLE = 3;
/** Asked when no real one is known. No subreddit or post has these names, and reading an object stores nothing. */
const [NO_SUBREDDIT, NO_POST] = ["-", "0"];
/** How many of the objects that report lingering work are asked. */
const WATCHED = 20;

type Named = Pick<WatchedObject, "kind" | "name">;
type Figures = Omit<PartStatus, "kind" | "name" | "state">;

/** Undefined if the call fails or hangs. */
const attempt = <Answer>(call: () => Answer | Promise<Answer>): Promise<Answer | undefined> =>
  withTimeout(Promise.resolve().then(call), "a part of the site", TIMEOUT_MS).catch(() => undefined);

async function probe(
  kind: PartKind,
  name: string,
  call: () => Promise<Backlog & { bytes?: number }>,
): Promise<PartReport> {
  const backlog = await attempt(call);
  return { kind, name, reachable: backlog !== undefined, backlog, bytes: backlog?.bytes };
}

const orElse = <Item>(known: Item[] | undefined, fallback: Item[]): Item[] => (known?.length ? known : fallback);

/** Asks each database which objects to ask. Real ones are preferred, since only they have stored data to open. */
async function findParts(sample: number): Promise<{ databases: PartReport[]; shards: number[]; objects: Named[] }> {
  const newestPosts = (database: number): Promise<Row[]> =>
    databaseRows(database).keys("posts", { id: Number.MAX_SAFE_INTEGER }, sample, "DESC");
  const [shards, configured, subreddits, ...posts] = await Promise.all([
    attempt(listShards),
    attempt(configuredShards),
    attempt(() => subredditsBySize(null, sample)),
    ...Array.from({ length: databaseCount() }, (_, database) => attempt(() => newestPosts(database))),
  ]);
  const largest = subreddits?.map(({ name }) => name);
  const newest = posts.flatMap((ids) => ids?.map(({ id }) => `${id}`) ?? []).slice(0, sample);
  return {
    databases: posts.map((ids, i) =>
      i === 0
        ? { kind: "database", name: "Database DB", reachable: Boolean(ids && shards && subreddits) }
        : { kind: "further_database", name: `Database DB_${i}`, reachable: Boolean(ids) },
    ),
    shards: orElse(shards, configured ?? []),
    objects: [
      ...[ALL, ...orElse(largest, [NO_SUBREDDIT])].map((name) => ({ kind: "ranking" as const, name })),
      ...orElse(newest, [NO_POST]).map((name) => ({ kind: "post" as const, name })),
    ],
  };
}

export const backlogOf = ({ kind, name }: Named): Promise<Backlog> =>
  (kind === "post" ? postObject(Number(name)) : rankingObject(name)).backlog();

function probeObject({ kind, name }: Named): Promise<PartReport> {
  const ask = (): Promise<Backlog> => backlogOf({ kind, name });
  if (kind === "post") return probe(kind, name === NO_POST ? "Posts" : `Post ${name}`, ask);
  return probe(name === ALL ? "site_ranking" : kind, name === NO_SUBREDDIT ? "Rankings" : `Ranking of r/${name}`, ask);
}

async function probeShard(shard: number): Promise<PartReport & { shard: number }> {
  return { ...(await probe("shard", `Account shard ${shard}`, () => shardObject(shard).backlog())), shard };
}

/** Asks every database, and one object of each kind, which is cheap enough for anyone to ask. */
export async function unreachableParts(): Promise<string[]> {
  const { databases, shards, objects } = await findParts(1);
  const asked = await Promise.all([...shards.slice(0, 1).map(probeShard), ...objects.map(probeObject)]);
  return [...databases, ...asked].flatMap(({ name, reachable }) => (reachable ? [] : name));
}

/** A queue cannot be asked, so it is judged by D1's record of the work that was sent to it. */
const recorded = (kind: PartKind, name: string, backlog: Backlog | undefined): PartReport =>
  backlog ? { kind, name, reachable: true, backlog } : { kind, name, reachable: null };

function figuresOf({ backlog, bytes }: PartReport): Figures {
  const { pending = null, lagMs = null, failing = [] } = backlog ?? {};
  return { pending, lag_ms: lagMs, failing, storage_bytes: bytes ?? null };
}

/** Reports on every part, whichever of them fail. */
export async function readStatus(): Promise<SiteStatus> {
  const [found, watched, settings, copies, checks, dead] = await Promise.all([
    findParts(SAMPLE),
    attempt(() => listWatched(WATCHED)),
    attempt(() => [checkSettings()]),
    attempt(jobBacklog),
    attempt(queueBacklog),
    attempt(deadLetterBacklog),
  ]);
  const objects = new Map(
    [...(watched ?? []), ...found.objects].map((one) => [`${one.kind} ${nameKey(one.name)}`, one]),
  );
  const [shards, content] = await Promise.all([
    mapBounded(found.shards, SHARDS_AT_ONCE, probeShard),
    Promise.all(objects.values().map(probeObject)),
  ]);
  const parts: PartReport[] = [
    { kind: "settings", name: "Settings", reachable: settings !== undefined },
    ...found.databases.map((part) => (part.kind === "database" && copies ? { ...part, backlog: copies } : part)),
    ...shards,
    ...content,
    recorded("queue", "Queue of checks", checks),
    recorded("dead_letters", "Dead letters", dead),
  ];
  // While a shard is silent a total is only a lower bound, and a bound of 0 says nothing.
  const atLeast = (total: number): number | null =>
    total > 0 || shards.every(({ reachable }) => reachable) ? total : null;
  return {
    verdict: verdictOn(parts),
    parts: parts.map((part) => ({ kind: part.kind, name: part.name, state: stateOf(part), ...figuresOf(part) })),
    outbox_depth: atLeast(shards.reduce((sum, { backlog }) => sum + (backlog?.pending ?? 0), 0)),
    flush_lag_ms: atLeast(Math.max(0, ...shards.map(({ backlog }) => backlog?.lagMs ?? 0))),
    copies_due: copies?.pending ?? null,
    checks_due: checks?.pending ?? null,
    dead_letters: dead?.pending ?? null,
    database_reachable: found.databases[0]?.reachable === true,
    shards: shards.map((part) => {
      const { pending: outbox_depth, lag_ms: flush_lag_ms, ...rest } = figuresOf(part);
      return { shard: part.shard, reachable: part.reachable === true, outbox_depth, flush_lag_ms, ...rest };
    }),
    usage: { ...usage },
  };
}
