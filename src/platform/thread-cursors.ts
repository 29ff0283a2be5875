import { formatRef, parseRef, THE_POST } from "../domain/ids.ts";
import { COMMENT_SORTS, type CommentSort } from "../domain/ranking.ts";
import type { Start } from "../domain/tree.ts";
import { badCursor, cursorFormat } from "./cursors.ts";

export interface ThreadCursor extends Start {
  sort: CommentSort;
  /** The moment whose order to keep; see `Moves`. Without it, the present. */
  pin?: number;
}

const format = cursorFormat("sort", "parent", "key", "id", "pin");
const NO_POSITION = { key: 0, id: 0 };

/** In a tree, the start of a comment's replies needs no key or pin, so it skips the encryption. A page can have hundreds. */
export function sealThreadCursor(scope: string, post: number, { sort, parent, after, pin = 0 }: ThreadCursor): string {
  if (!after && scope === "tree") return `${sort}.${formatRef({ post, item: parent })}`;
  const { key, id } = after ?? NO_POSITION;
  return format.seal(`${scope}:${post}`, { sort: COMMENT_SORTS.indexOf(sort), parent, key, id, pin });
}

function open(
  scope: string,
  post: number,
  cursor: string,
): Omit<ThreadCursor, "sort"> & { sort: CommentSort | undefined } {
  const [sortName, id] = cursor.split(".");
  if (id === undefined) {
    const { sort, parent, pin, ...after } = format.open(`${scope}:${post}`, cursor);
    return { sort: COMMENT_SORTS[sort], parent, pin, after: after.id === NO_POSITION.id ? null : after };
  }
  const ref = parseRef(id);
  if (ref?.post !== post || scope === "flat") throw badCursor();
  return { sort: COMMENT_SORTS.find((known) => known === sortName), parent: ref.item, after: null };
}

/** A cursor remembers its sort, so a client may leave the sort out, but may not change it. */
export function openThreadCursor(
  scope: string,
  post: number,
  asked: CommentSort | undefined,
  cursor: string | undefined,
): ThreadCursor {
  if (cursor === undefined) return { sort: asked ?? "best", parent: THE_POST, after: null };
  const { sort, ...place } = open(scope, post, cursor);
  if (sort === undefined || sort !== (asked ?? sort)) throw badCursor();
  return { sort, ...place };
}
