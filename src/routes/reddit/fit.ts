import { MAX_ITEMS_BYTES } from "../../services/items/read-many.ts";
import type { Thing } from "./things.ts";

/** As encoded without `raw_json`, when each of three characters grows by up to four bytes. */
function sizeOf(thing: Thing): number {
  const json = JSON.stringify(thing);
  return Buffer.byteLength(json) + 4 * (json.length - json.replace(/[&<>]/g, "").length);
}

/** Renders entries in order until a reply is full. It gives at least one: without its HTML, if that alone is too large. */
export function thingsThatFit<Entry>(entries: Entry[], render: (entry: Entry) => Thing): Thing[] {
  const things: Thing[] = [];
  let bytes = 0;
  for (const entry of entries) {
    const thing = render(entry);
    bytes += sizeOf(thing);
    if (bytes <= MAX_ITEMS_BYTES) things.push(thing);
    else if (things.length > 0) return things;
    else return [{ ...thing, data: { ...thing.data, [thing.kind === "t1" ? "body_html" : "selftext_html"]: null } }];
  }
  return things;
}
