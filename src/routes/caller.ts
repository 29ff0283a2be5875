import type { Context } from "hono";
import { unwrap, BAD_TOKEN } from "../domain/errors.ts";
import type { Caller } from "../services/caller.ts";
import type { Answer } from "../services/integrity/challenges.ts";

function bearerToken(authorization: string | null): string | null {
  if (authorization === null) return null;
  return unwrap(/^bearer +(\S+)$/i.exec(authorization)?.[1] ?? BAD_TOKEN);
}

/** With `token`, the Authorization header is not read. */
export function callerOf({ req: { raw } }: Context, token = bearerToken(raw.headers.get("authorization"))): Caller {
  return { token, request: raw };
}

export const answerOf = (c: Context, response: Answer["response"]): Answer => ({
  response,
  hostname: new URL(c.req.url).hostname,
});
