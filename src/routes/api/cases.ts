import { z } from "zod";
import { CASE_STATES } from "../../domain/integrity/cases.ts";
import type { Verdict } from "../../domain/integrity/orders.ts";
import { CaseDetail, CasePage, CaseView } from "../../domain/views/cases.ts";
import { listAllCases, listCases, readCase } from "../../services/integrity/cases.ts";
import { judgeCase } from "../../services/integrity/decide.ts";
import { refOf } from "../../services/items/refs.ts";
import { CaseQuery, Id } from "../inputs.ts";
import { json, Router } from "../router.ts";

const ExpectedState = z
  .enum(CASE_STATES)
  .optional()
  .describe("The state in which you read the case. If someone has since given another verdict, the answer is 409.");

const SUMMARIES: Record<Verdict, string> = {
  confirm: "Void a case's votes",
  dismiss: "Count a case's votes in full",
  reopen: "Undo a verdict",
};

const page = json(200, CasePage, "Newest first");

export const caseRoutes = new Router("Moderation", "moderator")
  .on(
    "GET /subreddits/:id/cases",
    { summary: "List a subreddit's cases of suspect voting", query: CaseQuery, reply: page },
    ({ caller, params, query }) => listCases(caller, params.id, query),
  )
  .on(
    "GET /admin/cases",
    {
      summary: "List cases of suspect voting",
      access: "operator",
      query: CaseQuery.extend({ item_id: Id.optional(), subreddit_id: Id.optional() }),
      reply: page,
    },
    ({ query: { item_id, subreddit_id, state, ...paging } }) =>
      listAllCases({ ref: item_id ? refOf(item_id) : undefined, subreddit: subreddit_id || undefined, state }, paging),
  );

const reading = {
  summary: "Read a case, with the item's recorded and effective score over time",
  reply: json(200, CaseDetail, "The case"),
};
const judging = {
  query: z.object({ expected_state: ExpectedState }),
  reply: json(200, CaseView, "The case. The item has been counted again."),
};

for (const [root, access] of [
  ["", "moderator"],
  ["/admin", "operator"],
] as const) {
  caseRoutes.on(`GET ${root}/cases/:id`, { ...reading, access }, ({ caller, params }) => readCase(caller, params.id));
  for (const [verdict, summary] of Object.entries(SUMMARIES) as [Verdict, string][]) {
    caseRoutes.on(`POST ${root}/cases/:id/${verdict}`, { ...judging, access, summary }, ({ caller, params, query }) =>
      judgeCase(caller, params.id, verdict, query.expected_state),
    );
  }
}
