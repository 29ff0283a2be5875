import { listShards } from "../../db/accounts.ts";
import { databaseSchema, readDatabase } from "../../db/backup.ts";
import { databaseCount } from "../../db/connect.ts";
import { listPosts } from "../../db/posts.ts";
import { databaseRows } from "../../db/rows.ts";
import { tableRows } from "../../db/tables.ts";
import type { Bookmark, ExportStep, Page, TableRows } from "../../domain/backup.ts";
import { Refusal } from "../../domain/errors.ts";
import { firstIdAt, shardOf } from "../../domain/ids.ts";
import { MINUTE } from "../../domain/time.ts";
import { SHARD_SCHEMA_VERSION, SHARDS_AT_ONCE, shardMaintenance } from "../../durable-objects/account-shard/client.ts";
import { POST_SCHEMA_VERSION, POSTS_AT_ONCE, postMaintenance } from "../../durable-objects/post/client.ts";
import { communityOf } from "../../durable-objects/shared/communities.ts";
import { chunks, mapBounded } from "../../platform/concurrency.ts";
import { keyedHash } from "../../platform/hashes.ts";
import { refuseWhileRestoring } from "./restore.ts";

// A live site cannot be read at one instant, so it is read in the order that facts travel: shards, then posts, then D1.
// A write that was acknowledged before the export began is then in the outbox that was read, or in the post that was
// read after it. A later write may be in a post and not in its shard, and the restore gives the shard its part.

const POSTS_PER_STEP = 96;
/** In bytes, unless the step holds only one page. */
const STEP_LENGTH = 3_500_000;
const POSTS_PER_WAVE = POSTS_AT_ONCE / 2;
const ACCOUNTS_PER_PAGE = 200;
/** More than any two objects' clocks differ by. */
const CLOCK_MARGIN = MINUTE;

function stageStart(from: Pick<Bookmark, "startedAt" | "site">, stage: Bookmark["stage"], id = 0): Bookmark {
  return { ...from, stage, id, place: null, lastPost: 0, unfinished: [] };
}

async function readShard(from: Bookmark): Promise<ExportStep> {
  const id = Math.min(...(await listShards()).filter((shard) => shard >= from.id));
  if (id === Infinity) return { pages: [], next: stageStart(from, "unlisted") };
  const { next, ...contents } = (await shardMaintenance(id).dump(from.place)) ?? { next: null };
  return {
    pages: "tables" in contents ? [{ owner: "shard", id, ...contents }] : [],
    next: next ? { ...from, id, place: next } : stageStart(from, "shards", id + 1),
  };
}

/** Posts are found through D1, so every post that a shard has named must have its row before they are. */
async function listNewPosts(from: Bookmark): Promise<ExportStep> {
  const unlisted = await mapBounded(await listShards(), SHARDS_AT_ONCE, (shard) => shardMaintenance(shard).unlisted());
  for (const [name, group] of Map.groupBy(unlisted.flat(), ({ subreddit }) => subreddit)) {
    const community = await communityOf(name);
    const ids = group.map(({ post }) => post);
    for (const part of chunks(ids, 10_000)) await listPosts(community, part);
  }
  return { pages: [], next: stageStart(from, "posts") };
}

async function readPosts(from: Bookmark): Promise<ExportStep> {
  const keys =
    from.unfinished.length > 0
      ? []
      : await databaseRows(from.id).keys("posts", { id: from.lastPost + 1 }, POSTS_PER_STEP);
  const waiting = [...from.unfinished, ...keys.map(({ id }) => ({ id: Number(id), place: null }))];
  if (waiting.length === 0) {
    const isLast = from.id + 1 === databaseCount();
    return {
      pages: [],
      next: isLast ? stageStart(from, "databases", from.id) : stageStart(from, "posts", from.id + 1),
    };
  }
  const pages: Page[] = [];
  const next: Bookmark = { ...from, unfinished: [] };
  // `unfinished` never holds more than one wave, since a step ends with the wave that adds to it.
  for (let length = 0; waiting.length > 0 && length < STEP_LENGTH && next.unfinished.length === 0;) {
    const wave = waiting.splice(0, POSTS_PER_WAVE);
    const dumps = await Promise.all(wave.map(({ id, place }) => postMaintenance(id).dump(place)));
    for (const [i, { id }] of wave.entries()) {
      length += Buffer.byteLength(JSON.stringify(dumps[i]?.tables ?? []));
      if (length > STEP_LENGTH && pages.length > 0) {
        // The next step reads these again. It finds a post that has not been begun by its id.
        next.unfinished.push(...wave.slice(i).flatMap(({ id, place }) => (place ? { id, place } : [])));
        break;
      }
      next.lastPost = Math.max(next.lastPost, id);
      const dump = dumps[i];
      if (!dump) continue;
      pages.push({ owner: "post", id, schema: dump.schema, tables: dump.tables, ...(dump.next && { more: true }) });
      if (dump.next) next.unfinished.push({ id, place: dump.next });
    }
  }
  return { pages, next };
}

/** Accounts that signed up during the export may have written or voted in the posts that it has read. */
async function latecomers({ tables }: Page, startedAt: number): Promise<Page[]> {
  const ids = tables
    .filter(({ name }) => name === "usernames")
    .flatMap(({ columns, rows }) => rows.map((row) => row[columns.indexOf("account_id")] as number))
    .filter((id) => id >= firstIdAt(startedAt - CLOCK_MARGIN));
  const groups = [...Map.groupBy(ids, shardOf).values()].flatMap((group) => chunks(group, ACCOUNTS_PER_PAGE));
  return mapBounded(groups, SHARDS_AT_ONCE, async (group) => {
    const id = shardOf(group[0] as number);
    const read = async (table: string, key: string): Promise<TableRows> => {
      const keys = group.map((account) => ({ [key]: account }));
      return tableRows(table, (await shardMaintenance(id).find(table, keys)).flat());
    };
    const found = [await read("accounts", "id"), await read("sessions", "account")];
    return { owner: "shard", id, schema: SHARD_SCHEMA_VERSION, tables: found.filter(({ rows }) => rows.length > 0) };
  });
}

/** From the last database down, since the first holds what the others refer to. */
async function readDatabases(from: Bookmark): Promise<ExportStep> {
  const { id } = from;
  const [schema, { tables, next }] = await Promise.all([databaseSchema(id), readDatabase(id, from.place)]);
  const page: Page = { owner: "database", id, schema, tables };
  return {
    pages: [page, ...(await latecomers(page, from.startedAt))],
    next: next ? { ...from, place: next } : id > 0 ? stageStart(from, "databases", id - 1) : null,
  };
}

const STAGES = { shards: readShard, unlisted: listNewPosts, posts: readPosts, databases: readDatabases };

/** One bounded step. Asking for the same one again is harmless. */
export async function exportStep(from: Bookmark | null): Promise<ExportStep> {
  const shape = [SHARD_SCHEMA_VERSION, POST_SCHEMA_VERSION, await databaseSchema(0), databaseCount()];
  const site = keyedHash("export", shape.join()).toString("hex", 0, 8);
  if (from && from.site !== site)
    throw new Refusal("conflict", "this export began on another site, or before an upgrade, so it must start again");
  if (from) return STAGES[from.stage](from);
  await refuseWhileRestoring();
  return readShard(stageStart({ startedAt: Date.now(), site }, "shards"));
}
