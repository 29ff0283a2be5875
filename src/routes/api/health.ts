import { z } from "zod";
import { Refusal } from "../../domain/errors.ts";
import { checkSettings } from "../../platform/settings.ts";
import { unreachableParts } from "../../services/operations/status.ts";
import { json, Router } from "../router.ts";

const Ok = z.object({ status: z.literal("ok") });

const unhealthy = (message: string): Refusal => new Refusal("unavailable", message, { retryAfter: 30 });

/** Refuses unless the settings are in order and `silentParts` finds none. */
async function health(silentParts?: () => Promise<string[]>): Promise<z.infer<typeof Ok>> {
  try {
    checkSettings();
  } catch (error) {
    throw unhealthy((error as Error).message);
  }
  const silent = (await silentParts?.()) ?? [];
  if (silent.length > 0) throw unhealthy(`these parts do not answer: ${silent.join(", ")}`);
  return { status: "ok" };
}

export const healthRoutes = new Router("Site", "none")
  // It asks nothing of D1 or the objects, since feeds and threads are served through their outages.
  .on(
    "GET /health",
    { summary: "Check that the site can serve", reply: json(200, Ok, "Its settings and secret are in order") },
    () => health(),
  )
  // Open to anyone, since whoever deploys may not hold the admin token.
  .on(
    "GET /health/parts",
    {
      summary: "Check the settings, every database and each kind of object",
      reply: json(200, Ok, "All of them answer. Otherwise the 503 names those that do not"),
    },
    () => health(unreachableParts),
  );
