import { SECOND } from "./time.ts";

// What the objects' outboxes and D1's have in common: one retry policy, and one way to say how far behind they are.

/** Short enough that a change arrives within five seconds of its receiver's return. */
const LONGEST_RETRY_DELAY = 3 * SECOND;

/** How long to wait after this many failures in a row: half a second, then doubling. */
export const retryDelay = (failures: number): number => Math.min((SECOND * 2 ** failures) / 4, LONGEST_RETRY_DELAY);

export interface Backlog {
  pending: number;
  /** How long the oldest has been due. */
  lagMs: number;
  /** The receivers with the most waiting to be tried again. */
  failing: { subject: string; tasks: number }[];
}
