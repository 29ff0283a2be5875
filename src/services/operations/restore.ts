import { databaseSchema, everyDatabase, loadDatabase, migrateTo, tablesWithRows } from "../../db/backup.ts";
import { databaseCount } from "../../db/connect.ts";
import { type Migration, OWNERS, type Page, type Plan, type Restoring } from "../../domain/backup.ts";
import { ALL } from "../../domain/community.ts";
import { Refusal, unavailable } from "../../domain/errors.ts";
import type { Part } from "../../domain/repair.ts";
import { SHARD_SCHEMA_VERSION, SHARDS_AT_ONCE, shardMaintenance } from "../../durable-objects/account-shard/client.ts";
import { POST_SCHEMA_VERSION, POSTS_AT_ONCE, postMaintenance } from "../../durable-objects/post/client.ts";
import { rankingObject, rankingMaintenance } from "../../durable-objects/ranking/client.ts";
import { freshSiteState, siteState } from "../../durable-objects/shared/communities.ts";
import { mapBounded } from "../../platform/concurrency.ts";

// A restore is: begin, load each page, open, make the copies (a check that repairs), end. Every step can be repeated.

const conflict = (message: string): Refusal => new Refusal("conflict", message);
const ANOTHER = "another backup is part-way into this site; finish that restore, or start from a new site";

async function refuseUnlessEmpty({ shards }: Plan): Promise<void> {
  const [tables, occupied, cards] = await Promise.all([
    mapBounded(everyDatabase(), 4, tablesWithRows),
    mapBounded(shards, SHARDS_AT_ONCE, (shard) => shardMaintenance(shard).hasAccounts()),
    rankingMaintenance(ALL).keys("cards", { id: 0 }, 1),
  ]);
  const held = [
    ...(tables.flat().length > 0 ? [`D1 has rows in ${[...new Set(tables.flat())].join(", ")}`] : []),
    ...(occupied.includes(true) ? ["its shards have accounts"] : []),
    ...(cards.length > 0 ? ["it has posts"] : []),
  ];
  if (held.length > 0) throw conflict(`the site is not empty (${held.join("; ")}); restore into a new one`);
}

async function refuseUnlessFitting({ schemas, databases, migrations }: Plan): Promise<void> {
  const ours = { shard: SHARD_SCHEMA_VERSION, post: POST_SCHEMA_VERSION, database: await databaseSchema(0) };
  const newer = OWNERS.find((owner) => schemas[owner] > ours[owner]);
  if (newer) {
    throw conflict(
      `the backup's ${newer} schema is version ${schemas[newer]} and this site's is ${ours[newer]}; upgrade the site`,
    );
  }
  if (databases > databaseCount()) {
    throw conflict(
      `the backup has ${databases} D1 databases and this site has ${databaseCount()}; bind DB_${databases - 1}`,
    );
  }
  if (schemas.database < ours.database && migrations.length !== ours.database)
    throw conflict("this backup needs migrating, so the upwell command must be the same version as the site");
}

async function restoringOf(backup: string): Promise<Restoring> {
  const { restoring } = await rankingObject(ALL).site();
  if (restoring?.backup !== backup) throw conflict(restoring ? ANOTHER : "no restore of this backup has begun");
  return restoring;
}

async function note(restoring: Restoring): Promise<Restoring> {
  const noted = await rankingMaintenance(ALL).noteRestore(restoring);
  if (noted.backup !== restoring.backup) throw conflict(ANOTHER);
  return noted;
}

async function migrateAll(migrations: Migration[]): Promise<void> {
  for (const database of everyDatabase()) await migrateTo(database, migrations);
}

/** Claims an empty site for the backup, or says how far an earlier attempt came. A refusal leaves the site as it was. */
export async function beginRestore(plan: Plan): Promise<Restoring> {
  if (!(await rankingObject(ALL).site()).restoring) {
    await refuseUnlessFitting(plan);
    await refuseUnlessEmpty(plan);
  }
  const migrates = plan.schemas.database < (await databaseSchema(0));
  const restoring = await note({ backup: plan.backup, pages: 0, loaded: false, migrates });
  await freshSiteState();
  if (restoring.migrates && restoring.pages === 0) await migrateAll(plan.migrations.slice(0, plan.schemas.database));
  return restoring;
}

async function loadPage(page: Page): Promise<void> {
  if (page.owner === "database") return loadDatabase(page.id, page.tables);
  return (page.owner === "shard" ? shardMaintenance(page.id) : postMaintenance(page.id)).load(page);
}

/** `first` is how many of the file's pages come before these. */
export async function loadPages(backup: string, first: number, pages: Page[]): Promise<Restoring> {
  const restoring = await restoringOf(backup);
  if (restoring.loaded || first + pages.length <= restoring.pages) return restoring;
  if (first > restoring.pages)
    throw conflict(`the site has ${restoring.pages} pages, so it cannot take page ${first + 1}`);
  const byOwner = Map.groupBy(pages, ({ owner, id }) => `${owner} ${id}`).values();
  await mapBounded(byOwner, POSTS_AT_ONCE, async (inOrder) => {
    for (const page of inOrder) await loadPage(page);
  });
  return note({ ...restoring, pages: first + pages.length });
}

/** Migrates what was loaded, and lets the shards serve and relay. */
export async function openRestored({ backup, shards, migrations }: Plan): Promise<Restoring> {
  const restoring = await restoringOf(backup);
  if (restoring.loaded) return restoring;
  if (restoring.migrates) await migrateAll(migrations);
  await mapBounded(shards, SHARDS_AT_ONCE, (shard) => shardMaintenance(shard).open());
  const opened = await note({ ...restoring, loaded: true });
  await freshSiteState();
  return opened;
}

export async function markRestore(backup: string, left: Part[]): Promise<Restoring> {
  return note({ ...(await restoringOf(backup)), left });
}

export const endRestore = (backup: string): Promise<void> => rankingMaintenance(ALL).endRestore(backup);

/** Keeps a name or an id from being taken before the backup has claimed it. */
export async function refuseWhileRestoring(): Promise<void> {
  const { restoring, isPartial } = await siteState();
  if (isPartial) throw unavailable("the site-wide ranking");
  if (restoring && !restoring.loaded)
    throw new Refusal("unavailable", "the site is being restored from a backup", { retryAfter: 5 });
}
