import type { Change, ModeratorAction } from "../../domain/changes.ts";
import { unwrap } from "../../domain/errors.ts";
import { type ItemRef, THE_POST } from "../../domain/ids.ts";
import { linksOf } from "../../domain/links.ts";
import { postObject } from "../../durable-objects/post/client.ts";
import { requireItemModerator, writerOn } from "../access.ts";
import type { Caller } from "../caller.ts";

/** The post applies the rules as it writes. */
async function change(ref: ItemRef, what: Change): Promise<void> {
  unwrap(await postObject(ref.post).change(ref.item, what));
}

export async function editItem(caller: Caller, ref: ItemRef, body: string): Promise<void> {
  const by = await writerOn(caller, ref);
  await change(ref, { action: "edit", by, body, links: ref.item === THE_POST ? linksOf({ url: null, body }) : [] });
}

export async function deleteItem(caller: Caller, ref: ItemRef): Promise<void> {
  await change(ref, { action: "delete", by: await writerOn(caller, ref) });
}

export async function moderateItem(caller: Caller, ref: ItemRef, action: ModeratorAction): Promise<void> {
  await change(ref, { action, by: await requireItemModerator(caller, ref) });
}
