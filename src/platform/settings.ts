import { parseRateLimit, type RateLimit } from "../domain/rate-limit.ts";
import { DAY } from "../domain/time.ts";
import { env } from "../env.ts";

const LIMITED = {
  VOTES: "votes",
  UNCHALLENGED_VOTES: "votes without a challenge",
  COMMENTS: "comments",
  POSTS: "posts",
  SUBREDDITS: "new subreddits",
  CHANGES: "changes",
  RECOUNTS: "recounts of votes",
  PASSWORD_CHANGES: "password changes",
  FAILED_LOGINS: "failed log-ins",
  ADDRESS_SIGNUPS: "sign-ups from this address",
  ADDRESS_LOGINS: "log-ins from this address",
  ADDRESS_VOTES: "votes from this address",
  ADDRESS_LOOKUPS: "costly reads from this address",
} as const;

export type LimitName = keyof typeof LIMITED;

/** For a site whose own copy of wrangler.toml is older than these limits. */
export const FALLBACK_LIMITS: Partial<Record<LimitName, string>> = {
  RECOUNTS: "2000, 2/s",
  PASSWORD_CHANGES: "10, 10/hour",
  ADDRESS_LOOKUPS: "2000, 50/s",
};

const parsedLimits = new Map<LimitName, RateLimit>();

export function rateLimit(name: LimitName): RateLimit {
  const limit =
    parsedLimits.get(name) ?? parseRateLimit(LIMITED[name], env[`LIMIT_${name}`] ?? FALLBACK_LIMITS[name] ?? "");
  parsedLimits.set(name, limit);
  return limit;
}

export const SHARDS_PER_REGION = 100;

/** A shard's number is 100 times its region's place here, plus its index. Stored ids depend on this order. */
export const REGIONS = [undefined, "wnam", "enam", "sam", "weur", "eeur", "apac", "oc", "afr", "me"] as const;

export type Region = NonNullable<(typeof REGIONS)[number]>;

/** The regions in which Cloudflare creates both objects and D1 databases. */
const HOME_REGIONS: Region[] = ["wnam", "enam", "weur", "eeur", "apac", "oc"];

/** The location hint for every object but a regional shard. Any call may be an object's first, so each one carries it. */
export function homeRegion(): Region | undefined {
  const name = env.HOME_REGION;
  const region = HOME_REGIONS.find((known) => known === name);
  if (name && !region) throw new Error(`HOME_REGION is "${name}"; it must be one of ${HOME_REGIONS.join(", ")}`);
  return region;
}

function wholeNumber(name: "ACCOUNT_SHARDS" | "VOTE_RETENTION_DAYS", least: number, most: number): number {
  const value = Number(env[name]);
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw new Error(`${name} is "${env[name]}"; it must be a whole number from ${least} to ${most}`);
}

export const shardsPerRegion = (): number => wholeNumber("ACCOUNT_SHARDS", 1, SHARDS_PER_REGION);

export function shardRegions(): Region[] {
  return (env.SHARD_REGIONS.match(/[^\s,]+/g) ?? []).map((name) => {
    const region = REGIONS.find((known) => known === name);
    if (!region) throw new Error(`SHARD_REGIONS names "${name}"; the regions are${REGIONS.join(" ")}`);
    return region;
  });
}

export const shardIn = (region: Region | undefined, index: number): number =>
  REGIONS.indexOf(region) * SHARDS_PER_REGION + index;

/** The shards that new accounts go to. */
export function configuredShards(): number[] {
  const regions = shardRegions();
  return (regions.length > 0 ? regions : [undefined]).flatMap((region) =>
    Array.from({ length: shardsPerRegion() }, (_, index) => shardIn(region, index)),
  );
}

/** Infinite when votes are kept for good. */
export const voteRetention = (): number => wholeNumber("VOTE_RETENTION_DAYS", 0, 36_500) * DAY || Infinity;

let sample: number | undefined;

/** Every request reads this, so it never throws: a wrong value is for `checkSettings` to report. */
export const logSample = (): number => (sample ??= Number(env.LOG_SAMPLE));

export function siteSecret(): string {
  if (!env.SITE_SECRET || env.SITE_SECRET.length < 32)
    throw new Error("SITE_SECRET must be set, to 32 characters or more");
  return env.SITE_SECRET;
}

export interface Turnstile {
  secret: string;
  siteKey: string;
  verifyUrl: string;
}

/** Null when challenges are off. */
export function turnstile(): Turnstile | null {
  const { TURNSTILE_SECRET: secret, TURNSTILE_SITE_KEY: siteKey, TURNSTILE_VERIFY_URL: verifyUrl } = env;
  if (!secret) return null;
  if (!siteKey) throw new Error("TURNSTILE_SITE_KEY must be set along with TURNSTILE_SECRET, or nobody could sign up");
  return { secret, siteKey, verifyUrl };
}

/** Throws on the first setting that is wrong. */
export function checkSettings(): void {
  if (!(logSample() >= 0 && logSample() <= 1))
    throw new Error(`LOG_SAMPLE is "${env.LOG_SAMPLE}"; it must be from 0 to 1`);
  for (const name of Object.keys(LIMITED)) rateLimit(name as LimitName);
  for (const read of [homeRegion, shardsPerRegion, shardRegions, voteRetention, siteSecret, turnstile]) read();
}
