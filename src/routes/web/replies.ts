import type { Context } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { ERROR_STATUS, type Refused } from "../../domain/errors.ts";
import { SECOND } from "../../domain/time.ts";
import { documentOf } from "../../pages/layout.tsx";
import type { Member, Page } from "../../pages/page.ts";
import { peekCached, putCached } from "../../platform/cache.ts";

function policy(challenges: boolean): string {
  const widget = challenges ? " https://challenges.cloudflare.com" : "";
  return (
    `default-src 'none'; script-src 'self'${widget}; style-src 'self'; img-src 'self' data:; font-src 'self'; ` +
    `connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'${widget && `; frame-src${widget}`}`
  );
}

export const PRIVATE = { "cache-control": "private, no-store" };

export const HTML = {
  ...PRIVATE,
  "content-type": "text/html; charset=utf-8",
  "content-security-policy": policy(false),
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
};

const PUBLIC_HTML = { ...HTML, "cache-control": "public, max-age=1", vary: "Cookie" };

/** Whole pages are kept for the crowd that one link brings, but not for long, since that adds to the age of their parts. */
const PAGE_LIFETIME = SECOND / 5;

const isAnonymous = (c: Context): boolean => !c.req.raw.headers.has("cookie");

/** The page that someone else without a cookie was sent a moment ago, if there is one. */
export function sendAgain(c: Context): Response | undefined {
  const bytes = isAnonymous(c) ? peekCached<Uint8Array<ArrayBuffer>>(`page ${c.req.url}`, PAGE_LIFETIME) : undefined;
  return bytes && new Response(bytes, { headers: PUBLIC_HTML });
}

/** Only a public page that was asked for with no cookie at all may be cached. */
export function sendHtml(c: Context, page: Page, member: Member | null, refused: Refused | null = null): Response {
  const isPublic = page.preview !== undefined && !refused && isAnonymous(c);
  const headers = {
    ...(isPublic ? PUBLIC_HTML : HTML),
    ...(page.challenges && {
      "content-security-policy": policy(true),
      "referrer-policy": "strict-origin-when-cross-origin",
    }),
    ...(refused?.retryAfter !== undefined && { "retry-after": `${refused.retryAfter}` }),
  };
  const status: ContentfulStatusCode = refused ? ERROR_STATUS[refused.refused] : 200;
  const bytes = Buffer.concat(documentOf(page, member, new URL(c.req.url)));
  if (isPublic) putCached(`page ${c.req.url}`, bytes);
  return c.body(bytes, status, headers);
}

export const seeOther = (c: Context, location: string, status: 301 | 303 = 303): Response =>
  c.body(null, status, { ...PRIVATE, location });
