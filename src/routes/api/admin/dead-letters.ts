import { createRoute, z } from "@hono/zod-openapi";
import { listDeadLetters, retryDeadLetter } from "../../../services/integrity/dead-letters.ts";
import { ACCEPTED, ERRORS, json, OPERATOR, router } from "../../contract.ts";
import { IdParam, PageQuery } from "../../inputs.ts";
import { NextCursor } from "../../outputs.ts";

const DeadLetter = z.object({
  dead_letter_id: z.string(),
  died_at: z.iso.datetime(),
  checks: z.array(z.object({ kind: z.enum(["burst", "lockstep", "packs"]), item_id: z.string() })),
});

const list = createRoute({
  method: "get",
  path: "/admin/dead-letters",
  summary: "List the batches of checks that failed every retry",
  ...OPERATOR,
  request: { query: PageQuery },
  responses: {
    200: json(z.object({ dead_letters: z.array(DeadLetter), next_cursor: NextCursor }), "A page of them"),
    ...ERRORS,
  },
});

const retry = createRoute({
  method: "post",
  path: "/admin/dead-letters/{id}/retry",
  summary: "Queue a failed batch of checks again",
  ...OPERATOR,
  request: { params: IdParam },
  responses: ACCEPTED,
});

export const deadLetterRoutes = router()
  .openapi(list, async (c) => c.json(await listDeadLetters(c.req.valid("query")), 200))
  .openapi(retry, async (c) => {
    await retryDeadLetter(c.req.valid("param").id);
    return c.json({}, 202);
  });
