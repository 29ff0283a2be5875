import { z } from "@hono/zod-openapi";
import { listDeadLetters, retryDeadLetter } from "../../../services/integrity/dead-letters.ts";
import { PageQuery } from "../../inputs.ts";
import { NextCursor } from "../../outputs.ts";
import { ACCEPTED, json, Router } from "../../router.ts";

const DeadLetter = z.object({
  dead_letter_id: z.string(),
  died_at: z.iso.datetime(),
  checks: z.array(z.object({ kind: z.enum(["burst", "lockstep", "packs"]), item_id: z.string() })),
});

const DeadLetters = z.object({ dead_letters: z.array(DeadLetter), next_cursor: NextCursor });

export const deadLetterRoutes = new Router("Operator", "operator")
  .on(
    "GET /admin/dead-letters",
    {
      summary: "List the batches of checks that failed every retry",
      query: PageQuery,
      reply: json(200, DeadLetters, "A page of them"),
    },
    ({ query }) => listDeadLetters(query),
  )
  .on(
    "POST /admin/dead-letters/:id/retry",
    { summary: "Queue a failed batch of checks again", reply: ACCEPTED },
    ({ params }) => retryDeadLetter(params.id),
  );
