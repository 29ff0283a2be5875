import { unavailable } from "../../domain/errors.ts";
import { withRetries, withTimeout } from "../../platform/concurrency.ts";
import { logFailure } from "../../platform/log.ts";
import { usage } from "../../platform/usage.ts";

/** Calls an object, and turns any failure into a 503. `send` takes a fresh stub each time, since a failure breaks one. */
export async function callObject<Reply>(part: string, send: () => Promise<Reply>, idempotent: boolean): Promise<Reply> {
  const attempt = (): Promise<Reply> => {
    usage.objectCalls++;
    return withTimeout(send(), part);
  };
  try {
    return await withRetries(attempt, (error) => idempotent && (error as { retryable?: boolean }).retryable === true);
  } catch (error) {
    logFailure("object_call_failed", error, { part });
    throw unavailable(part);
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
