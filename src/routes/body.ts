import type { Context } from "hono";
import { Refusal, unavailable } from "../domain/errors.ts";
import { TEXT_LIMITS } from "../domain/text.ts";
import { type Caller, isOperator, tokenOf, viewerOf } from "../services/caller.ts";

// The one way to read a request's body. A route that takes none never reads it.

const KB = 1024;

/** In bytes. A code point takes at most 12 in any encoding, so an account's limit holds the longest post. */
const BODY_LIMITS = { unverified: 64 * KB, account: 512 * KB, operator: 16 * KB * KB } as const;

const CAUSES = {
  unverified: "64 kB, the most that this route takes",
  account: `512 kB; a post's text is at most ${TEXT_LIMITS.body} characters, and a comment's ${TEXT_LIMITS.comment}`,
  operator: "16 MB",
};

/** Refuses a body that reaches `size` unless the caller may send that much, and gives their limit. */
async function limitFor(caller: Caller | null, size: number): Promise<number> {
  if (caller) tokenOf(caller);
  const kind = caller ? (isOperator(caller) ? "operator" : "account") : "unverified";
  if (size > BODY_LIMITS[kind]) throw new Refusal("too_large", `the request body is over ${CAUSES[kind]}`);
  if (caller && kind === "account" && !(await viewerOf(caller))) throw unavailable("the account store");
  return BODY_LIMITS[kind];
}

async function readChunks({ body, headers }: Request, caller: Caller | null): Promise<Body> {
  const decoder = new TextDecoder();
  let [text, size, limit] = ["", 0, BODY_LIMITS.unverified];
  for await (const chunk of (body as ReadableStream<Uint8Array> | null) ?? []) {
    size += chunk.length;
    if (size > limit) limit = await limitFor(caller, size);
    text += decoder.decode(chunk, { stream: true });
  }
  return new Response(text + decoder.decode(), { headers });
}

/**
 * A small body may be read at once, and the service verifies the token with the call that it makes anyway. A larger one
 * waits for a call that verifies it. `caller` is null on a route that takes no token.
 */
export async function admitBody({ req: { raw } }: Context, caller: Caller | null): Promise<Body> {
  const length = raw.headers.get("content-length");
  // Chunks override a declared length.
  if (length === null || raw.headers.has("transfer-encoding")) return readChunks(raw, caller);
  if (Number(length) > BODY_LIMITS.unverified) await limitFor(caller, Number(length));
  return raw;
}

/** A form's text fields, or null if the body is not a form. */
export async function readForm(c: Context, caller: Caller | null): Promise<Record<string, string> | null> {
  const form = await (await admitBody(c, caller)).formData().catch(() => null);
  return (
    form && Object.fromEntries([...form].filter((field): field is [string, string] => typeof field[1] === "string"))
  );
}
