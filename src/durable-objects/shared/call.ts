import { unavailable } from "../../domain/errors.ts";
import { withTimeout } from "../../platform/concurrency.ts";
import { logFailure } from "../../platform/log.ts";
import { usage } from "../../platform/usage.ts";

const ATTEMPTS = 3;

function isRetryable(error: unknown): boolean {
  const { retryable, overloaded } = error as { retryable?: boolean; overloaded?: boolean };
  return retryable === true && overloaded !== true;
}

/** Calls an object, and turns any failure into a 503. `send` takes a fresh stub each time, since a failure breaks one. */
export async function callObject<Reply>(part: string, send: () => Promise<Reply>, idempotent: boolean): Promise<Reply> {
  for (let attempt = 1; ; attempt++) {
    try {
      usage.objectCalls++;
      return await withTimeout(send(), part);
    } catch (error) {
      if (!idempotent || attempt === ATTEMPTS || !isRetryable(error)) {
        logFailure("object_call_failed", error, { part });
        throw unavailable(part);
      }
      await scheduler.wait(Math.random() * 25 * 2 ** attempt);
    }
  }
}

/** An object's methods as its callers see them. */
export type Client<Methods> = {
  [Name in keyof Methods]: Methods[Name] extends (...args: infer Args) => infer Reply
    ? (...args: Args) => Promise<Awaited<Reply>>
    : never;
};

type Stub = Record<string, (...args: unknown[]) => Promise<unknown>>;

/** A typed client whose calls go through `callObject`. Methods named in `once` are not safe to repeat. */
export function clientOf<Methods>(part: string, stub: () => unknown, once: (keyof Methods)[] = []): Client<Methods> {
  const method =
    (name: string) =>
    (...args: unknown[]): Promise<unknown> =>
      callObject(part, () => (stub() as Stub)[name]!(...args), !once.includes(name as keyof Methods));
  return new Proxy({} as Client<Methods>, { get: (_, name: string) => method(name) });
}
