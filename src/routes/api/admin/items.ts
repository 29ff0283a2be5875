import { createRoute, z } from "@hono/zod-openapi";
import { readTally, recountItem } from "../../../services/integrity/decide.ts";
import { refOf } from "../../../services/items/refs.ts";
import { ERRORS, json, OPERATOR, router } from "../../contract.ts";
import { IdParam } from "../../inputs.ts";

const Tally = z.object({ ups: z.int(), downs: z.int(), net: z.int(), effective: z.number() }).openapi("Tally");

const tally = createRoute({
  method: "get",
  path: "/admin/items/{id}/tally",
  summary: "Read an item's tally, uncached",
  ...OPERATOR,
  request: { params: IdParam },
  responses: { 200: json(Tally, "Face values without voided votes, and the score that ranks"), ...ERRORS },
});

const recount = createRoute({
  ...tally,
  method: "post",
  path: "/admin/items/{id}/recount",
  summary: "Count an item's votes again from its log",
});

export const adminItemRoutes = router()
  .openapi(tally, async (c) => c.json(await readTally(refOf(c.req.valid("param").id)), 200))
  .openapi(recount, async (c) => c.json(await recountItem(refOf(c.req.valid("param").id)), 200));
