import { unwrap } from "../../domain/errors.ts";
import { shardObject } from "../../durable-objects/account-shard/client.ts";
import { type LimitName, type Region, shardIn, shardRegions, shardsPerRegion } from "../../platform/settings.ts";
import { addressOf, type Caller, type Connection } from "../caller.ts";

/** For each continent, its regions from west to east with the longitude that parts them, then the nearest others. */
const NEAREST: Record<string, { regions: Region[]; meridian?: number }> = {
  NA: { regions: ["wnam", "enam", "sam"], meridian: -100 },
  SA: { regions: ["sam", "enam", "wnam"] },
  EU: { regions: ["weur", "eeur", "me", "enam"], meridian: 16 },
  AF: { regions: ["afr", "weur", "me", "eeur"] },
  AS: { regions: ["me", "apac", "eeur", "oc"], meridian: 62 },
  OC: { regions: ["oc", "apac", "wnam"] },
};

function regionNear(cf: Connection): Region | undefined {
  const offered = shardRegions();
  const { regions = [], meridian = Infinity } = NEAREST[cf?.continent ?? ""] ?? {};
  const preferred = Number(cf?.longitude) > meridian ? [...regions.slice(1, 2), ...regions] : regions;
  return preferred.find((region) => offered.includes(region)) ?? offered[Math.floor(Math.random() * offered.length)];
}

/** Where a new account lives, for good. */
export function chooseShard(cf: Connection): number {
  return shardIn(regionNear(cf), Math.floor(Math.random() * shardsPerRegion()));
}

/** Counts a request against its address, in the one shard that the address's hash names. */
export async function throttleAddress(caller: Caller, limit: LimitName, cost = 1): Promise<void> {
  const address = addressOf(caller);
  if (address === null) return;
  const index = Buffer.from(address, "base64url").readUInt32BE() % shardsPerRegion();
  unwrap(await shardObject(shardIn(shardRegions()[0], index)).throttle(limit, address, cost));
}
