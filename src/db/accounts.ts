import { eq, inArray, min, sql } from "drizzle-orm";
import { nameKey } from "../domain/community.ts";
import { idempotentQuery, idempotentWrite, isUniqueViolation, oneOf, query, selectRows } from "./connect.ts";
import { shards, usernames } from "./schema.ts";

export interface NamedAccount {
  id: number;
  username: string;
}

const named = { id: usernames.accountId, username: usernames.username };

export function findAccount(username: string): Promise<NamedAccount | undefined> {
  return query((db) =>
    db
      .select(named)
      .from(usernames)
      .where(eq(usernames.key, nameKey(username)))
      .get(),
  );
}

export async function usernamesOf(ids: number[]): Promise<Map<number, string>> {
  const rows = await query((db) =>
    db
      .select(named)
      .from(usernames)
      .where(inArray(usernames.accountId, oneOf(ids))),
  );
  return new Map(rows.map(({ id, username }) => [id, username]));
}

export async function firstTakenName(names: string[]): Promise<string | undefined> {
  const taken = inArray(usernames.key, oneOf(names.map(nameKey)));
  return (await query((db) => db.select(named).from(usernames).where(taken).limit(1).get()))?.username;
}

/** Claims every name or, if one is taken, none. A name that the same account holds already is not taken. */
export function claimNames(accounts: NamedAccount[]): Promise<boolean> {
  const rows = selectRows(accounts.map(({ id, username }) => [id, nameKey(username), username, null]));
  return idempotentQuery(async (db) => {
    try {
      await db.insert(usernames).select(rows).onConflictDoNothing({ target: usernames.accountId });
      return true;
    } catch (error) {
      if (isUniqueViolation(error)) return false;
      throw error;
    }
  });
}

export function recordShards(oldestAccounts: [shard: number, createdAt: number][]): Promise<void> {
  return idempotentWrite(sql`INSERT INTO ${shards} ${selectRows(oldestAccounts)} ON CONFLICT DO UPDATE
    SET oldest_account_at = excluded.oldest_account_at WHERE excluded.oldest_account_at < oldest_account_at`);
}

export async function listShards(): Promise<number[]> {
  return (await query((db) => db.select().from(shards))).map(({ shard }) => shard);
}

export async function oldestAccountAt(): Promise<number | null> {
  return (
    (
      await query((db) =>
        db
          .select({ at: min(shards.oldestAccountAt) })
          .from(shards)
          .get(),
      )
    )?.at ?? null
  );
}
