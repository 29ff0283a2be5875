import { unwrap, Refusal, unavailable } from "../../domain/errors.ts";
import { SECOND } from "../../domain/time.ts";
import { shardOfToken } from "../../durable-objects/account-shard/client.ts";
import { logFailure } from "../../platform/log.ts";
import { type Turnstile, turnstile } from "../../platform/settings.ts";
import { type Caller, authenticateWrite, tokenOf } from "../caller.ts";

/** What Turnstile's widget gave the client, and the host that the request came to. */
export interface Answer {
  response: string | null | undefined;
  hostname: string;
}

/** The widget's `action`. An answer given for one is refused for the other. */
export type ChallengeAction = "signup" | "session";

interface Verification {
  success: boolean;
  hostname?: string;
  action?: string;
  "error-codes"?: string[];
}

/** The other codes mean that the site or Turnstile is at fault, which another challenge would not mend. */
const CLIENT_FAULTS = ["missing-input-response", "invalid-input-response", "timeout-or-duplicate"];
const LONGEST_RESPONSE = 2048;

/** For the widget. Null when challenges are off. */
export const challengeSiteKey = (): string | null => turnstile()?.siteKey ?? null;

async function verify({ secret, verifyUrl }: Turnstile, response: string): Promise<Verification> {
  try {
    const body = new URLSearchParams({ secret, response });
    const reply = await fetch(verifyUrl, { method: "POST", body, signal: AbortSignal.timeout(5 * SECOND) });
    const verification = await reply.json<Verification>();
    const codes = verification["error-codes"] ?? [];
    if (verification.success || codes.some((code) => CLIENT_FAULTS.includes(code))) return verification;
    throw new Error(`Turnstile answered ${reply.status} ${codes.join()}`);
  } catch (error) {
    logFailure("challenge_unverified", error);
    throw unavailable("the challenge service");
  }
}

/** Does nothing when challenges are off. While Turnstile is down it refuses, or an outage would let every bot in. */
export async function requireAnswer({ response, hostname }: Answer, action: ChallengeAction): Promise<void> {
  const settings = turnstile();
  if (!settings) return;
  const again = (why: string): Refusal => new Refusal("challenge_required", why, { retryAfter: 1 });
  if (!response) throw again("complete the challenge first");
  const verification = response.length <= LONGEST_RESPONSE ? await verify(settings, response) : null;
  if (!verification?.success) throw again("the challenge's answer is wrong, used or expired; complete it again");
  if (verification.hostname !== hostname || verification.action !== action) {
    throw again(`the challenge must be completed on ${hostname}, with the action "${action}"`);
  }
}

/** Lets an account that was stopped for voting like a script go on. */
export async function passChallenge(caller: Caller, answer: Answer): Promise<void> {
  await authenticateWrite(caller, []);
  await requireAnswer(answer, "session");
  const token = tokenOf(caller);
  unwrap(await shardOfToken(token).passChallenge(token));
}
