import { z } from "zod";
import { isoTime } from "../../../domain/content.ts";
import { Part, StepResult } from "../../../domain/repair.ts";
import { readTally, recountItem } from "../../../services/integrity/decide.ts";
import { refOf } from "../../../services/items/refs.ts";
import { readRebuild, startRebuild } from "../../../services/repair/rebuild.ts";
import { verifyPart } from "../../../services/repair/walks.ts";
import { ACCEPTED, json, Router } from "../../router.ts";

const Rebuild = z.object({
  started_at: z.string(),
  finished_at: z.string().nullable(),
  posts: z.int(),
  mended: z.int(),
  unreachable: z.int(),
});

const Tally = z.object({ ups: z.int(), downs: z.int(), net: z.int(), effective: z.number() }).meta({ id: "Tally" });

const tally = json(200, Tally, "Face values without voided votes, and the score that ranks");

export const verifyRoutes = new Router("Operator", "operator")
  .on(
    "POST /admin/verify",
    {
      summary: "Compare one part of the site with its owners",
      description:
        'A step of `upwell verify`. Start with `{"of": "site"}`. One pass cannot tell a fault from a write in flight.',
      body: z.object({ part: Part, repair: z.boolean().nullish(), again: z.boolean().nullish() }),
      reply: json(200, StepResult, "What differs, and the parts that follow"),
    },
    ({ body: { part, repair, again } }) => verifyPart(part, { repair: repair ?? false, again: again ?? false }),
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
    async ({ params }) => {
      const { startedAt, finishedAt, posts, mended, unreachable } = await readRebuild(params.id);
      const finished_at = finishedAt === null ? null : isoTime(finishedAt);
      return { started_at: isoTime(startedAt), finished_at, posts, mended, unreachable };
    },
  )
  .on("GET /admin/items/:id/tally", { summary: "Read an item's tally, uncached", reply: tally }, ({ params }) =>
    readTally(refOf(params.id)),
  )
  .on(
    "POST /admin/items/:id/recount",
    { summary: "Count an item's votes again from its log", reply: tally },
    ({ params }) => recountItem(refOf(params.id)),
  );
