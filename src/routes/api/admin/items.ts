import { z } from "@hono/zod-openapi";
import { readTally, recountItem } from "../../../services/integrity/decide.ts";
import { refOf } from "../../../services/items/refs.ts";
import { json, Router } from "../../router.ts";

const Tally = z.object({ ups: z.int(), downs: z.int(), net: z.int(), effective: z.number() }).openapi("Tally");

const reply = json(200, Tally, "Face values without voided votes, and the score that ranks");

export const adminItemRoutes = new Router("Operator", "operator")
  .on("GET /admin/items/:id/tally", { summary: "Read an item's tally, uncached", reply }, ({ params }) =>
    readTally(refOf(params.id)),
  )
  .on("POST /admin/items/:id/recount", { summary: "Count an item's votes again from its log", reply }, ({ params }) =>
    recountItem(refOf(params.id)),
  );
