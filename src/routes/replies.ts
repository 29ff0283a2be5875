import type { Context } from "hono";
import { SharedPage, type Viewed } from "../services/shared-page.ts";

/** Any origin may read these replies. That is safe because their routes take a bearer token, never a cookie. */
const PRIVATE = { "cache-control": "no-store", "access-control-allow-origin": "*" };
export const PRIVATE_JSON = { "content-type": "application/json", ...PRIVATE };

// A reply copies a `Headers` object several times faster than it reads a plain one.
const privateHeaders = new Headers(PRIVATE_JSON);
const PUBLIC_JSON = {
  ...PRIVATE_JSON,
  "cache-control": "public, max-age=1",
  "access-control-expose-headers": "ETag",
  vary: "Authorization",
};
const publicHeaders = new WeakMap<SharedPage<unknown>, Headers>();

export const sendPrivate = (json: string | Uint8Array<ArrayBuffer>, status = 200): Response =>
  new Response(json, { status, headers: privateHeaders });

export const sendEmpty = (status: number): Response => new Response(null, { status, headers: PRIVATE });

/** Only a read without a token may be cached. A cache in front must not give it to a request that has one. */
export function sendPage(
  { req: { raw } }: Context,
  { page, votes }: Pick<Viewed<unknown>, "page" | "votes">,
): Response {
  if (raw.headers.has("authorization")) return sendPrivate(page.bytes(votes));
  const { etag } = page;
  const headers = publicHeaders.get(page) ?? new Headers({ ...PUBLIC_JSON, etag });
  publicHeaders.set(page, headers);
  const isKnown = raw.headers.get("if-none-match")?.includes(etag.slice(2));
  return isKnown ? new Response(null, { status: 304, headers }) : new Response(page.bytes(), { headers });
}

export const sendRead = (c: Context, json: string): Response => sendPage(c, { page: new SharedPage(json), votes: [] });
