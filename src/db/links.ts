import { sql } from "drizzle-orm";
import { asRefused } from "../domain/errors.ts";
import { LINK_WINDOW, type LinkVerdict, MAX_COUNTED_LINKS, USES_PER_WINDOW } from "../domain/links.ts";
import { SHORT_TIMEOUT_MS, withTimeout } from "../platform/concurrency.ts";
import { keyedHash } from "../platform/hashes.ts";
import { idempotentQuery, selectRows } from "./connect.ts";
import { linkCounts } from "./schema.ts";

/** A minute of posts at the peak, with five new links in each. */
const ROWS_PER_PURGE = 21_000;

export interface LinkUse {
  /** Uses with one id count once, so a retry takes no second place. */
  id: string;
  /** In canonical form. */
  links: string[];
  /** Posts and releases are counted apart. */
  kind: "post" | "release";
}

/** Returns `${link} ${use}` for each use that has a place. One statement decides, so uses that race cannot share one. */
async function takePlaces(wanted: [link: number, use: string][], now: number): Promise<Set<string>> {
  const rows = selectRows(wanted.map(([link, use]) => [link, JSON.stringify({ [use]: now }), now]));
  const others = sql`FROM json_each(${linkCounts}.uses)
    WHERE value > ${now - LINK_WINDOW} AND excluded.uses -> key IS NULL`;
  const written = await idempotentQuery<{ link: number; uses: string }>(
    sql`INSERT INTO ${linkCounts} (link, uses, used_at) ${rows}
      ON CONFLICT DO UPDATE
      SET uses = json_patch((SELECT json_group_object(key, value) ${others}), excluded.uses), used_at = excluded.used_at
      WHERE (SELECT count(*) ${others}) < ${USES_PER_WINDOW}
      RETURNING link, uses`,
  );
  return new Set(
    written.flatMap(({ link, uses }) => Object.keys(JSON.parse(uses) as object).map((use) => `${link} ${use}`)),
  );
}

/** Counts the uses in one query, and gives a verdict on each. A link that has had its three writes nothing. */
export async function countLinks(uses: LinkUse[]): Promise<LinkVerdict[]> {
  const wanted = uses.map(({ id, links, kind }) => {
    const use = `u${keyedHash("link use", id).toString("hex", 0, 8)}`;
    return links
      .slice(0, MAX_COUNTED_LINKS)
      .map((link): [number, string] => [keyedHash(`link ${kind}`, link).readUIntBE(0, 6), use]);
  });
  const taking = takePlaces(wanted.flat(), Date.now());
  const taken = await withTimeout(taking, "the database", SHORT_TIMEOUT_MS).catch(asRefused);
  if (!(taken instanceof Set)) return uses.map(() => "unknown");
  return wanted.map((places) => (places.every(([link, use]) => taken.has(`${link} ${use}`)) ? "allowed" : "repeated"));
}

export async function purgeLinkCounts(): Promise<void> {
  await idempotentQuery(sql`DELETE FROM ${linkCounts} WHERE link IN
    (SELECT link FROM ${linkCounts} WHERE used_at <= ${Date.now() - LINK_WINDOW} LIMIT ${ROWS_PER_PURGE})`);
}
