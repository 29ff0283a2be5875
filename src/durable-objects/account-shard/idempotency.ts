import { refuse, type Refused } from "../../domain/errors.ts";
import type { ItemRef } from "../../domain/ids.ts";
import type { Sql } from "../shared/sql.ts";

/** An idempotency key, with a digest of the request that used it. */
export interface IdempotencyKey {
  key: string;
  fingerprint: string;
  /** How long a repeat is recognised, in milliseconds. */
  lifetime: number;
}

/** What the first request with this key created, or null if there was none. */
export function findByKey(
  sql: Sql,
  account: number,
  idempotency: IdempotencyKey,
  now: number,
): ItemRef | Refused | null {
  const row = sql.first<ItemRef & { fingerprint: string }>(
    "SELECT post, item, fingerprint FROM idempotency_keys WHERE account = ? AND key = ? AND expires > ?",
    account,
    idempotency.key,
    now,
  );
  if (!row) return null;
  if (row.fingerprint === idempotency.fingerprint) return { post: row.post, item: row.item };
  return refuse("conflict", "this Idempotency-Key was used for a different request", { field: "Idempotency-Key" });
}

export function saveKey(
  sql: Sql,
  account: number,
  idempotency: IdempotencyKey,
  { post, item }: ItemRef,
  now: number,
): void {
  const statement = "INSERT OR REPLACE INTO idempotency_keys VALUES (?, ?, ?, ?, ?, ?)";
  sql.run(statement, account, idempotency.key, idempotency.fingerprint, post, item, now + idempotency.lifetime);
}
