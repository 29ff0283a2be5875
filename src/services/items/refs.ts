import { unwrap, noSuchItem } from "../../domain/errors.ts";
import { type ItemRef, kindOf, parseRef } from "../../domain/ids.ts";
import type { PostStatus } from "../../domain/messages.ts";
import { postObject } from "../../durable-objects/post/client.ts";

/** An id that is malformed, or of the other kind, names nothing. */
export function refOf(id: string, kind?: "post" | "comment"): ItemRef {
  const ref = parseRef(id);
  return unwrap(ref && kindOf(ref) === (kind ?? kindOf(ref)) ? ref : noSuchItem(kind ?? "item"));
}

export async function statusOf(ref: ItemRef): Promise<PostStatus> {
  return unwrap((await postObject(ref.post).statuses([]))?.post ?? noSuchItem(kindOf(ref)));
}
