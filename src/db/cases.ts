import { and, desc, eq, lt, sql } from "drizzle-orm";
import { nameKey } from "../domain/community.ts";
import type { ItemRef } from "../domain/ids.ts";
import type { CaseState, Rulings } from "../domain/integrity/cases.ts";
import { db, idempotentQuery, query, selectRows } from "./connect.ts";
import { cases } from "./schema.ts";

export type CaseRow = typeof cases.$inferSelect;

export interface CaseFilter {
  ref?: ItemRef | undefined;
  subreddit?: string | undefined;
  state?: CaseState | undefined;
}

/** The post's version orders the copies, so a repeated or late write changes nothing. */
export async function indexCases(
  { post, subreddit, version }: { post: number; subreddit: string; version: number },
  items: { item: number; rulings: Rulings }[],
): Promise<void> {
  const rows = items.flatMap(({ item, rulings }) =>
    rulings.cases.map(({ number, finding, state }) => [
      post,
      item,
      number,
      nameKey(subreddit),
      finding.kind,
      state,
      rulings.enforcePacks,
      version,
    ]),
  );
  if (rows.length === 0) return;
  await idempotentQuery(sql`INSERT INTO ${cases} (post, item, number, subreddit, kind, state, enforced, version) ${selectRows(rows)}
    ON CONFLICT DO UPDATE SET state = excluded.state, enforced = excluded.enforced, version = excluded.version
    WHERE excluded.version > version`);
}

/** Newest first. */
export function findCases(
  { ref, subreddit, state }: CaseFilter,
  before: number | undefined,
  limit: number,
): Promise<CaseRow[]> {
  const wanted = and(
    ref && and(eq(cases.post, ref.post), eq(cases.item, ref.item)),
    subreddit === undefined ? undefined : eq(cases.subreddit, nameKey(subreddit)),
    state && eq(cases.state, state),
    before === undefined ? undefined : lt(cases.id, before),
  );
  return query(db.select().from(cases).where(wanted).orderBy(desc(cases.id)).limit(limit));
}

/** The items whose packs were last counted under the other setting. */
export function packsCountedOtherwise(subreddit: string, enforce: boolean): Promise<ItemRef[]> {
  const stale = and(eq(cases.subreddit, nameKey(subreddit)), eq(cases.kind, "lockstep"), eq(cases.enforced, !enforce));
  return query(db.selectDistinct({ post: cases.post, item: cases.item }).from(cases).where(stale));
}
