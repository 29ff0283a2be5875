import { createRoute, z } from "@hono/zod-openapi";
import { Refusal } from "../../domain/errors.ts";
import { checkSettings } from "../../platform/settings.ts";
import { unreachableParts } from "../../services/operations/status.ts";
import { ERRORS, json, router } from "../contract.ts";

const Ok = z.object({ status: z.literal("ok") });

// It asks nothing of D1 or the objects, since feeds and threads are served through their outages.
const health = createRoute({
  method: "get",
  path: "/health",
  summary: "Check that the site can serve",
  tags: ["Site"],
  responses: { 200: json(Ok, "Its settings and secret are in order"), ...ERRORS },
});

// Open to anyone, since whoever deploys may not hold the admin token.
const parts = createRoute({
  method: "get",
  path: "/health/parts",
  summary: "Check the settings, every database and each kind of object",
  tags: ["Site"],
  responses: { 200: json(Ok, "All of them answer. Otherwise the 503 names those that do not"), ...ERRORS },
});

const unhealthy = (message: string): Refusal => new Refusal("unavailable", message, { retryAfter: 30 });

function requireSettings(): void {
  try {
    checkSettings();
  } catch (error) {
    throw unhealthy((error as Error).message);
  }
}

export const healthRoutes = router()
  .openapi(health, (c) => {
    requireSettings();
    return c.json({ status: "ok" as const }, 200);
  })
  .openapi(parts, async (c) => {
    requireSettings();
    const silent = await unreachableParts();
    if (silent.length > 0) throw unhealthy(`these parts do not answer: ${silent.join(", ")}`);
    return c.json({ status: "ok" as const }, 200);
  });
