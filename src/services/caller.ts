import { timingSafeEqual } from "node:crypto";
import ipaddr from "ipaddr.js";
import { LRUCache } from "lru-cache";
import { isUnavailable, refuse, unwrap } from "../domain/errors.ts";
import { accountOfToken } from "../domain/ids.ts";
import type { Origin } from "../domain/integrity/standing.ts";
import type { AccountActor } from "../domain/permissions.ts";
import { requestViewer, shardOfToken } from "../durable-objects/account-shard/client.ts";
import type { ViewerRequest, Viewer } from "../durable-objects/account-shard/messages.ts";
import { env } from "../env.ts";
import { digest, keyedHash } from "../platform/hashes.ts";
import type { LimitName } from "../platform/settings.ts";

/** Who is asking, as any family of routes can tell it. Nothing here has been verified. */
export interface Caller {
  token: string | null;
  /** Its address, device and `cf` are read on demand: each is a call into the runtime, and a cached read needs none. */
  request: Pick<Request, "headers" | "cf">;
}

/** What Cloudflare knows of the connection. */
export type Connection = Pick<IncomingRequestCfProperties, "asn" | "continent" | "longitude"> | undefined;

export const connectionOf = ({ request }: Caller): Connection => request.cf as Connection;

interface Hashed {
  address: string | null;
  network: string | null;
}

const LOCAL: Hashed = { address: null, network: null };
const hashedAddresses = new LRUCache<string, Hashed>({ max: 25_000 });

const shortHash = (purpose: string, text: string): string => keyedHash(purpose, text).toString("base64url", 0, 9);

const LOOPBACK_V6 = ipaddr.parse("::1").toByteArray().join();
const MAPPED_V4 = ipaddr.IPv6.parseCIDR("::ffff:0:0/96");

/** Callers whose address cannot be read all count as one. `ipaddr.process` does the same at three times the cost. */
function bytesOf(ip: string): number[] {
  try {
    if (!ip.includes(":")) return ipaddr.IPv4.parse(ip).toByteArray();
    const address = ipaddr.IPv6.parse(ip);
    return address.toByteArray().slice(address.match(MAPPED_V4) ? 12 : 0);
  } catch {
    return [];
  }
}

/** One IPv6 subscriber has a whole /64, so that counts as one address. Networks are a /24 or a /48. */
function hashAddress(ip: string): Hashed {
  const bytes = bytesOf(ip);
  if (bytes.length === 4 ? bytes[0] === 127 : bytes.join() === LOOPBACK_V6) return LOCAL;
  const [address, network] = bytes.length === 4 ? [4, 3] : [8, 6];
  return {
    address: shortHash("address", bytes.slice(0, address).join()),
    network: shortHash("network", bytes.slice(0, network).join()),
  };
}

function hashed({ request }: Caller): Hashed {
  const ip = request.headers.get("cf-connecting-ip");
  if (ip === null) return LOCAL;
  const known = hashedAddresses.get(ip);
  if (known) return known;
  const made = hashAddress(ip);
  hashedAddresses.set(ip, made);
  return made;
}

/** A keyed hash, or null for a local caller, who is exempt from per-address rules. */
export const addressOf = (caller: Caller): string | null => hashed(caller).address;

export function originOf(caller: Caller): Origin {
  const { network } = hashed(caller);
  const deviceId = caller.request.headers.get("x-device-id");
  const device = deviceId ? shortHash("device", deviceId) : null;
  return { network, asn: network === null ? null : (connectionOf(caller)?.asn ?? null), device };
}

export function tokenOf({ token }: Caller): string {
  return unwrap(token ?? refuse("unauthenticated", "log in first, and send the token as Authorization: Bearer"));
}

export function isOperator({ token }: Caller): boolean {
  if (!token || !env.ADMIN_TOKEN || accountOfToken(token) !== null) return false;
  return timingSafeEqual(Buffer.from(digest(token)), Buffer.from(digest(env.ADMIN_TOKEN)));
}

export function requireOperator(caller: Caller): void {
  if (isOperator(caller)) return;
  const code = accountOfToken(caller.token ?? "") === null ? "unauthenticated" : "forbidden";
  unwrap(refuse(code, env.ADMIN_TOKEN ? "this route takes the operator's token" : "the operator's routes are closed"));
}

/**
 * The account behind a read. A bad token is refused. It is null for anyone anonymous, and also while the account's
 * shard is down, so that public pages still load.
 */
export async function viewerOf(caller: Caller, wanted: Omit<ViewerRequest, "token"> = {}): Promise<Viewer | null> {
  if (caller.token === null || isOperator(caller)) return null;
  try {
    return unwrap(await requestViewer({ token: caller.token, ...wanted }));
  } catch (error) {
    if (isUnavailable(error)) return null;
    throw error;
  }
}

/**
 * Authenticates and rate-limits a change. The account's next reads of `scopes` skip the caches. With `subreddit`, the
 * actor says whether it is banned there, and whether it is a regular.
 */
export async function authenticateWrite(
  caller: Caller,
  scopes: string[],
  limit: LimitName = "CHANGES",
  options: { subreddit?: string; cost?: number } = {},
): Promise<AccountActor> {
  const token = tokenOf(caller);
  return unwrap(await shardOfToken(token).permit(token, limit, scopes, options));
}
