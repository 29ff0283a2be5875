import { env as bindings } from "cloudflare:workers";

export interface Env {
  // Each object's client gives its methods their types.
  ACCOUNT_SHARD: DurableObjectNamespace;
  POST: DurableObjectNamespace;
  RANKING: DurableObjectNamespace;
  DB: D1Database;
  [further: `DB_${number}`]: D1Database | undefined;
  CHECKS: Queue;
  [further: `CHECKS_${number}`]: Queue | undefined;
  SITE_SECRET?: string;
  ADMIN_TOKEN?: string;
  TURNSTILE_SECRET?: string;
  TURNSTILE_SITE_KEY: string;
  TURNSTILE_VERIFY_URL: string;
  HOME_REGION?: string;
  ACCOUNT_SHARDS: string;
  SHARD_REGIONS: string;
  VOTE_RETENTION_DAYS: string;
  LOG_SAMPLE: string;
  [limit: `LIMIT_${string}`]: string | undefined;
}

export const env = bindings as Env;
