// Who may become a regular is easy to fake, so what protects a subreddit is how few it admits in a day.
import { DAY, dayOf } from "../time.ts";

/** A subreddit is young until it has had this many regulars for this long. */
const FEWEST_REGULARS = 5;
const YOUTH = 28 * DAY;

/** An established subreddit admits this many regulars a day, and this share of those that it has. */
const ADMISSIONS = { base: 2, perRegular: 0.02 };

/** One shard's share of a subreddit's regulars. */
export interface Regulars {
  regulars: number;
  /** When the last of its first few was admitted. Null if they were provisioned, and so are of long standing. */
  since?: number | null;
}

/** A share, with how many the shard admitted on `day`. */
export interface Roll extends Regulars {
  day: number;
  admitted: number;
}

/** Which of how many shards. */
export interface Part {
  index: number;
  of: number;
}

export function isYoung(shares: Regulars[], now: number): boolean {
  const settled = shares.filter(({ since }) => now - (since ?? 0) >= YOUTH);
  return settled.reduce((sum, { regulars }) => sum + regulars, 0) < FEWEST_REGULARS;
}

/** Shards take turns to round up their fractions of the allowance, so that more shards do not admit more. */
function allowance({ regulars }: Roll, { index, of }: Part, day: number): number {
  const turn = ((day + index) * 0.618_034) % 1;
  return Math.floor(ADMISSIONS.base / of + ADMISSIONS.perRegular * regulars + turn);
}

/** What admitting one more regular changes besides their number, or null if there is no room today. */
export function admit(roll: Roll, young: boolean, part: Part, now: number): Partial<Roll> | null {
  if (young) return roll.regulars < FEWEST_REGULARS / part.of ? { since: now } : {};
  const day = dayOf(now);
  const admitted = roll.day === day ? roll.admitted : 0;
  return admitted < allowance({ ...roll, regulars: roll.regulars - admitted }, part, day)
    ? { day, admitted: admitted + 1 }
    : null;
}
