import type { Evidence, Pack, SharedTrait } from "./cases.ts";
import type { Trait } from "./traits.ts";

const TRAIT_WORDS: Record<Trait, string> = {
  newcomer: "came from accounts that are new or have no history",
  first: "were the first vote that the account ever cast",
  joined: "came from accounts that had only just joined",
  pioneer: "came faster than a young subreddit's launch would",
  week: "came from accounts created in the same week",
  network: "came from one network",
  asn: "came through one internet provider",
  device: "came from one device",
  down: "were downvotes",
};

const traitReason = ({ trait, share, usual }: SharedTrait): string =>
  `In its first five minutes, ${share}% of the votes ${TRAIT_WORDS[trait]}; ${usual}% is usual here.`;

function biasReason({ bias }: Pack): string {
  if (!bias) return "That is far more than chance, or their other votes, would explain.";
  const kind = bias.value === 1 ? "upvotes" : "downvotes";
  return `This author got ${bias.share}% of their recent ${kind}; going by the other voters, ${bias.chance}% is to be expected.`;
}

/** Why a case that now holds this many votes was opened, in words for a moderator. They name no account, network or other item. */
export function reasonsFor(finding: Evidence, votes: number): string[] {
  if (finding.kind === "lockstep") {
    return [
      `${votes} accounts that voted here also voted together in ${finding.occasions} other threads.`,
      `${biasReason(finding)} Friends and fans can look like this too.`,
    ];
  }
  return [
    `${votes} accounts that are not regulars here voted in a rush; a usual post's busiest five minutes have ${finding.usualCrowd}.`,
    ...finding.traits.map(traitReason),
  ];
}
