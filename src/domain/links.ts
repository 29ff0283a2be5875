import { linkTargets } from "./markdown.ts";
import { DAY } from "./time.ts";

// A link that has been posted three times in a day is held, unless the author is a regular of that subreddit.

export const USES_PER_WINDOW = 3;
export const LINK_WINDOW = DAY;
/** Bounds the rows that one post writes. A post with more is held too, or decoys could hide a link from the count. */
export const MAX_COUNTED_LINKS = 20;

/** Whether a post's links were within their counts. It is unknown while the counts cannot be reached. */
export type LinkVerdict = "allowed" | "repeated" | "unknown";

/**
 * Parameters that choose the page, the likeliest first. Junk can have any name, so these are listed and not the junk.
 * Only the first that a link has is kept, so that adding another to it changes nothing.
 */
const SELECTORS = [
  /^v$/,
  /^id$/,
  /^(abstract|article|doc|item|news|page|post|product|story|thread|topic|video)_?(fb)?id$/,
  /^(article|asin|doi|fbid|file|isbn|item|list|post|product|sku|story|thread|title|topic|video)$/,
  /^(p|q|query|search|search_query|u|url)$/,
  /^page$/,
];

function selectorOf(query: URLSearchParams): string {
  const parameters = [...query].map(([name, value]) => [name.toLowerCase(), value] as const);
  for (const selector of SELECTORS) {
    const found = parameters.find(([name]) => selector.test(name));
    if (found) return `?${found.join("=")}`;
  }
  return "";
}

/** The parser escapes all but ASCII, so an escape of anything else only needs one spelling. */
function unescapeAscii(escape: string): string {
  const code = Number.parseInt(escape.slice(1), 16);
  return code < 0x80 ? String.fromCharCode(code) : escape.toUpperCase();
}

/** What the spellings of one link have in common. A path keeps its case, since short links differ in nothing else. */
function canonical({ hostname, pathname, searchParams }: URL): string {
  const labels = hostname.replace(/^(www\d*|m|mobile)\.(?=[^.]+\.[^.])/, "").split(".");
  const segments = pathname.replace(/%[\da-f]{2}/gi, unescapeAscii).split("/");
  const path = segments.filter((segment) => segment !== "" && !/^index\.(html?|php)$/.test(segment));
  return [labels.filter(Boolean).join("."), ...path].join("/") + selectorOf(searchParams);
}

/** The different web links that a reader of the post could follow, each in its canonical form. */
export function linksOf({ url, body }: { url: string | null; body: string | null }): string[] {
  const addresses = new Set([...(url === null ? [] : [url]), ...linkTargets(body ?? "")]);
  const parsed = [...addresses].flatMap((address) => URL.parse(address) ?? []);
  return [...new Set(parsed.filter(({ protocol }) => /^https?:$/.test(protocol)).map(canonical))];
}
