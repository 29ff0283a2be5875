import { Hono } from "hono";
import { z } from "zod";
import { unwrap, noSuchItem } from "../../domain/errors.ts";
import { CASE_STATES, casePage, casesPage } from "../../pages/moderation/cases.tsx";
import { listCases, readCase } from "../../services/integrity/cases.ts";
import { judgeCase, setApproved } from "../../services/integrity/decide.ts";
import { readMany } from "../../services/items/read-many.ts";
import { refOf } from "../../services/items/refs.ts";
import { readSubreddit } from "../../services/subreddits/read.ts";
import { CaseQuery } from "../inputs.ts";
import { button, page, valid } from "./handlers.ts";

const Judgement = z.object({
  id: z.string(),
  verdict: z.enum(["confirm", "dismiss", "reopen"]),
  expected_state: z.enum(CASE_STATES).optional(),
});

// Each of these reads the items as a moderator only after a service has checked that the caller is one.

const list = page(async ({ c, caller }) => {
  const [name, query] = [c.req.param("name") ?? "", valid(CaseQuery, c.req.query())];
  const found = await listCases(caller, name, query);
  const refs = found.cases.map(({ item_id }) => refOf(item_id));
  const [community, items] = await Promise.all([readSubreddit(caller, name), readMany(caller, refs, true)]);
  const byId = new Map(items.map((item) => [item.comment?.comment_id ?? item.post.post_id, item]));
  return casesPage(community.name, query.state, found, byId);
});

const one = page(async ({ c, caller }) => {
  const found = await readCase(caller, c.req.param("id") ?? "");
  const [item] = await readMany(caller, [refOf(found.item_id)], true);
  return casePage(found, unwrap(item ?? noSuchItem("item")));
});

const judge = button(async ({ c, caller }) => {
  const { id, verdict, expected_state } = valid(Judgement, { ...c.req.query(), ...c.req.param() });
  await judgeCase(caller, id, verdict, expected_state);
});

const approving = (approved: boolean): ReturnType<typeof button> =>
  button(({ c, caller }) => setApproved(caller, refOf(c.req.param("id") ?? ""), approved));

export const caseRoutes = new Hono()
  .get("/r/:name/cases", list)
  .get("/cases/:id", one)
  .post("/cases/:id/:verdict", judge)
  .post("/approval/:id/give", approving(true))
  .post("/approval/:id/withdraw", approving(false));
