import type { Settings } from "../settings.ts";
import type { Wrangler } from "../wrangler.ts";

type Databases = NonNullable<Settings["d1_databases"]>;

/** Returns every binding with its database's id. Wrangler's deploy would create them too, but too late to migrate. */
export async function createDatabases(wrangler: Wrangler, { d1_databases = [], vars }: Settings): Promise<Databases> {
  const idOf = async (name: string): Promise<string | undefined> => {
    const existing: { name: string; uuid: string }[] = JSON.parse(await wrangler.run("d1", "list", "--json"));
    return existing.find((database) => database.name === name)?.uuid;
  };
  const create = async (name: string, jurisdiction?: string): Promise<string | undefined> => {
    console.log(`Creating the database ${name}`);
    // D1 ignores a location when it is given a jurisdiction.
    const near = vars?.HOME_REGION ? [`--location=${vars.HOME_REGION as string}`] : [];
    const where = jurisdiction ? [`--jurisdiction=${jurisdiction}`] : near;
    await wrangler.run("d1", "create", name, "--update-config=false", ...where);
    return idOf(name);
  };
  const databases: Databases = [];
  for (const database of d1_databases) {
    const name = database.database_name!;
    const database_id = database.database_id ?? (await idOf(name)) ?? (await create(name, database.jurisdiction));
    databases.push({ ...database, database_id });
  }
  return databases;
}

export function queueNames({ queues: { producers = [], consumers = [] } = {} }: Settings): string[] {
  const names = [...producers, ...consumers].map(({ queue }) => queue);
  const deadLetters = consumers.map(({ dead_letter_queue }) => dead_letter_queue);
  return [...new Set([...names, ...deadLetters])].filter((name) => name !== undefined);
}

export async function createQueues(wrangler: Wrangler, settings: Settings): Promise<void> {
  for (const name of queueNames(settings)) {
    if ((await wrangler.find(`Queue "${name}" does not exist`, "queues", "info", name)) !== null) continue;
    console.log(`Creating the queue ${name}`);
    await wrangler.run("queues", "create", name);
  }
}
