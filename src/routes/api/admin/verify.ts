import { createRoute, z } from "@hono/zod-openapi";
import { isoTime } from "../../../domain/content.ts";
import { Part, StepResult } from "../../../domain/repair.ts";
import { readRebuild, startRebuild } from "../../../services/repair/rebuild.ts";
import { verifyPart } from "../../../services/repair/walks.ts";
import { ACCEPTED, ERRORS, json, jsonBody, OPERATOR, router } from "../../contract.ts";
import { IdParam } from "../../inputs.ts";

const Rebuild = z.object({
  started_at: z.string(),
  finished_at: z.string().nullable(),
  posts: z.int(),
  mended: z.int(),
  unreachable: z.int(),
});

const verify = createRoute({
  method: "post",
  path: "/admin/verify",
  summary: "Compare one part of the site with its owners",
  description:
    'A step of `upwell verify`. Start with `{"of": "site"}`. One look cannot tell a fault from a write in flight.',
  ...OPERATOR,
  request: { body: jsonBody(z.object({ part: Part, repair: z.boolean().nullish(), again: z.boolean().nullish() })) },
  responses: { 200: json(StepResult, "What differs, and the parts that follow"), ...ERRORS },
});

const rebuild = createRoute({
  method: "post",
  path: "/admin/subreddits/{id}/rebuild",
  summary: "Rebuild a subreddit's orderings from its posts",
  description: "It serves meanwhile. `all` names the site-wide ranking.",
  ...OPERATOR,
  request: { params: IdParam },
  responses: ACCEPTED,
});

const progress = createRoute({
  method: "get",
  path: "/admin/subreddits/{id}/rebuild",
  summary: "See how far the latest rebuild has come",
  ...OPERATOR,
  request: { params: IdParam },
  responses: { 200: json(Rebuild, "`finished_at` is null while it runs"), ...ERRORS },
});

export const verifyRoutes = router()
  .openapi(verify, async (c) => {
    const { part, repair, again } = c.req.valid("json");
    return c.json(await verifyPart(part, { repair: repair ?? false, again: again ?? false }), 200);
  })
  .openapi(rebuild, async (c) => {
    await startRebuild(c.req.valid("param").id);
    return c.json({}, 202);
  })
  .openapi(progress, async (c) => {
    const { startedAt, finishedAt, posts, mended, unreachable } = await readRebuild(c.req.valid("param").id);
    const finished_at = finishedAt === null ? null : isoTime(finishedAt);
    return c.json({ started_at: isoTime(startedAt), finished_at, posts, mended, unreachable }, 200);
  });
