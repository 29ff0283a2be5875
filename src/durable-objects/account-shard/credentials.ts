import type { Refused } from "../../domain/errors.ts";
import type { ShardStore } from "./store.ts";

// Guessing is limited per address, so that a stranger cannot easily lock an account out, and more loosely overall,
// so that many addresses do not help.
const OVERALL_COST = 0.1;

/** Counts the attempt as a failure until `passAttempt`, so that guesses made at once are counted too. */
export function beginAttempt(store: ShardStore, id: number, address: string | null, now: number): Refused | null {
  return (
    store.throttles.charge("FAILED_LOGINS", `${id}:${address}`, now) ??
    store.throttles.charge("FAILED_LOGINS", `${id}`, now, OVERALL_COST)
  );
}

export function passAttempt(store: ShardStore, id: number, address: string | null): void {
  store.throttles.refund("FAILED_LOGINS", `${id}:${address}`);
  store.throttles.refund("FAILED_LOGINS", `${id}`, OVERALL_COST);
}
