import { DeadLetters } from "../../../domain/views/operator.ts";
import { listDeadLetters, retryDeadLetter } from "../../../services/integrity/dead-letters.ts";
import { PageQuery } from "../../inputs.ts";
import { ACCEPTED, json, Router } from "../../router.ts";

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
