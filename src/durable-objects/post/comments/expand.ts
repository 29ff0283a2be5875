// Trees for clients that ask for hidden comments by id. Whatever a page leaves out is named, and those names are
// fixed when the page is made, so following them never repeats a comment.
import { THE_POST } from "../../../domain/ids.ts";
import { MAX_LISTED, rangesWithout, type ReplyRange } from "../../../domain/reply-ranges.ts";
import { BEST_FIRST, inPageOrder, type Sibling, type Start, walk } from "../../../domain/tree.ts";
import type { Sql } from "../../shared/sql.ts";
import type { ExpandQuery, ExpandSort, Expansion, Hidden } from "../messages.ts";
import { anywhere, oldestFirst, SiblingOrder } from "./sibling-order.ts";
import type { PostStore } from "../store.ts";
import { choosePage, renderedBudget } from "./threads.ts";

/** How many ids a page lists before it falls back on ranges: for one parent, and at least for each. */
const LISTED = { most: MAX_LISTED / 2, least: 10 };
/** So many of a comment's replies come with it. The others compete with the rest of the thread. */
const EAGER_REPLIES = 5;
/** The parent of the comments that were asked for, wherever they really are. */
const ASKED = -1;

function* repliesTo(sql: Sql, sort: ExpandSort, start: Start, expected: number): Generator<Sibling, void> {
  if (sort !== "old") return yield* new SiblingOrder(sql, sort).siblings(start, expected);
  for (let above = 0, size = expected; ; size *= 2) {
    const rows = oldestFirst(sql, { parent: start.parent, above, upTo: Number.MAX_SAFE_INTEGER }, size);
    yield* rows;
    if (rows.length < size) return;
    above = (rows.at(-1) as Sibling).id;
  }
}

/** The ids that were asked for, opening ranges until there is a page of them or enough rows have been read. */
function openRanges(sql: Sql, { limit, wanted }: ExpandQuery): Hidden {
  const items = new Set(wanted?.items);
  let read = 0;
  const ranges = (wanted?.ranges ?? []).flatMap((range) => {
    if (items.size >= limit || read >= MAX_LISTED) return range;
    const found = oldestFirst(sql, range, limit).map(({ id }) => id);
    read += found.length;
    for (const id of new Set(found).difference(new Set(range.except))) items.add(id);
    const above = found[limit - 1];
    return above === undefined ? [] : { ...range, above, except: range.except.filter((item) => item > above) };
  });
  return { items: [...items], ranges };
}

export function expand(store: PostStore, query: ExpandQuery): Expansion {
  const wanted = openRanges(store.sql, query);
  const asked = anywhere(store.sql, wanted.items);
  const askedIds = new Set(wanted.items);
  // Each stub costs the client a request, so a page finishes a branch before it starts another. Keys here say only
  // which branch goes next: every branch stays in the order of the sort.
  const siblings = (start: Start, expected: number): IteratorObject<Sibling, undefined> => {
    if (start.parent === ASKED) return asked.values().map((row) => ({ ...row, key: -Number.MAX_VALUE }));
    const eager = start.parent === THE_POST ? 0 : EAGER_REPLIES;
    // A comment may be asked for along with its ancestor, and must still come once.
    return repliesTo(store.sql, query.sort, start, expected)
      .filter(({ id }) => !askedIds.has(id))
      .map((row, i) => (i < eager ? { ...row, key: Number.MAX_VALUE } : row));
  };
  const start = { parent: query.wanted ? ASKED : THE_POST, after: null };
  const {
    roots: [root],
    view,
  } = choosePage(store, renderedBudget(store, THE_POST), query.limit, (most) =>
    walk(siblings, BEST_FIRST, [start], most),
  );
  const page = inPageOrder(root);

  const hidden = new Map<number, Hidden>();
  const hide = (parent: number, items: number[], ranges: ReplyRange[] = []): void => {
    const known = hidden.get(parent) ?? { items: [], ranges: [] };
    known.items.push(...items);
    known.ranges.push(...ranges);
    hidden.set(parent, known);
  };
  let listed = 0;
  for (const { parent, taken, next, rest } of [root, ...page.map(({ replies }) => replies)]) {
    if (!next || parent === ASKED) continue;
    const room = Math.max(LISTED.least, Math.min(LISTED.most, MAX_LISTED - listed));
    const items = [next, ...rest.take(room)].map(({ id }) => id);
    const hasMore = items.splice(room).length > 0;
    listed += items.length;
    const given = [...taken, ...asked.filter((row) => row.parent === parent)];
    hide(parent, items, hasMore ? rangesWithout(parent, [...given.map(({ id }) => id), ...items]) : []);
  }
  for (const { parent, id } of asked.slice(root.taken.length)) hide(parent, [id]);
  for (const range of wanted.ranges) hide(range.parent, [], [range]);

  const items = page.map(({ id }) => id);
  return { comments: items.map(view), items, hidden };
}
