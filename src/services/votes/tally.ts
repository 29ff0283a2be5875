import { unwrap, noSuchItem } from "../../domain/errors.ts";
import { type ItemRef, kindOf } from "../../domain/ids.ts";
import { postObject } from "../../durable-objects/post/client.ts";
import type { ItemTally } from "../../durable-objects/post/tallies.ts";

export async function readTally(ref: ItemRef): Promise<ItemTally> {
  return unwrap((await postObject(ref.post).tally(ref.item)) ?? noSuchItem(kindOf(ref)));
}
