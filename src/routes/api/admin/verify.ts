import { z } from "@hono/zod-openapi";
import { FINDING_KINDS } from "../../../domain/findings.ts";
import { Part } from "../../../services/operations/parts.ts";
import { readRebuild, startRebuild } from "../../../services/operations/rebuild.ts";
import { checkPart } from "../../../services/operations/verify.ts";
import { ACCEPTED, json, Router } from "../../router.ts";

const Finding = z.object({ kind: z.enum(FINDING_KINDS), subject: z.string(), held: z.string(), expected: z.string() });

const Checked = z.object({
  findings: z.array(Finding),
  next: z.array(Part),
  same: Part.optional(),
  counts: z.partialRecord(z.enum(["subreddits", "posts", "votes", "accounts"]), z.int()).optional(),
  woken: z.int().optional(),
});

const Rebuild = z.object({
  started_at: z.string(),
  finished_at: z.string().nullable(),
  posts: z.int(),
  mended: z.int(),
  unreachable: z.int(),
});

export const verifyRoutes = new Router("Operator", "operator")
  .on(
    "POST /admin/verify",
    {
      summary: "Compare one part of the site with its owners",
      description:
        'A step of `upwell verify`. Start with `{"of": "site"}`. One look cannot tell a fault from a write in flight.',
      body: z.object({ part: Part, repair: z.boolean().nullish(), again: z.boolean().nullish() }),
      reply: json(200, Checked, "What differs, and the parts that follow"),
    },
    ({ body: { part, repair, again } }) => checkPart(part, { repair: repair ?? false, again: again ?? false }),
  )
  .on(
    "POST /admin/subreddits/:id/rebuild",
    {
      summary: "Rebuild a subreddit's orderings from its posts",
      description: "It serves meanwhile. `all` names the site-wide ranking.",
      reply: ACCEPTED,
    },
    ({ params }) => startRebuild(params.id),
  )
  .on(
    "GET /admin/subreddits/:id/rebuild",
    {
      summary: "See how far the latest rebuild has come",
      reply: json(200, Rebuild, "`finished_at` is null while it runs"),
    },
    ({ params }) => readRebuild(params.id),
  );
