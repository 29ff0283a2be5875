// Shares a public page among the isolates of one data centre, through the Cache API, so that its object is asked about
// once a second by each data centre rather than by each isolate.
//
// A copy is used only in the second in which its load began, like an isolate's own, so sharing adds no staleness. So all
// the isolates miss together as a second begins. The first leaves a claim, and the others wait for its copy.
import { waitUntil } from "cloudflare:workers";
import { tickOf } from "../domain/time.ts";
import { withTimeout } from "./concurrency.ts";
import { keyedHash } from "./hashes.ts";

/** A lookup stays within the data centre, so a slow one is not worth waiting for. */
const LOOKUP_TIMEOUT_MS = 25;
/** An isolate that waits for another's load looks this often, and this many times, before it makes its own. */
const [POLL_MS, MAX_POLLS] = [20, 20];
/** After this many seconds of nothing but misses, the isolate is alone, or the Cache API does nothing here. */
const MAX_MISSED_TICKS = 3;
/** Then it tries a few pages, in one second of this many. Every isolate picks the same one, so they find each other. */
const [RETRY_TICKS, RETRY_PAGES] = [60, 4];
/** What stands in for a copy while it is being loaded, and once that has failed. */
const [CLAIMED, FAILED] = ["claimed", "failed"];

/** The seconds with loads since the last hit, and the retries in the latest of them. */
let missed = { ticks: 0, tick: 0, lookups: 0 };

function isWorthAsking(tick: number): boolean {
  if (tick > missed.tick) missed = { ticks: missed.ticks + 1, tick, lookups: 0 };
  return missed.ticks <= MAX_MISSED_TICKS || (tick % RETRY_TICKS === 0 && missed.lookups++ < RETRY_PAGES);
}

export interface Codec<Value> {
  encode: (value: Value) => string;
  decode: (text: string, expired: Value | undefined) => Value;
}

/** A named cache cannot be fetched from outside. */
const open = (): Promise<Cache> => caches.open("upwell");

/** The site's secret keeps two sites on one domain apart. Seconds take turns, so a late copy replaces no newer one. */
const urlOf = (key: string, tick: number): string =>
  `https://upwell.invalid/${keyedHash("edge cache", key).toString("hex")}/${tick % 4}`;

async function read(url: string, tick: number): Promise<string | undefined> {
  const copy = await (await open()).match(url);
  if (copy?.headers.get("x-tick") === `${tick}`) return copy.text();
  await copy?.body?.cancel();
  return undefined;
}

async function find(url: string, tick: number): Promise<string | undefined> {
  for (let polls = 0; polls < MAX_POLLS; polls++) {
    const text = await withTimeout(read(url, tick), "the cache", LOOKUP_TIMEOUT_MS).catch(() => undefined);
    if (text !== CLAIMED) return text === FAILED ? undefined : text;
    await scheduler.wait(POLL_MS);
  }
  return undefined;
}

/** Each text is written once the one before it is stored. A failure only costs the others a load. */
async function store(url: string, tick: number, ...texts: (string | Promise<string>)[]): Promise<void> {
  const headers = { "cache-control": "max-age=2", "x-tick": `${tick}` };
  for (const text of texts) await (await open()).put(url, new Response(await text, { headers }));
}

/** Another isolate's copy of this second, or else a new load, which is offered to the others. */
export async function loadShared<Value>(
  key: string,
  codec: Codec<Value>,
  load: (expired: Value | undefined) => Promise<Value>,
  expired: Value | undefined,
): Promise<Value> {
  const tick = tickOf(Date.now());
  if (!isWorthAsking(tick)) return load(expired);
  const url = urlOf(key, tick);
  const text = await find(url, tick);
  if (text !== undefined) {
    missed.ticks = 0;
    return codec.decode(text, expired);
  }
  const value = load(expired);
  const copy = value.then(codec.encode).catch(() => FAILED);
  waitUntil(store(url, tick, CLAIMED, copy).catch(() => {}));
  return value;
}
