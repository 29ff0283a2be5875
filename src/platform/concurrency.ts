import { unavailable } from "../domain/errors.ts";
import { SECOND } from "../domain/time.ts";

export const TIMEOUT_MS = 10 * SECOND;
/** For a call that shares a batch with calls to other parts, which must not wait long for one that hangs. */
export const SHORT_TIMEOUT_MS = 2 * SECOND;
/** The same where giving up refuses a request, which still leaves the rest of its batch time to be answered. */
export const LOOKUP_TIMEOUT_MS = 4 * SECOND;

/**
 * Gives up on a call that hangs. A request that waits on another request's call needs this timer in any case:
 * with no I/O of its own, the runtime would cancel it as hung.
 */
export function withTimeout<T>(call: Promise<T>, part: string, timeoutMs = TIMEOUT_MS): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(unavailable(part)), timeoutMs);
    call.finally(() => clearTimeout(timer)).then(resolve, reject);
  });
}

/** Tries up to three times, after random and growing waits. Only for calls that are safe to repeat. */
export async function withRetries<T>(call: () => Promise<T>, isTransient: (error: unknown) => boolean): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await call();
    } catch (error) {
      // A retry would add to an overload.
      if (attempt === 3 || (error as { overloaded?: boolean }).overloaded || !isTransient(error)) throw error;
      await scheduler.wait(Math.random() * 25 * 2 ** attempt);
    }
  }
}

/** Runs `work` on `width` items at a time, and keeps the order of the results. */
export async function mapBounded<Item, Result>(
  items: Iterable<Item>,
  width: number,
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const waiting = [...items].entries();
  const results: Result[] = [];
  const worker = async (): Promise<void> => {
    for (const [index, item] of waiting) results[index] = await work(item);
  };
  await Promise.all(Array.from({ length: width }, worker));
  return results;
}

export function chunks<Item>(items: Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));
}
