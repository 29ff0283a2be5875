export const ERROR_STATUS = {
  invalid: 400,
  invalid_cursor: 400,
  too_deep: 400,
  too_many: 400,
  unauthenticated: 401,
  wrong_password: 401,
  forbidden: 403,
  banned: 403,
  not_a_member: 403,
  locked: 403,
  not_found: 404,
  no_such_subreddit: 404,
  item_gone: 404,
  taken: 409,
  conflict: 409,
  too_large: 413,
  rate_limited: 429,
  challenge_required: 429,
  internal: 500,
  unavailable: 503,
} as const;

export type ErrorCode = keyof typeof ERROR_STATUS;

interface Details {
  field?: string;
  /** In seconds. */
  retryAfter?: number;
}

/** A refusal as a value, because error classes do not cross calls between objects. */
export interface Refused extends Details {
  refused: ErrorCode;
  message: string;
}

export class Refusal extends Error {
  readonly value: Refused;

  constructor(code: ErrorCode, message: string, details: Details = {}) {
    super(message);
    this.value = refuse(code, message, details);
  }
}

export function refuse(code: ErrorCode, message: string, details: Details = {}): Refused {
  return { refused: code, message, ...details };
}

export function isRefused(outcome: unknown): outcome is Refused {
  return typeof outcome === "object" && outcome !== null && "refused" in outcome;
}

/** Throws a refusal, and passes anything else through. */
export function unwrap<T>(outcome: T | Refused): T {
  if (isRefused(outcome)) throw new Refusal(outcome.refused, outcome.message, outcome);
  return outcome;
}

/** The reverse of `unwrap`, for a `catch`. */
export function asRefused(error: unknown): Refused {
  if (error instanceof Refusal) return error.value;
  throw error;
}

export function unavailable(part: string): Refusal {
  return new Refusal("unavailable", `${part} is unavailable; try again shortly`, { retryAfter: 2 });
}

export const isUnavailable = (error: unknown): boolean =>
  error instanceof Refusal && error.value.refused === "unavailable";

export const BAD_TOKEN = refuse("unauthenticated", "the bearer token is not valid; log in again");
export const noSuchItem = (kind: string): Refused => refuse("not_found", `there is no such ${kind}`);
export const noSuchSubreddit = (name: string): Refused =>
  refuse("no_such_subreddit", `there is no subreddit named ${name}`);
