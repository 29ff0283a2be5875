import { voteRetention } from "../../platform/settings.ts";
import { StoredValue } from "../shared/stored-value.ts";
import type { Sql } from "../shared/sql.ts";

const ROWS_PER_STEP = 50_000;

/** Removes what has expired. Each call scans a bounded stretch of each table, since an index on time would cost a row per write. */
export function purge(sql: Sql, now: number): void {
  const marks = new StoredValue<Record<string, string | number>>(sql, "tidied", () => ({}));
  const before = JSON.stringify(marks.value);
  const sweep = (mark: string, table: string, key: string, statement: string, ...values: number[]): void => {
    // Keys are ids or start with a message, so 0 is before them all.
    const from = marks.value[mark] ?? 0;
    const end = sql.first<{ key: string | number }>(
      `SELECT ${key} AS key FROM ${table} WHERE ${key} > ? ORDER BY 1 LIMIT 1 OFFSET ?`,
      from,
      ROWS_PER_STEP,
    );
    sql.run(`${statement} AND ${key} > ?${end ? ` AND ${key} <= ?` : ""}`, ...values, from, ...(end ? [end.key] : []));
    if (end) marks.value[mark] = end.key;
    else delete marks.value[mark];
  };
  const expire = (table: string, key: string, time: string, cutoff: number): void =>
    sweep(table, table, key, `DELETE FROM ${table} WHERE ${time} < ?`, cutoff);
  expire("idempotency_keys", "account", "expires", now);
  expire("throttles", "key", "full_at", now);
  if (Number.isFinite(voteRetention())) expire("votes", "account", "at", now - voteRetention());
  // The schema's second step sets this mark on a shard whose stored votes may hold networks.
  if ("networks" in marks.value) {
    const strip = "UPDATE votes SET voter = json_remove(voter, '$.network') WHERE voter -> 'network' IS NOT NULL";
    sweep("networks", "votes", "account", strip);
  }
  if (JSON.stringify(marks.value) !== before) marks.save();
}
