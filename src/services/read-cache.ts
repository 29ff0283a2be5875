// The isolate's one cache of what readers share: pages, items, feed slices and rendered HTML.
//
// An entry expires at the end of the second in which its load began, so one that is built from others adds no staleness.
// A reader who has just written to an entry's scope is given a new load, which is how authors see their own writes.
import { SECOND, tickOf } from "../domain/time.ts";
import type { ViewerRequest, Viewer } from "../durable-objects/account-shard/viewer.ts";
import { EVERYTHING, wroteTo } from "../durable-objects/account-shard/recent-writes.ts";
import { BriefCache } from "../platform/brief-cache.ts";
import { type Caller, isOperator } from "./caller.ts";
import { viewerOf } from "./viewer.ts";

/** Roughly in bytes. The rest of the isolate's 128 MB is for requests in flight. */
const BUDGET = 32_000_000;

/** Whether the reader wrote to a scope in the last seconds. */
export type Wrote = (scope: string) => boolean;

export interface Query<Value> {
  /** Starts with a word that names the kind of value. */
  key: string;
  /** The writes that change it. Without one, nobody skips the cache. */
  scope?: string;
  /** It is built from other entries, so even a new load may lack a recent write. */
  isDerived?: boolean;
  /** In milliseconds, for a value that may outlive its second. */
  lifetime?: number;
  load: (expired: Value | undefined, wrote: Wrote) => Promise<Value>;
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

const cache = new BriefCache<unknown>({ expiry: (at) => (tickOf(at) + 1) * SECOND, maxSize: BUDGET, sizeOf });

const expiryOf = (lifetime?: number): ((at: number) => number) | undefined =>
  lifetime === undefined ? undefined : (at): number => at + lifetime;

const NOTHING: Wrote = () => false;

export function readCached<Value>(
  { key, scope, lifetime, load }: Query<Value>,
  wrote = NOTHING,
): Value | Promise<Value> {
  const run = (expired: unknown): Promise<Value> => load(expired as Value | undefined, wrote);
  const isStale = scope !== undefined && wrote(scope);
  return (isStale ? cache.reload(key, run) : cache.get(key, run, expiryOf(lifetime))) as Value | Promise<Value>;
}

export const peekCached = <Value>(key: string, lifetime?: number): Value | undefined =>
  cache.peek(key, expiryOf(lifetime)) as Value | undefined;

export const putCached = <Value>(key: string, value: Value): Value => cache.set(key, value, Date.now()) as Value;

/** One request's reads. It asks the account's shard for the viewer once, while the first of them are loading. */
export class Reader {
  readonly caller: Caller;
  readonly viewer: Promise<Viewer | null>;
  readonly #request: Omit<ViewerRequest, "token">;
  #wrote: Wrote | undefined;

  constructor(caller: Caller, request: Omit<ViewerRequest, "token"> = {}) {
    this.caller = caller;
    this.#request = request;
    this.#wrote = caller.token === null ? NOTHING : undefined;
    this.viewer = viewerOf(caller, request);
    // A request may fail for another reason before it awaits the viewer.
    if (!this.#wrote) this.viewer.catch(() => {});
  }

  /** No shard notes the operator's writes, so the operator always reads afresh. */
  async wrote(): Promise<Wrote> {
    const recent = (await this.viewer)?.recent ?? (isOperator(this.caller) ? [EVERYTHING] : []);
    return (this.#wrote ??= (scope): boolean => wroteTo(recent, scope));
  }

  /** `shared`, unless the reader has just written to `scope`. A bad token is refused before any fault of the read. */
  async unlessWritten<Value>(
    scope: string,
    shared: Value | Promise<Value>,
    reload: (wrote: Wrote) => Value | Promise<Value>,
  ): Promise<Value> {
    if (shared instanceof Promise) shared.catch(() => {});
    const wrote = await this.wrote();
    return wrote(scope) ? reload(wrote) : shared;
  }

  read<Value>(query: Query<Value> & { scope: string }): Value | Promise<Value> {
    if (this.#wrote) return readCached(query, this.#wrote);
    // A load that this request begins comes after every write of the reader's that was acknowledged.
    let isFresh = false;
    const load: Query<Value>["load"] = (expired, wrote) => {
      isFresh = !query.isDerived;
      return query.load(expired, wrote);
    };
    const shared = readCached({ ...query, load });
    return this.unlessWritten(query.scope, shared, (wrote) => (isFresh ? shared : readCached(query, wrote)));
  }

  /** The viewer with their votes on these posts, or items of the thread. It asks again only if the first answer may lack some. */
  async viewerFor(ids: number[]): Promise<Viewer | null> {
    const [viewer, { thread, items, posts }] = [await this.viewer, this.#request];
    const asked = items ?? posts;
    if (!viewer || asked === ids) return viewer;
    if (ids.every((id) => (Array.isArray(asked) ? asked.includes(id) : id >= viewer.votesFrom))) return viewer;
    return (await viewerOf(this.caller, thread === undefined ? { posts: ids } : { thread, items: ids })) ?? viewer;
  }
}
