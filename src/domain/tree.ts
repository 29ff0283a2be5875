import TinyQueue from "tinyqueue";
import { inOrder, type Position } from "./ranking.ts";

export const LEVELS_PER_PAGE = 10;
/** A page ends early after passing over this many stale entries. */
const SKIPS_PER_PAGE = 500;

/** Bounds the text that is read for one page, in characters. No response could hold more. */
const TEXT_PER_PAGE = 4_000_000;

export interface Sibling extends Position {
  /** Hidden ones included. */
  replies: number;
  /** Of its text, in characters. */
  length: number;
  /** Not a comment to show, only a position that a cursor may move past. */
  stale?: true;
}

/** A place in one parent's replies. */
export interface Start {
  parent: number;
  after: Position | null;
}

/** One parent's replies: those on the page, and the rest. `after` is where the rest begin. */
export interface Branch extends Start {
  level: number;
  taken: { id: number; replies: Branch }[];
  /** The first that is not on the page. */
  next: Sibling | undefined;
  rest: IteratorObject<Sibling, unknown>;
}

type Open = { level: number; next: Sibling };

export interface Order {
  levels: number;
  compare: (a: Open, b: Open) => number;
}

export const BEST_FIRST: Order = { levels: LEVELS_PER_PAGE, compare: (a, b) => inOrder(a.next, b.next) };
export const DEPTH_FIRST: Order = { levels: Infinity, compare: (a, b) => b.level - a.level };

/** A parent's replies in order. They are read lazily, about `expected` at a time. */
export type Siblings = (start: Start, expected: number) => IteratorObject<Sibling, unknown>;

export interface Walk {
  /** One for each start. */
  roots: [Branch, ...Branch[]];
  /** In the order chosen. A walk with a lower limit chooses the first of them. */
  chosen: number[];
  /** The branch that the next comment would have come from. */
  stoppedAt: Start | undefined;
}

/**
 * Chooses a page. Each branch offers one candidate at a time, so the work follows the page and not the thread.
 * A depth-first walk resumes with one start for each ancestor, the deepest first.
 */
export function walk(
  siblings: Siblings,
  order: Order,
  [start, ...ancestors]: [Start, ...Start[]],
  limit: number,
): Walk {
  const queue = new TinyQueue<Branch & Open>([], order.compare);
  let skips = 0;
  const advance = (branch: Branch): Branch => {
    for (;;) {
      const { done, value } = branch.rest.next();
      branch.next = done ? undefined : value;
      if (!branch.next?.stale || ++skips > SKIPS_PER_PAGE) break;
      branch.after = branch.next;
    }
    if (branch.next && branch.level <= order.levels) queue.push(branch as Branch & Open);
    return branch;
  };
  const open = (from: Start, level: number, expected: number): Branch => {
    const rest = expected > 0 ? siblings(from, expected) : [].values();
    return advance({ parent: from.parent, after: from.after, level, taken: [], next: undefined, rest });
  };

  const roots: Walk["roots"] = [open(start, 1, limit + 1), ...ancestors.map((from, i) => open(from, -i, 1))];
  const chosen: number[] = [];
  for (let text = 0; chosen.length < limit && text < TEXT_PER_PAGE;) {
    const branch = queue.peek();
    if (!branch || branch.next.stale) break;
    queue.pop();
    const { id, replies, length } = (branch.after = branch.next);
    chosen.push(id);
    text += length;
    branch.taken.push({ id, replies: open({ parent: id, after: null }, branch.level + 1, replies > 0 ? 4 : 0) });
    advance(branch);
  }
  return { roots, chosen, stoppedAt: queue.peek() };
}

/** Each comment before its replies. */
export function inPageOrder(branch: Branch, into: Branch["taken"] = []): typeof into {
  for (const node of branch.taken) {
    into.push(node);
    inPageOrder(node.replies, into);
  }
  return into;
}
