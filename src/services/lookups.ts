// Limits, by address, the reads that no cache can absorb: those that call many objects, and those that find nothing.
import { LRUCache } from "lru-cache";
import { unwrap, asRefused, isUnavailable, Refusal, type Refused } from "../domain/errors.ts";
import { SECOND } from "../domain/time.ts";
import { withTimeout } from "../platform/concurrency.ts";
import { throttleAddress } from "./accounts/placement.ts";
import { addressOf, type Caller, isOperator } from "./caller.ts";

/** So few calls are not worth another to count them. */
const FREE_CALLS = 3;
/** A name that is not known costs up to two object calls and a query of D1, which the whole site shares. */
const MISS_COST = 10;

/** Addresses that have asked for too many names that do not exist, and until when they must wait. */
const barred = new LRUCache<string, { refused: Refused; until: number }>({ max: 1000 });

/** Charges for object calls that a read is about to make. Reads go on uncounted while the counting shard is down. */
export async function chargeLookups(caller: Caller, calls: number): Promise<void> {
  if (calls <= FREE_CALLS || addressOf(caller) === null || isOperator(caller)) return;
  try {
    await withTimeout(throttleAddress(caller, "ADDRESS_LOOKUPS", calls), "the account store", SECOND / 2);
  } catch (error) {
    if (!isUnavailable(error)) throw error;
  }
}

/** Runs a read by name, and charges only if it finds nothing, so that a read which succeeds makes no extra call. */
export async function limitingMisses<Found>(
  caller: Caller,
  read: () => Promise<Found>,
  hasMisses?: (found: Found) => boolean,
): Promise<Found> {
  const bar = barred.size > 0 ? barred.get(addressOf(caller) ?? "") : undefined;
  if (bar && Date.now() < bar.until) unwrap(bar.refused);
  try {
    const found = await read();
    if (hasMisses?.(found)) await chargeMiss(caller);
    return found;
  } catch (error) {
    if (error instanceof Refusal && ["not_found", "no_such_subreddit"].includes(error.value.refused))
      await chargeMiss(caller);
    throw error;
  }
}

async function chargeMiss(caller: Caller): Promise<void> {
  const refused = await chargeLookups(caller, MISS_COST).catch(asRefused);
  if (!refused) return;
  barred.set(addressOf(caller) ?? "", { refused, until: Date.now() + (refused.retryAfter ?? 1) * SECOND });
  unwrap(refused);
}
