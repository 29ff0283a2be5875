// Listings for clients that name their place by an item, not by a cursor.
import { type Anchor, beside } from "../../domain/anchors.ts";
import type { ItemRef } from "../../domain/ids.ts";
import type { Caller } from "../caller.ts";
import { type Item, MAX_SKIPPED, readPageOfItems, viewOf } from "../items/read-many.ts";

export interface SliceRequest {
  limit: number;
  anchor?: Anchor | undefined;
}

export interface Slice {
  items: Item[];
  /** How to go on: by a cursor, after an item, or not at all. */
  next: { cursor: string } | { after: ItemRef } | null;
}

const isLive = (item: Item): boolean => viewOf(item).state === "live";

/** Reads the items nearest the anchor, and gives them in the list's order. Only a history shows an author's removed items. */
export async function readSlice(
  caller: Caller,
  list: ItemRef[],
  { limit, anchor }: SliceRequest,
  newestFirst: boolean,
  shows = isLive,
): Promise<Slice> {
  const refs = beside(list, anchor, newestFirst);
  const keep = (item: Item): Item | null => (shows(item) ? item : null);
  const { kept, used } = await readPageOfItems(caller, refs.slice(0, limit + MAX_SKIPPED), { limit, keep });
  // Clients follow `next` even from a `before` page, so that has none.
  if (anchor?.side === "before") return { items: kept.reverse(), next: null };
  return { items: kept, next: used < refs.length ? { after: refs[used - 1] as ItemRef } : null };
}
