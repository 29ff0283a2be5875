import { indexHolds } from "../../../db/holds.ts";
import { databaseRows } from "../../../db/rows.ts";
import { type Audit, diff, type Threads } from "../../../domain/repair.ts";
import type { Copy } from "../driver.ts";

/** D1's index of held posts. A post that is not held needs no row. */
export const holds: Copy<Threads, Audit> = {
  table: "holds",
  open: databaseRows,
  list: ({ audits }) =>
    audits
      .filter(({ isFirst }) => isFirst)
      .map((audit) => ({ ...audit, holder: 0, key: { post: audit.post }, subject: `${audit.post}` })),

  compare({ subject, subreddit, held, version }, row) {
    if (!row && !held) return [];
    const expected = { subreddit, held: Number(held), version: Math.min(Number(row?.version), version) };
    return diff("hold", subject, row, expected);
  },

  reset: () => ({ version: 0 }),
  resend: indexHolds,
};
