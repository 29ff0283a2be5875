import { createRoute, z } from "@hono/zod-openapi";
import { CASE_STATES } from "../../domain/integrity/cases.ts";
import type { Verdict } from "../../domain/integrity/orders.ts";
import { STANDINGS } from "../../domain/integrity/standing.ts";
import { listAllCases, listCases, readCase } from "../../services/integrity/cases.ts";
import { judgeCase } from "../../services/integrity/decide.ts";
import { refOf } from "../../services/items/refs.ts";
import { callerOf } from "../caller.ts";
import { ERRORS, json, MODERATOR, OPERATOR, router } from "../contract.ts";
import { Id, IdParam, PageQuery } from "../inputs.ts";
import { NextCursor, VoteValue } from "../outputs.ts";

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
const moderating = { tags: ["Moderation"], ...MODERATOR };
const page = { 200: json(z.object({ cases: z.array(Case), next_cursor: NextCursor }), "Newest first"), ...ERRORS };

const inSubreddit = createRoute({
  ...moderating,
  method: "get",
  path: "/subreddits/{id}/cases",
  summary: "List a subreddit's cases of suspect voting",
  request: { params: IdParam, query: CaseQuery },
  responses: page,
});

const everywhere = createRoute({
  ...OPERATOR,
  method: "get",
  path: "/admin/cases",
  summary: "List cases of suspect voting",
  request: { query: CaseQuery.extend({ item_id: Id.optional(), subreddit_id: Id.optional() }) },
  responses: page,
});

const reading = {
  method: "get" as const,
  summary: "Read a case, with the item's recorded and effective score over time",
  request: { params: IdParam },
  responses: { 200: json(CaseDetail, "The case"), ...ERRORS },
};

const ExpectedState = z
  .enum(CASE_STATES)
  .optional()
  .describe("The state in which you read the case. If someone has since given another verdict, the answer is 409.");

const judging = {
  method: "post" as const,
  request: { params: IdParam, query: z.object({ expected_state: ExpectedState }) },
  responses: { 200: json(Case, "The case. The item has been counted again."), ...ERRORS },
};

const SUMMARIES: Record<Verdict, string> = {
  confirm: "Void a case's votes",
  dismiss: "Count a case's votes in full",
  reopen: "Undo a verdict",
};

export const caseRoutes = router()
  .openapi(inSubreddit, async (c) =>
    c.json(await listCases(callerOf(c), c.req.valid("param").id, c.req.valid("query")), 200),
  )
  .openapi(everywhere, async (c) => {
    const { item_id, subreddit_id, state, ...paging } = c.req.valid("query");
    const filter = { ref: item_id ? refOf(item_id) : undefined, subreddit: subreddit_id || undefined, state };
    return c.json(await listAllCases(filter, paging), 200);
  });

for (const [root, access] of [
  ["", moderating],
  ["/admin", OPERATOR],
] as const) {
  caseRoutes.openapi(createRoute({ ...reading, ...access, path: `${root}/cases/{id}` }), async (c) =>
    c.json(await readCase(callerOf(c), c.req.valid("param").id), 200),
  );
  for (const [verdict, summary] of Object.entries(SUMMARIES) as [Verdict, string][]) {
    caseRoutes.openapi(
      createRoute({ ...judging, ...access, path: `${root}/cases/{id}/${verdict}`, summary }),
      async (c) =>
        c.json(
          await judgeCase(callerOf(c), c.req.valid("param").id, verdict, c.req.valid("query").expected_state),
          200,
        ),
    );
  }
}
