import type { Context } from "hono";
import { SharedPage, type Viewed } from "../services/shared-page.ts";

export const PRIVATE_JSON = {
  "content-type": "application/json",
  "cache-control": "no-store",
  "access-control-allow-origin": "*",
};

// A reply copies a `Headers` object several times faster than it reads a plain one.
const privateHeaders = new Headers(PRIVATE_JSON);
const PUBLIC_JSON = {
  ...PRIVATE_JSON,
  "cache-control": "public, max-age=1",
  "access-control-expose-headers": "ETag",
  vary: "Authorization",
};
const publicHeaders = new WeakMap<SharedPage<unknown>, Headers>();

export const sendJson = (body: unknown, status: number): Response =>
  new Response(JSON.stringify(body), { status, headers: privateHeaders });

/** Only a read without a token may be cached. A cache in front must not give it to a request that has one. */
export function sendPage(
  { req: { raw } }: Context,
  { page, votes }: Pick<Viewed<unknown>, "page" | "votes">,
): Response {
  if (raw.headers.has("authorization")) return new Response(page.bytes(votes), { headers: privateHeaders });
  const { etag } = page;
  const headers = publicHeaders.get(page) ?? new Headers({ ...PUBLIC_JSON, etag });
  publicHeaders.set(page, headers);
  const isKnown = raw.headers.get("if-none-match")?.includes(etag.slice(2));
  return isKnown ? new Response(null, { status: 304, headers }) : new Response(page.bytes(), { headers });
}

export function sendRead(c: Context, body: unknown): Response {
  return sendPage(c, { page: new SharedPage(JSON.stringify(body)), votes: [] });
}
