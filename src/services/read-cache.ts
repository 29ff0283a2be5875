// Read-your-writes on top of the isolate's cache: a reader who has just written to an entry's scope is given a new load.
import type { ViewerRequest, Viewer } from "../durable-objects/account-shard/messages.ts";
import { EVERYTHING, LATE_WRITE, wroteTo } from "../domain/scopes.ts";
import { type CacheQuery, getCached, peekCached, reloadCached } from "../platform/cache.ts";
import { type Caller, isOperator, viewerOf } from "./caller.ts";

/** Whether the reader wrote to a scope in the last seconds. */
export type Wrote = (scope: string) => boolean;

export interface Query<Value> extends Omit<CacheQuery<Value>, "load"> {
  /** The writes that change it. Without one, nobody skips the cache. */
  scope?: string;
  /** It is built from other entries, so even a new load may lack a recent write. */
  isDerived?: boolean;
  load: (expired: Value | undefined, wrote: Wrote) => Promise<Value>;
}

const NOTHING: Wrote = () => false;

export function readCached<Value>(query: Query<Value>, wrote = NOTHING): Value | Promise<Value> {
  const read = query.scope !== undefined && wrote(query.scope) ? reloadCached : getCached;
  const { key, lifetime, codec, load } = query;
  return read<Value>({ key, lifetime, codec, load: (expired) => load(expired, wrote) });
}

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

  async wrote(): Promise<Wrote> {
    return this.#wroteBy(await this.viewer);
  }

  /** No shard notes the operator's writes, so the operator always reads afresh. */
  #wroteBy(viewer: Viewer | null): Wrote {
    const recent = viewer?.recent ?? (isOperator(this.caller) ? [EVERYTHING] : []);
    return (this.#wrote ??= recent.length === 0 ? NOTHING : (scope): boolean => wroteTo(recent, scope));
  }

  /** A bad token is refused before any fault of the read. */
  read<Value>(query: Query<Value> & { scope: string }): Value | Promise<Value> {
    if (this.#wrote) return readCached(query, this.#wrote);
    // A load that this request begins comes after every write of the reader's that was acknowledged, but a late one.
    let isFresh = false;
    const load: Query<Value>["load"] = (expired, wrote) => {
      isFresh = !query.isDerived;
      return query.load(expired, wrote);
    };
    const shared = peekCached<Value>(query.key, query.lifetime) ?? readCached({ ...query, load });
    if (shared instanceof Promise) shared.catch(() => {});
    return this.viewer.then((viewer) => {
      const wrote = this.#wroteBy(viewer);
      return wrote(query.scope) && (!isFresh || viewer?.recent.includes(LATE_WRITE))
        ? readCached(query, wrote)
        : shared;
    });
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
