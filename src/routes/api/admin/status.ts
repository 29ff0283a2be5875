import { DeadLetters } from "../../../domain/views/operator.ts";
import { SiteStatus } from "../../../domain/views/status.ts";
import { listDeadLetters, retryDeadLetter } from "../../../services/integrity/dead-letters.ts";
import { readStatus } from "../../../services/operations/status.ts";
import { PageQuery } from "../../inputs.ts";
import { ACCEPTED, json, Router } from "../../router.ts";

export const statusRoutes = new Router("Operator", "operator")
  .on(
    "GET /admin/status",
    {
      summary: "See whether the site works, and what to do if it does not",
      reply: json(200, SiteStatus, "A figure is null when the part that holds it does not answer"),
    },
    () => readStatus(),
  )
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
