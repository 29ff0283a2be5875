import { refuse, type Refused } from "./errors.ts";
import { DAY, HOUR, MINUTE, SECOND } from "./time.ts";

/** A token bucket whose whole state is one number: the time at which it will be full again. */
export interface RateLimit {
  what: string;
  burst: number;
  /** Milliseconds to regain one token. */
  interval: number;
}

const PERIODS: Record<string, number> = { s: SECOND, min: MINUTE, hour: HOUR, day: DAY };

export function parseRateLimit(what: string, setting: string): RateLimit {
  const [, burst, count, unit = ""] = /^\s*([1-9]\d*)\s*,\s*([1-9]\d*)\s*\/\s*(s|min|hour|day)\s*$/.exec(setting) ?? [];
  const period = PERIODS[unit];
  if (period === undefined) throw new Error(`the limit on ${what} is "${setting}"; write it like "120, 2/s"`);
  return { what, burst: Number(burst), interval: period / Number(count) };
}

/** Takes `cost` tokens, or a full bucket if that is less, and returns the bucket's new state. */
export function spend(limit: RateLimit, fullAt: number, now: number, cost = 1): number | Refused {
  const next = Math.max(fullAt, now) + limit.interval * Math.min(cost, limit.burst);
  const wait = next - now - limit.burst * limit.interval;
  if (wait < 1) return next;
  const retryAfter = Math.ceil(wait / SECOND);
  return refuse("rate_limited", `too many ${limit.what}; try again in ${retryAfter} seconds`, { retryAfter });
}
