import type { Evidence, SharedTrait } from "./cases.ts";
import type { Trait } from "./traits.ts";

const TRAIT_WORDS: Record<Trait, string> = {
  newcomer: "came from accounts that are new or have no history",
  first: "were the first vote that the account ever cast",
  week: "came from accounts created in the same week",
  network: "came from one network",
  asn: "came through one internet provider",
  device: "came from one device",
  down: "were downvotes",
};

const traitReason = ({ trait, share, usual }: SharedTrait): string =>
  `${share}% of them ${TRAIT_WORDS[trait]}; ${usual}% is usual here.`;

/** Why a case was opened, in words for a moderator. They name no account, network or other item. */
export function reasonsFor(finding: Evidence): string[] {
  if (finding.kind === "lockstep") {
    return [
      `${finding.accounts.length} accounts that voted here also voted together in ${finding.occasions} other threads.`,
      "That is far more than chance, or their other votes, would explain. Friends and fans can look like this too.",
    ];
  }
  return [
    `${finding.crowd} accounts that are not regulars here voted within five minutes; ${finding.usualCrowd} is usual.`,
    ...finding.traits.map(traitReason),
  ];
}
