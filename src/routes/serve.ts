import type { Env } from "../env.ts";
import { logSample } from "../platform/settings.ts";
import { app } from "./app.ts";
import { logged } from "./request-log.ts";

/**
 * A reply that says nothing about caching is private and may be read from any origin. That is safe because such routes
 * take a bearer token, never a cookie. A reply that sets Cache-Control chooses all of its own headers.
 */
function withDefaultHeaders(reply: Response): Response {
  const { headers, status } = reply;
  if (status === 101 || headers.has("cache-control")) return reply;
  headers.set("cache-control", "no-store");
  headers.set("access-control-allow-origin", "*");
  return reply;
}

/** What every reply needs is done here, since Hono is fastest when a read matches one handler and no middleware. */
export async function serve(request: Request, env: Env, context: ExecutionContext): Promise<Response> {
  const startedAt = Math.random() < logSample() ? Date.now() : null;
  return logged(request, withDefaultHeaders(await app.fetch(request, env, context)), startedAt);
}
