import { usernamesOf } from "../../db/accounts.ts";
import { type CaseFilter, findCases } from "../../db/cases.ts";
import { isoTime } from "../../domain/content.ts";
import { unwrap, noSuchItem } from "../../domain/errors.ts";
import { formatRef, type ItemRef, kindOf, parseRef } from "../../domain/ids.ts";
import type { CaseState } from "../../domain/integrity/cases.ts";
import { reasonsFor } from "../../domain/integrity/reasons.ts";
import { type Actor, maySeeVoters } from "../../domain/permissions.ts";
import type { CaseDetail, CasePage, CaseView, VoterView } from "../../domain/views/cases.ts";
import type { Vote } from "../../domain/vote.ts";
import type { CaseFile } from "../../durable-objects/post/messages.ts";
import { postObject, POSTS_AT_ONCE } from "../../durable-objects/post/client.ts";
import { mapBounded } from "../../platform/concurrency.ts";
import { cursorFormat } from "../../platform/cursors.ts";
import { requireItemModerator, requireModerator } from "../access.ts";
import { type Caller, authenticateWrite } from "../caller.ts";
import { pageOf, type PageRequest } from "../paging.ts";

const VOTERS_SHOWN = 5000;
const VOTES_PER_TOKEN = 1000;
const format = cursorFormat("id");

export function caseRefOf(id: string): ItemRef & { number: number } {
  const [, item = "", number] = /^(\d+)-([1-9]\d{0,5})$/.exec(id) ?? [];
  return { ...unwrap(parseRef(item) ?? noSuchItem("case")), number: Number(number) };
}

export function caseView(post: number, file: CaseFile): CaseView {
  const { item, number, subreddit, finding, state, votes, discounts, approved, openedAt } = file;
  const item_id = formatRef({ post, item });
  return {
    case_id: `${item_id}-${number}`,
    item_id,
    item_type: kindOf({ post, item }),
    post_id: `${post}`,
    subreddit_id: subreddit,
    kind: finding.kind,
    state,
    votes,
    discounts,
    approved,
    reasons: reasonsFor(finding, votes),
    opened_at: isoTime(openedAt),
  };
}

/** For the operator. D1 says which cases there are, newest first, and their posts say how they stand now. */
export async function listAllCases(filter: CaseFilter, { limit, cursor }: PageRequest): Promise<CasePage> {
  const scope = `cases ${JSON.stringify([filter.ref, filter.subreddit?.toLowerCase(), filter.state])}`;
  const rows = await findCases(filter, cursor === undefined ? undefined : format.open(scope, cursor).id, limit + 1);
  const [page, next_cursor] = pageOf(rows, limit, ({ id }) => format.seal(scope, { id }));
  const cases = await mapBounded(page, POSTS_AT_ONCE, async ({ post, item, number }) => {
    const file = (await postObject(post).cases(item))[number - 1];
    return file ? caseView(post, file) : [];
  });
  return { cases: cases.flat(), next_cursor };
}

export async function listCases(
  caller: Caller,
  subreddit: string,
  query: PageRequest & { state?: CaseState | undefined },
): Promise<CasePage> {
  await requireModerator(caller, subreddit);
  return listAllCases({ subreddit, state: query.state }, query);
}

function voterView({ account, value, voter }: Vote, names: Map<number, string>): VoterView {
  const { standing, network = null, asn = null, device = null } = voter;
  const username = names.get(account) ?? null;
  return { account_id: `${account}`, username, value, cast_at: isoTime(voter.at), standing, network, asn, device };
}

/** For a moderator's request that reads the item's whole log. It is charged by the votes there, void ones included. */
export async function authorizeRecount(caller: Caller, ref: ItemRef): Promise<Actor> {
  const actor = await requireItemModerator(caller, ref);
  if (actor.role === "operator") return actor;
  const post = postObject(ref.post);
  const [{ ups, downs }, cases] = await Promise.all([post.crowd(ref.item), post.cases(ref.item)]);
  const votes = cases.reduce((sum, found) => sum + (found.state === "confirmed" ? found.votes : 0), ups + downs);
  await authenticateWrite(caller, [], "RECOUNTS", { cost: Math.max(1, Math.ceil(votes / VOTES_PER_TOKEN)) });
  return actor;
}

/** One case, with the item's recorded and effective score over time. */
export async function readCase(caller: Caller, id: string): Promise<CaseDetail> {
  const { post, item, number } = caseRefOf(id);
  const seesVoters = maySeeVoters(await authorizeRecount(caller, { post, item }));
  const history = unwrap(
    (await postObject(post).caseHistory(item, number, seesVoters ? VOTERS_SHOWN : 0)) ?? noSuchItem("case"),
  );
  const { series, decisions, voters } = history;
  const names = await usernamesOf([
    ...voters.map(({ account }) => account),
    ...decisions.flatMap(({ by }) => by ?? []),
  ]);
  return {
    ...caseView(post, history),
    series: series.map((point) => ({ ...point, at: isoTime(point.at) })),
    decisions: decisions.map(({ action, by, at }) => ({ action, by: names.get(by ?? 0) ?? null, at: isoTime(at) })),
    ...(seesVoters && { voters: voters.map((vote) => voterView(vote, names)) }),
  };
}
