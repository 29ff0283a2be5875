import { SECOND } from "../../../src/domain/time.ts";

interface Entry {
  body: ArrayBuffer;
  headers: [string, string][];
  expiresAt: number;
}

const urlOf = (key: string | Request): string => (typeof key === "string" ? key : key.url);

/** In memory, since the local runtime's cache is an object on the site's own thread, and ignores the clock's jumps. */
class MemoryCache {
  readonly #entries = new Map<string, Entry>();

  async put(key: string | Request, response: Response): Promise<void> {
    const seconds = Number(/max-age=(\d+)/.exec(response.headers.get("cache-control") ?? "")?.[1] ?? 0);
    const [body, headers] = [await response.arrayBuffer(), [...response.headers]];
    this.#entries.set(urlOf(key), { body, headers, expiresAt: Date.now() + seconds * SECOND });
  }

  async match(key: string | Request): Promise<Response | undefined> {
    const entry = this.#entries.get(urlOf(key));
    return entry && entry.expiresAt > Date.now() ? new Response(entry.body, { headers: entry.headers }) : undefined;
  }
}

/** The Cache API, which the isolates of one data centre share. */
export class DataCentreCaches {
  readonly default = new MemoryCache();
  readonly #named = new Map<string, MemoryCache>();

  async open(name: string): Promise<MemoryCache> {
    if (!this.#named.has(name)) this.#named.set(name, new MemoryCache());
    return this.#named.get(name)!;
  }
}
