import type { CardView, PostView } from "../../domain/content.ts";
import { type ItemRef, THE_POST } from "../../domain/ids.ts";
import type { Caller } from "../caller.ts";
import { type Item, readPageOfItems } from "../items/read-many.ts";
import { peekCached, putCached } from "../read-cache.ts";
import type { Slice } from "./slice.ts";

/** Keyed by edit, so an entry is never stale. It is used only for a post that a feed has just shown as live. */
const keyOf = ({ post_id, edited_at }: PostView): string => `body ${post_id} ${edited_at}`;

const refOf = ({ post_id }: CardView): ItemRef => ({ post: Number(post_id), item: THE_POST });

/** A feed's cards hold the start of a long body. The rest comes from the post, for as many as fit in a reply. */
export async function withFullText(caller: Caller, cards: CardView[], next: Slice["next"]): Promise<Slice> {
  const known = cards.map((card) => (card.body_truncated ? peekCached<string>(keyOf(card), Infinity) : card.body));
  const unknown = cards.filter((_, i) => known[i] === undefined);
  const { kept, used } = await readPageOfItems({ ...caller, token: null }, unknown.map(refOf), {
    keep: ({ post }) => post,
  });
  for (const post of kept) if (post.body !== null) putCached(keyOf(post), post.body);
  const read = new Map(kept.map((post) => [post.post_id, post]));
  const fitting = used < unknown.length ? cards.slice(0, cards.indexOf(unknown[used] as CardView)) : cards;
  const items = fitting.flatMap((card, i): Item | [] => {
    const { body = null, edited_at, state } = read.get(card.post_id) ?? { ...card, body: known[i] };
    return state === "live" ? { post: { ...card, body, edited_at }, comment: null } : [];
  });
  return { items, next: fitting === cards ? next : { after: refOf(fitting.at(-1) as CardView) } };
}
