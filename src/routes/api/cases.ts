import { z } from "@hono/zod-openapi";
import { CASE_STATES } from "../../domain/integrity/cases.ts";
import type { Verdict } from "../../domain/integrity/orders.ts";
import { STANDINGS } from "../../domain/integrity/standing.ts";
import { listAllCases, listCases, readCase } from "../../services/integrity/cases.ts";
import { judgeCase } from "../../services/integrity/decide.ts";
import { refOf } from "../../services/items/refs.ts";
import { Id, PageQuery } from "../inputs.ts";
import { NextCursor, VoteValue } from "../outputs.ts";
import { json, Router } from "../router.ts";

const Case = z
  .object({
    case_id: z.string(),
    item_id: z.string(),
    item_type: z.enum(["post", "comment"]),
    post_id: z.string(),
    subreddit_id: z.string(),
    kind: z.enum(["burst", "lockstep"]),
    state: z.enum(CASE_STATES),
    votes: z.int(),
    discounts: z.boolean().describe("Its votes count as one together"),
    approved: z.boolean().describe("The item is approved, which lifts its open cases"),
    reasons: z.array(z.string()),
    opened_at: z.iso.datetime(),
  })
  .openapi("Case");

const Voter = z.object({
  account_id: z.string(),
  username: z.string().nullable(),
  value: VoteValue,
  cast_at: z.iso.datetime(),
  standing: z.enum(STANDINGS),
  network: z.string().nullable().describe("A keyed hash"),
  asn: z.int().nullable(),
  device: z.string().nullable().describe("A keyed hash"),
});

const CaseDetail = Case.extend({
  series: z.array(z.object({ at: z.iso.datetime(), recorded: z.number(), effective: z.number() })),
  decisions: z.array(z.object({ action: z.string(), by: z.string().nullable(), at: z.iso.datetime() })),
  voters: z.array(Voter).optional().describe("The first 5,000, for the operator alone"),
}).openapi("CaseDetail");

const CaseQuery = PageQuery.extend({ state: z.enum(CASE_STATES).optional() });
const ExpectedState = z
  .enum(CASE_STATES)
  .optional()
  .describe("The state in which you read the case. If someone has since given another verdict, the answer is 409.");

const SUMMARIES: Record<Verdict, string> = {
  confirm: "Void a case's votes",
  dismiss: "Count a case's votes in full",
  reopen: "Undo a verdict",
};

const page = json(200, z.object({ cases: z.array(Case), next_cursor: NextCursor }), "Newest first");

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
  reply: json(200, Case, "The case. The item has been counted again."),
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
