import { MAX_ITEMS_BYTES } from "../../services/items/read-many.ts";
import type { Thing } from "./things.ts";

/** As encoded without `raw_json`, when each of three characters grows by up to four bytes. */
function sizeOf(thing: Thing): number {
  const json = JSON.stringify(thing);
  return Buffer.byteLength(json) + 4 * (json.length - json.replace(/[&<>]/g, "").length);
}

/** Renders entries in order until a reply is full. Any one of them fits. */
export function thingsThatFit<Entry>(entries: Entry[], render: (entry: Entry) => Thing): Thing[] {
  const things: Thing[] = [];
  let bytes = 0;
  for (const entry of entries) {
    const thing = render(entry);
    bytes += sizeOf(thing);
    if (bytes > MAX_ITEMS_BYTES && things.length > 0) break;
    things.push(thing);
  }
  return things;
}
