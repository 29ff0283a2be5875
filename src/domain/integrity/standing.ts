import { DAY } from "../time.ts";

/** What a shard knows about a voter. "Earlier days" never include today. */
export interface VoterProfile {
  createdAt: number;
  karma: number;
  verified: boolean;
  /** Counted up to 2. */
  earlierVotingDays: number;
  hasVoted: boolean;
  /** When the account joined this subreddit, or null. */
  memberSince: number | null;
  /** The operator provisioned the membership. */
  vouched: boolean;
  /** Days on which the account voted, posted or commented in this subreddit, counted up to 5. */
  earlierDaysHere: number;
}

/** Where a request came from. Networks and devices are short keyed hashes; all are null on loopback. */
export interface Origin {
  network: string | null;
  asn: number | null;
  device: string | null;
}

/** How established the site and the subreddit are. Young ones ask less of a voter. */
export interface Maturity {
  /** When the site's oldest account was created. */
  siteSince: number;
  /** How many accounts have passed `isRegular` in this subreddit. */
  regulars: number;
}

/** A pioneer is a non-regular on a site so young that most honest voters are new. */
export const STANDINGS = ["regular", "visitor", "newcomer", "pioneer"] as const;
export type Standing = (typeof STANDINGS)[number];

/** Weights are whole hundredths of a vote, so that adding and taking away never drifts. */
export const FULL_WEIGHT = 100;

/** Fixed when a vote is first cast. It is stored as JSON with every vote, so it holds only what a rule reads. */
export interface VoterSnapshot {
  standing: Standing;
  /** When the vote was first cast. */
  at: number;
  /** Left out when full. */
  weight?: number;
  /** The week of sign-up, counted from 1970. */
  week?: number;
  /** This is the account's first vote ever. */
  first?: true;
  network?: string;
  asn?: number;
  device?: string;
}

const WEEK = 7 * DAY;
export const PROVEN_AGE = WEEK;
const PROVEN_KARMA = 20;
const MEMBER_AGE = 3 * DAY;
const DAYS_WITHOUT_JOINING = 5;
const ENOUGH_REGULARS = 20;
const YOUNG_SITE = 4 * PROVEN_AGE;

/** Nobody can be older than the site, so a young site asks for less. */
function requirements(maturity: Maturity, now: number): { age: number; membership: number; days: number } {
  const siteAge = Math.max(0, now - maturity.siteSince);
  return {
    age: Math.min(PROVEN_AGE, siteAge / 4),
    membership: Math.min(MEMBER_AGE, siteAge / 4),
    days: Math.min(2, Math.floor(siteAge / DAY / 2)),
  };
}

const isFirstDay = (maturity: Maturity, now: number): boolean => now - maturity.siteSince < DAY;

function isProven(profile: VoterProfile, maturity: Maturity, now: number): boolean {
  const { age, days } = requirements(maturity, now);
  return now - profile.createdAt >= age && (profile.karma >= PROVEN_KARMA || profile.earlierVotingDays >= days);
}

/** The full rule, without the allowance for small subreddits. Nobody meets it on a site's first day. */
export function isRegular(profile: VoterProfile, maturity: Maturity, now: number): boolean {
  if (isFirstDay(maturity, now) || !isProven(profile, maturity, now)) return false;
  if (profile.earlierDaysHere >= DAYS_WITHOUT_JOINING) return true;
  const { membership, days } = requirements(maturity, now);
  const settledIn = profile.memberSince !== null && now - profile.memberSince >= membership;
  return settledIn && (profile.vouched || profile.earlierDaysHere >= days);
}

function newcomerWeight(profile: VoterProfile, maturity: Maturity, now: number): number {
  if (isFirstDay(maturity, now)) return FULL_WEIGHT;
  const grown = Math.min(1, Math.max(0, now - profile.createdAt) / requirements(maturity, now).age);
  return 50 + (profile.verified ? 25 : 0) + Math.floor(25 * grown);
}

export function snapshotVoter(profile: VoterProfile, origin: Origin, maturity: Maturity, now: number): VoterSnapshot {
  const proven = isProven(profile, maturity, now);
  const small = maturity.regulars < ENOUGH_REGULARS;
  const voter: VoterSnapshot = { standing: "regular", at: now };
  if (origin.device !== null) voter.device = origin.device;
  if (isRegular(profile, maturity, now) || (small && proven && profile.memberSince !== null)) return voter;

  if (origin.network !== null) voter.network = origin.network;
  if (origin.asn !== null) voter.asn = origin.asn;
  const weight = proven ? FULL_WEIGHT : newcomerWeight(profile, maturity, now);
  if (weight < FULL_WEIGHT) voter.weight = weight;
  if (small && now - maturity.siteSince < YOUNG_SITE) {
    voter.standing = "pioneer";
    return voter;
  }
  voter.standing = proven ? "visitor" : now - maturity.siteSince < WEEK ? "pioneer" : "newcomer";
  voter.week = Math.floor(profile.createdAt / WEEK);
  if (!profile.hasVoted) voter.first = true;
  return voter;
}

export const weightOf = (voter: VoterSnapshot): number => voter.weight ?? FULL_WEIGHT;

/**
 * Cast in a young site's small subreddit. Such a vote earns room under its cap and never waits, and only where it
 * came from can count against it.
 */
export const isSheltered = (voter: VoterSnapshot): boolean => voter.standing === "pioneer" && voter.week === undefined;
