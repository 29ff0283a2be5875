import { indexCases } from "../../../db/cases.ts";
import { databaseRows } from "../../../db/rows.ts";
import { formatRef } from "../../../domain/ids.ts";
import { type Audit, diff, type Threads } from "../../../domain/repair.ts";
import { mapBounded } from "../../../platform/concurrency.ts";
import type { Copy } from "../driver.ts";

/** D1's index of cases. An entry is all the cases on one post, which its first page lists. */
export const cases: Copy<Threads, Audit> = {
  table: "cases",
  open: databaseRows,
  list: ({ audits }) =>
    audits
      .filter(({ isFirst }) => isFirst)
      .map((audit) => ({ ...audit, holder: 0, key: { post: audit.post }, subject: `${audit.post}` })),

  compare({ post, version, ruled }, ...rows) {
    const subjectOf = (item: number, number: number): string => `case ${number} on ${formatRef({ post, item })}`;
    const held = new Map(rows.map((row) => [subjectOf(Number(row.item), Number(row.number)), row]));
    const findings = ruled.flatMap(({ item, rulings }) =>
      rulings.cases.flatMap(({ number, state }) => {
        const subject = subjectOf(item, number);
        const row = held.get(subject);
        held.delete(subject);
        const enforced = Number(rulings.enforcePacks);
        return diff("case", subject, row, { state, enforced, version: Math.min(Number(row?.version), version) });
      }),
    );
    return [...findings, ...[...held].flatMap(([subject, row]) => diff("case", subject, row, null))];
  },

  reset: () => ({ version: 0 }),
  resend: (audits) => mapBounded(audits, 4, (audit) => indexCases(audit, audit.ruled)),
  mayBeStray: () => true,
};
