import { inArray, sql } from "drizzle-orm";
import { nameKey } from "../domain/community.ts";
import { Refusal } from "../domain/errors.ts";
import { FOUNDING } from "../domain/integrity/trust.ts";
import { USERNAME } from "../domain/text.ts";
import { brokeConstraint, db, idempotentQuery, oneOf, query, selectRows } from "./connect.ts";
import { imports, shards, usernames } from "./schema.ts";

export interface NamedAccount {
  id: number;
  username: string;
}

const named = { id: usernames.accountId, username: usernames.username };

export async function findAccount(username: string): Promise<NamedAccount | undefined> {
  return (await findAccounts([username]))[0];
}

export function findAccounts(names: string[]): Promise<NamedAccount[]> {
  const match = inArray(usernames.key, oneOf(names.map(nameKey)));
  return query(db.select(named).from(usernames).where(match));
}

export async function usernamesOf(ids: number[]): Promise<Map<number, string>> {
  const match = inArray(usernames.accountId, oneOf(ids));
  const rows = await query(db.select(named).from(usernames).where(match));
  return new Map(rows.map(({ id, username }) => [id, username]));
}

/** Claims every name or, if one is taken, none. A name that the same account holds already is not taken. */
export async function claimNames(accounts: NamedAccount[]): Promise<boolean> {
  const rows = selectRows(accounts.map(({ id, username }) => [id, nameKey(username), username]));
  try {
    await idempotentQuery(
      sql`INSERT INTO ${usernames} (account_id, key, username) ${rows} ON CONFLICT (account_id) DO NOTHING`,
    );
    return true;
  } catch (error) {
    if (brokeConstraint(error, "unique")) return false;
    throw error;
  }
}

/** `members` is how many accounts are being provisioned with a membership. Only the first few are counted. */
export async function recordShards(counts: [shard: number, members: number][]): Promise<void> {
  await idempotentQuery(sql`INSERT INTO ${shards} (shard, members) ${selectRows(counts)} ON CONFLICT DO UPDATE
    SET members = members + excluded.members WHERE excluded.members > 0 AND members < ${FOUNDING.members}`);
}

export async function endFounding(shard: number): Promise<void> {
  await idempotentQuery(sql`UPDATE ${shards} SET founded = 1 WHERE shard = ${shard}`);
}

/** Whether the site has all the accounts that it trusts from the start. */
export async function isFounded(): Promise<boolean> {
  const enough = sql`SELECT count(*) FROM ${shards} HAVING max(founded) OR total(members) >= ${FOUNDING.members}`;
  return (await idempotentQuery(enough)).length > 0;
}

export async function listShards(): Promise<number[]> {
  return (await query(db.select().from(shards))).map(({ shard }) => shard);
}

/** Whether anything has been signed up or imported. Both ask the site-wide ranking first. */
export async function isSiteInUse(): Promise<boolean> {
  return (await idempotentQuery(sql`SELECT 1 FROM ${shards} UNION ALL SELECT 1 FROM ${imports} LIMIT 1`)).length > 0;
}

export const noSuchUser = (name: string): Refusal =>
  new Refusal("not_found", `there is no user named ${name.slice(0, 30)}`);

/** Finds deleted accounts too. */
export async function accountNamed(name: string): Promise<NamedAccount> {
  const account = USERNAME.test(name) && (await findAccount(name));
  if (!account) throw noSuchUser(name);
  return account;
}
