import { voteRetention } from "../../platform/settings.ts";
import { StoredValue } from "../shared/stored-value.ts";
import type { Sql } from "../shared/sql.ts";

const ROWS_PER_STEP = 50_000;

/** Deletes expired rows. Each call scans a bounded stretch of each table, since an index on time would cost a row per write. */
export function purge(sql: Sql, now: number): void {
  const marks = new StoredValue<Record<string, string | number>>(sql, "tidied", () => ({}));
  const before = JSON.stringify(marks.value);
  const sweep = (table: string, key: string, time: string, cutoff: number): void => {
    // Keys are ids or start with a message, so 0 is before them all.
    const from = marks.value[table] ?? 0;
    const after = `FROM ${table} WHERE ${key} > ?`;
    const end = sql.first<{ key: string | number }>(
      `SELECT ${key} AS key ${after} ORDER BY 1 LIMIT 1 OFFSET ?`,
      from,
      ROWS_PER_STEP,
    );
    sql.run(`DELETE ${after} AND ${time} < ?${end ? ` AND ${key} <= ?` : ""}`, from, cutoff, ...(end ? [end.key] : []));
    if (end) marks.value[table] = end.key;
    else delete marks.value[table];
  };
  sweep("idempotency_keys", "account", "expires", now);
  sweep("throttles", "key", "full_at", now);
  if (Number.isFinite(voteRetention())) sweep("votes", "account", "at", now - voteRetention());
  if (JSON.stringify(marks.value) !== before) marks.save();
}
