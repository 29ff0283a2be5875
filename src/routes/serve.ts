import type { Env } from "../env.ts";
import { logSample } from "../platform/settings.ts";
import { app } from "./app.ts";
import { logged } from "./request-log.ts";

/** Logging is done here, since Hono is fastest when a read matches one handler and no middleware. */
export async function serve(request: Request, env: Env, context: ExecutionContext): Promise<Response> {
  const startedAt = Math.random() < logSample() ? Date.now() : null;
  return logged(request, await app.fetch(request, env, context), startedAt);
}
