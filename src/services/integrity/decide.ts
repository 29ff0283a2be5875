import { accountNamed } from "../../db/accounts.ts";
import { noSuchItem, unwrap } from "../../domain/errors.ts";
import { type ItemRef, kindOf } from "../../domain/ids.ts";
import type { CaseState } from "../../domain/integrity/cases.ts";
import type { Verdict } from "../../domain/integrity/orders.ts";
import type { CaseView } from "../../domain/views/cases.ts";
import { shardOfAccount } from "../../durable-objects/account-shard/client.ts";
import { postObject } from "../../durable-objects/post/client.ts";
import type { ItemTally } from "../../durable-objects/post/messages.ts";
import type { Caller } from "../caller.ts";
import { caseRefOf, caseView, authorizeRecount } from "./cases.ts";

// Each of these counts the item's log again. Its rank, score and karma have followed by the time it returns, or else
// the post's alarm sends them.

/** With `expected`, a case that someone else has since moved to another state is a conflict. */
export async function judgeCase(caller: Caller, id: string, action: Verdict, expected?: CaseState): Promise<CaseView> {
  const { post, item, number } = caseRefOf(id);
  const by = await authorizeRecount(caller, { post, item });
  unwrap(await postObject(post).review(item, { action, number, by, expected }));
  return caseView(post, unwrap((await postObject(post).cases(item))[number - 1] ?? noSuchItem("case")));
}

/** Approval lifts the item's caps and its open cases. Void votes stay void. */
export async function setApproved(caller: Caller, ref: ItemRef, approved: boolean): Promise<void> {
  const by = await authorizeRecount(caller, ref);
  unwrap(await postObject(ref.post).review(ref.item, { action: approved ? "approve" : "unapprove", by }));
}

/** For the operator. */
export async function recountItem(ref: ItemRef): Promise<ItemTally> {
  unwrap(await postObject(ref.post).review(ref.item, { action: "recount" }));
  return readTally(ref);
}

/** Voids every vote that the account has cast or will cast, or undoes that. The votes follow in the background. */
export async function setVoided(name: string, voided: boolean): Promise<void> {
  const { id } = await accountNamed(name);
  unwrap(await shardOfAccount(id).setVoided(id, voided));
}

export async function readTally(ref: ItemRef): Promise<ItemTally> {
  return unwrap((await postObject(ref.post).tally(ref.item)) ?? noSuchItem(kindOf(ref)));
}
