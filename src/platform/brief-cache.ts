import { waitUntil } from "cloudflare:workers";
import { LRUCache } from "lru-cache";
import { withTimeout } from "./concurrency.ts";

interface Options<Value> {
  /** When a value expires, given when its load began. */
  expiry: (loadedAt: number) => number;
  /** The bound on memory, roughly in bytes. Every cache shares the isolate's 128 MB with requests in flight. */
  maxSize: number;
  sizeOf: (value: Value) => number;
}

type Load<Value> = (expired: Value | undefined) => Promise<Value>;

/** An isolate's cache, in which concurrent misses share one load. A load that throws is not remembered. */
export class BriefCache<Value> {
  readonly #expiry: (loadedAt: number) => number;
  readonly #values: LRUCache<string, { value: Value; at: number }>;
  readonly #loading = new Map<string, { promise: Promise<Value>; at: number }>();

  constructor({ expiry, maxSize, sizeOf }: Options<Value>) {
    this.#expiry = expiry;
    this.#values = new LRUCache({ maxSize, sizeCalculation: ({ value }, key) => 200 + key.length + sizeOf(value) });
  }

  /** The value if it is held and has not expired. */
  peek(key: string, expiry = this.#expiry): Value | undefined {
    const held = this.#values.get(key);
    return held && expiry(held.at) > Date.now() ? held.value : undefined;
  }

  get(key: string, load: Load<Value>, expiry = this.#expiry): Value | Promise<Value> {
    const held = this.peek(key, expiry);
    if (held !== undefined) return held;
    const loading = this.#loading.get(key);
    return loading && expiry(loading.at) > Date.now() ? withTimeout(loading.promise, "a read") : this.reload(key, load);
  }

  /** Loads afresh, for a reader who must see a write of their own. */
  reload(key: string, load: Load<Value>): Promise<Value> {
    const at = Date.now();
    const promise = load(this.#values.peek(key)?.value).then((value) => this.set(key, value, at));
    const loading = { promise, at };
    const finish = (): boolean => this.#loading.get(key) === loading && this.#loading.delete(key);
    this.#loading.set(key, loading);
    // Others may be waiting on this load when its own client hangs up.
    waitUntil(promise.then(finish, finish));
    return promise;
  }

  set(key: string, value: Value, at: number): Value {
    if (at >= (this.#values.peek(key)?.at ?? 0)) this.#values.set(key, { value, at });
    return value;
  }
}
