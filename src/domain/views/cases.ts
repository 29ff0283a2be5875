import { z } from "zod";
import { CASE_STATES } from "../integrity/cases.ts";
import { STANDINGS } from "../integrity/standing.ts";
import { Direction, NextCursor, Time } from "./fields.ts";

export const CaseView = z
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
    opened_at: Time,
  })
  .meta({ id: "Case" });

const VoterView = z.object({
  account_id: z.string(),
  username: z.string().nullable(),
  value: Direction,
  cast_at: Time,
  standing: z.enum(STANDINGS),
  network: z.string().nullable().describe("A keyed hash, or a label that starts with # once the hash is gone"),
  asn: z.int().nullable(),
  device: z.string().nullable().describe("A keyed hash"),
});

const Decision = z.object({
  action: z.enum(["confirm", "dismiss", "reopen", "approve", "unapprove"]),
  by: z.string().nullable().describe("A moderator's name, or null for the operator"),
  at: Time,
});

export const CaseDetail = CaseView.extend({
  series: z.array(z.object({ at: Time, recorded: z.number(), effective: z.number() })),
  decisions: z.array(Decision).describe("Newest first"),
  voters: z.array(VoterView).optional().describe("The first 5,000, for the operator alone"),
}).meta({ id: "CaseDetail" });

export const CasePage = z.object({ cases: z.array(CaseView), next_cursor: NextCursor });

export type CaseView = z.infer<typeof CaseView>;
export type VoterView = z.infer<typeof VoterView>;
export type CaseDetail = z.infer<typeof CaseDetail>;
export type CasePage = z.infer<typeof CasePage>;
