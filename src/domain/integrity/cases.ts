import type { Vote } from "../vote.ts";
import { DELETED_NETWORK } from "./networks.ts";
import { isSheltered } from "./standing.ts";
import { traitKey, type Trait, type TraitKey } from "./traits.ts";

export const CASE_STATES = ["open", "confirmed", "dismissed"] as const;
export type CaseState = (typeof CASE_STATES)[number];

export interface SharedTrait {
  trait: Trait;
  key: TraitKey;
  /** Percentages: of the crowd, and of this subreddit's usual non-regular votes. */
  share: number;
  usual: number;
}

/** A crowd of non-regulars that looks manufactured. Its members follow from the log, so none is listed. */
export interface Burst {
  kind: "burst";
  /** Votes first cast in this span join it if they match. */
  from: number;
  until: number;
  /** Which way the crowd voted, or 0 if it was split. */
  value: -1 | 0 | 1;
  traits: SharedTrait[];
  /** How many votes its five minutes held, and how many a usual post's busiest five minutes do. */
  crowd: number;
  usualCrowd: number;
}

/** Accounts that keep voting one way on one author. */
export interface Pack {
  kind: "lockstep";
  accounts: number[];
  /** How many other threads they met in. */
  occasions: number;
  /**
   * Which way they voted, the percentage of their such votes that went to the author, and what chance would give.
   * Left out where there was nothing to measure chance by.
   */
  bias?: { value: number; share: number; chance: number };
}

/** What a check found, and so what a case is about. */
export type Evidence = Burst | Pack;

export interface Case {
  /** Counts up from 1 on each item. */
  number: number;
  state: CaseState;
  openedAt: number;
  finding: Evidence;
}

/** Everything besides the log that an item's tally depends on. Changing any of it calls for a replay. */
export interface Rulings {
  author: number | null;
  approved: boolean;
  /** Open lockstep cases discount their votes, rather than only report them. */
  enforcePacks: boolean;
  cases: Case[];
}

export const noRulings = (author: number | null = null): Rulings => ({
  author,
  approved: false,
  enforcePacks: false,
  cases: [],
});

export function isInCrowd(finding: Evidence, vote: Vote): boolean {
  if (finding.kind === "lockstep") return finding.accounts.includes(vote.account);
  const { voter } = vote;
  if (voter.standing === "regular" || voter.at < finding.from || voter.at > finding.until) return false;
  // Changing sides is no way out of a case, but those who voted against the crowd from the start were never in it.
  const changed = vote.at > voter.at;
  if (!changed && vote.value * finding.value === -1) return false;
  // Being a downvote is enough only when the crowd has nothing else in common.
  const telling = finding.traits.filter(({ trait }) => trait !== "down");
  if (telling.length === 0) return !isSheltered(voter);
  return telling.some(({ trait, key }) => [key, DELETED_NETWORK].includes(traitKey(vote, trait) ?? ""));
}

/** Whether a current vote is one of those that the case is about. */
export const isInCase = ({ finding }: Case, vote: Vote, { author }: Rulings): boolean =>
  vote.value !== 0 && vote.account !== author && isInCrowd(finding, vote);

export const discounts = ({ state, finding }: Case, rulings: Rulings): boolean =>
  state === "open" && !rulings.approved && (finding.kind === "burst" || rulings.enforcePacks);

/** `capped` is the ordinary way; `suspect` votes count as one together; `cleared` ones count in full. */
export type Treatment = "void" | "own" | "suspect" | "cleared" | "capped";

/** A vote is void while any reason for it stands, and suspect while any open case discounts it. */
export function treatmentOf(vote: Vote, rulings: Rulings): Treatment {
  if (vote.voided) return "void";
  if (vote.account === rulings.author) return "own";
  if (rulings.cases.length === 0) return rulings.approved ? "cleared" : "capped";
  const cases = rulings.cases.filter(({ finding }) => isInCrowd(finding, vote));
  if (cases.some(({ state }) => state === "confirmed")) return "void";
  if (cases.some((found) => discounts(found, rulings))) return "suspect";
  return rulings.approved || cases.some(({ state }) => state === "dismissed") ? "cleared" : "capped";
}
