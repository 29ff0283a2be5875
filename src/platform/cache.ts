// The isolate's one cache of what requests share: pages, items, feed slices, rendered HTML and subreddits' settings.
//
// An entry expires at the end of the second in which its load began, so one that is built from others adds no staleness.
// Concurrent misses share one load. A load that throws is not remembered.
import { waitUntil } from "cloudflare:workers";
import { LRUCache } from "lru-cache";
import { tickOf } from "../domain/time.ts";
import { withTimeout } from "./concurrency.ts";
import { type Codec, loadShared } from "./edge-cache.ts";

/** Roughly in bytes. The rest of the isolate's 128 MB is for requests in flight. */
const BUDGET = 32_000_000;

export interface CacheQuery<Value> {
  /** Starts with a word that names the kind of value. */
  key: string;
  /** In milliseconds, for a value that may outlive its second. */
  lifetime?: number;
  /** For a public value that lasts one second, to share it with the data centre's other isolates. */
  codec?: Codec<Value> | undefined;
  load: (expired: Value | undefined) => Promise<Value>;
}

/** `at` is when the load began. */
interface Entry<Value> {
  value: Value;
  at: number;
}

/** An object that hides its contents gives a `size` of its own. */
function sizeOf(value: unknown): number {
  if (typeof value === "string") return 20 + 2 * value.length;
  if (typeof value !== "object" || value === null) return 8;
  if (value instanceof Uint8Array) return value.length;
  if (value instanceof Map) return sizeOf([...value]);
  return "size" in value
    ? Number(value.size)
    : Object.values(value).reduce((sum: number, part) => sum + sizeOf(part), 40);
}

const entries = new LRUCache<string, Entry<unknown>>({
  maxSize: BUDGET,
  sizeCalculation: ({ value }, key) => 200 + key.length + sizeOf(value),
});
const loads = new Map<string, Entry<Promise<unknown>>>();

const isCurrent = ({ at }: Entry<unknown>, lifetime: number | undefined): boolean =>
  lifetime === undefined ? tickOf(at) >= tickOf(Date.now()) : at + lifetime > Date.now();

export function peekCached<Value>(key: string, lifetime?: number): Value | undefined {
  const entry = entries.get(key);
  return entry && isCurrent(entry, lifetime) ? (entry.value as Value) : undefined;
}

export function putCached<Value>(key: string, value: Value, at = Date.now()): Value {
  if (at >= (entries.peek(key)?.at ?? 0)) entries.set(key, { value, at });
  return value;
}

/** Loads afresh, for a reader who must see a write of their own. */
export function reloadCached<Value>({ key, load }: CacheQuery<Value>): Promise<Value> {
  const at = Date.now();
  const value = load(entries.peek(key)?.value as Value | undefined).then((loaded) => putCached(key, loaded, at));
  const finish = (): boolean => loads.get(key)?.value === value && loads.delete(key);
  loads.set(key, { value, at });
  // Others may be waiting on this load when its own client hangs up.
  waitUntil(value.then(finish, finish));
  return value;
}

export function getCached<Value>(query: CacheQuery<Value>): Value | Promise<Value> {
  const value = peekCached<Value>(query.key, query.lifetime);
  if (value !== undefined) return value;
  const { key, lifetime, codec, load } = query;
  const loading = loads.get(key) as Entry<Promise<Value>> | undefined;
  if (loading && isCurrent(loading, lifetime)) return withTimeout(loading.value, "a read");
  return reloadCached(codec ? { key, load: (expired) => loadShared(key, codec, load, expired) } : query);
}
