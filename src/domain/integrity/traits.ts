import type { Vote } from "../vote.ts";
import { isSheltered } from "./standing.ts";

/** What a manufactured crowd tends to have in common. */
export const TRAITS = ["newcomer", "first", "joined", "week", "network", "asn", "device", "down"] as const;
/** Everyone in a young subreddit is a pioneer, so that counts only against a crowd too fast to be a launch. */
export type Trait = (typeof TRAITS)[number] | "pioneer";

/** Which week, network, ASN or device; 1 for a trait that a vote simply has. */
export type TraitKey = string | number;

/** Undefined if the vote lacks the trait. */
export function traitKey({ voter, value }: Vote, trait: Trait): TraitKey | undefined {
  switch (trait) {
    case "newcomer":
      return voter.standing === "newcomer" || (voter.standing === "pioneer" && !isSheltered(voter)) ? 1 : undefined;
    case "first":
    case "joined":
      return voter[trait] ? 1 : undefined;
    case "pioneer":
      return isSheltered(voter) && voter.network !== undefined ? 1 : undefined;
    case "down":
      return value === -1 && !isSheltered(voter) ? 1 : undefined;
    default:
      return voter[trait];
  }
}

/** The key that leads a trait lately, how strongly, and how many votes ever matched the leader of their time. */
type Leader = [key: TraitKey, streak: number, hits: number];
export type Leaders = Partial<Record<Trait, Leader>>;

export const LONGEST_STREAK = 40;

/** A miss costs twice what a hit earns, so a streak grows only while over two thirds of votes share the key. */
export function followLeaders(leaders: Leaders, vote: Vote): void {
  for (const trait of TRAITS) {
    const key = traitKey(vote, trait);
    const leader = leaders[trait];
    if (!leader) {
      if (key !== undefined) leaders[trait] = [key, 1, 1];
    } else if (key === leader[0]) {
      leader[1] = Math.min(LONGEST_STREAK, leader[1] + 1);
      leader[2] += 1;
    } else if (leader[1] === 0 && key !== undefined) {
      leaders[trait] = [key, 1, leader[2]];
    } else {
      leader[1] = Math.max(0, leader[1] - 2);
    }
  }
}
