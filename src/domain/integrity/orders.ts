import { noSuchItem, refuse, type Refused } from "../errors.ts";
import { type Actor, authorize } from "../permissions.ts";
import type { CaseState, Pack, Rulings } from "./cases.ts";
import { withFinding } from "./checks.ts";

export const VERDICTS = { confirm: "confirmed", dismiss: "dismissed", reopen: "open" } satisfies Record<
  string,
  CaseState
>;
export type Verdict = keyof typeof VERDICTS;

/** A person's decision. `expected` is the state in which they saw the case. */
export type Decision = { by: Actor } & (
  | { action: Verdict; number: number; expected?: CaseState | undefined }
  | { action: "approve" | "unapprove" }
);

/** The subreddit's `packs` setting as of its `version`, with any pack that a check has just found. */
interface PackOrder {
  action: "packs";
  enforce: boolean;
  version: number;
  found?: Pack;
}

/** A change to an item's rulings. Giving one twice is the same as giving it once. */
export type Order = Decision | PackOrder;

/** `packsVersion` is the version of the subreddit that `enforcePacks` came from, so that a late order cannot undo it. */
type VersionedRulings = Rulings & { packsVersion?: number };

function applyPacks(rulings: VersionedRulings, { enforce, version, found }: PackOrder, now: number): VersionedRulings {
  const cases = found ? withFinding(rulings.cases, found, now) : rulings.cases;
  const { packsVersion = 0 } = rulings;
  const enforcePacks = version < packsVersion ? rulings.enforcePacks : enforce;
  if (cases === rulings.cases && enforcePacks === rulings.enforcePacks) return rulings;
  return { ...rulings, cases, enforcePacks, packsVersion: Math.max(version, packsVersion) };
}

/** The rulings after the order: the very same object if it changes nothing. */
export function applyOrder(rulings: Rulings, order: Order, now: number): Rulings | Refused {
  if (order.action === "packs") return applyPacks(rulings, order, now);
  const refused = authorize(order.by, "judge", {});
  if (refused) return refused;
  if (!("number" in order)) {
    const approved = order.action === "approve";
    return approved === rulings.approved ? rulings : { ...rulings, approved };
  }
  const [judged, state] = [rulings.cases[order.number - 1], VERDICTS[order.action]];
  if (!judged) return noSuchItem("case");
  if (judged.state === state) return rulings;
  if (order.expected && order.expected !== judged.state) {
    return refuse("conflict", `someone has judged this case since you read it, and it is now ${judged.state}`);
  }
  return { ...rulings, cases: rulings.cases.with(order.number - 1, { ...judged, state }) };
}
