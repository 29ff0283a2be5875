import { countLinks } from "../../db/links.ts";
import type { Change } from "../../domain/changes.ts";
import type { PostContent } from "../../domain/content.ts";
import { THE_POST } from "../../domain/ids.ts";
import { type LinkVerdict, linksOf, MAX_COUNTED_LINKS } from "../../domain/links.ts";
import { isTrusted } from "../../domain/permissions.ts";
import { refuseChange } from "./changes.ts";
import type { PostStore } from "./store.ts";

/** Posts with more links than are counted share one count of releases, or decoys would get round it. */
function linksToRelease(post: PostContent): string[] {
  const links = linksOf(post);
  return links.length > MAX_COUNTED_LINKS ? ["too many links"] : links;
}

/** The links that the change would put before readers. Those that the post already shows have been counted. */
function linksShownBy({ content }: PostStore, change: Change): string[] {
  if (change.action === "restore") return content.hold && !isTrusted(change.by) ? linksToRelease(content) : [];
  if (change.action !== "edit" || change.links.length === 0) return [];
  const shown = new Set(linksOf(content));
  return change.links.filter((link) => !shown.has(link));
}

/** Counts the links of an edit or a release. One that will be refused must not use them up. */
export async function judgeLinks(store: PostStore, item: number, change: Change): Promise<LinkVerdict> {
  const links = item === THE_POST && store.exists ? linksShownBy(store, change) : [];
  if (links.length === 0 || refuseChange(store, item, change, "allowed")) return "allowed";
  const kind = change.action === "edit" ? "post" : "release";
  const [verdict = "unknown"] = await countLinks([{ id: `${store.content.id}`, links, kind }]);
  return change.action === "edit" && change.links.length > MAX_COUNTED_LINKS ? "repeated" : verdict;
}
