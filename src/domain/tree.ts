import TinyQueue from "tinyqueue";
import { inOrder, type Position } from "./ranking.ts";

export const LEVELS_PER_PAGE = 10;
/** A page ends early after passing over this many stale entries. */
const SKIPS_PER_PAGE = 500;

export interface Sibling extends Position {
  /** Not a comment to show, only a position that a cursor may move past. */
  stale?: true;
}

/** A place in one parent's replies. */
export interface Start {
  parent: number;
  after: Position | null;
}

/** One parent's replies: those on the page, and the rest. `after` is where the rest begin. */
export interface Branch<Comment> extends Start {
  level: number;
  taken: { comment: Comment; replies: Branch<Comment> }[];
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

export interface Source<Comment> {
  /** Replies in order. They are read lazily, about `expected` at a time. */
  siblings(start: Start, expected: number): IteratorObject<Sibling, unknown>;
  /** Null when the page has no room for it. */
  take(id: number): Comment | null;
}

export interface Walk<Comment> {
  /** One for each start. */
  roots: [Branch<Comment>, ...Branch<Comment>[]];
  /** The branch that the next comment would have come from. */
  stoppedAt: Start | undefined;
}

/**
 * Chooses a page. Each branch offers one candidate at a time, so the work follows the page and not the thread.
 * A depth-first walk resumes with one start for each ancestor, the deepest first.
 */
export function walk<Comment extends { replies: number }>(
  source: Source<Comment>,
  order: Order,
  [start, ...ancestors]: [Start, ...Start[]],
  limit: number,
): Walk<Comment> {
  const queue = new TinyQueue<Branch<Comment> & Open>([], order.compare);
  let skips = 0;
  const advance = (branch: Branch<Comment>): Branch<Comment> => {
    for (;;) {
      const { done, value } = branch.rest.next();
      branch.next = done ? undefined : value;
      if (!branch.next?.stale || ++skips > SKIPS_PER_PAGE) break;
      branch.after = branch.next;
    }
    if (branch.next && branch.level <= order.levels) queue.push(branch as Branch<Comment> & Open);
    return branch;
  };
  const open = (from: Start, level: number, expected: number): Branch<Comment> => {
    const rest = expected > 0 ? source.siblings(from, expected) : [].values();
    return advance({ parent: from.parent, after: from.after, level, taken: [], next: undefined, rest });
  };

  const roots: Walk<Comment>["roots"] = [open(start, 1, limit + 1), ...ancestors.map((from, i) => open(from, -i, 1))];
  for (let count = 0; count < limit; count++) {
    const branch = queue.peek();
    const comment = branch && !branch.next.stale && source.take(branch.next.id);
    if (!comment) break;
    queue.pop();
    branch.after = branch.next;
    const replies = open({ parent: branch.next.id, after: null }, branch.level + 1, Math.min(comment.replies, 4));
    branch.taken.push({ comment, replies });
    advance(branch);
  }
  return { roots, stoppedAt: queue.peek() };
}

/** Each comment before its replies. */
export function inPageOrder<Comment>(branch: Branch<Comment>, into: Branch<Comment>["taken"] = []): typeof into {
  for (const node of branch.taken) {
    into.push(node);
    inPageOrder(node.replies, into);
  }
  return into;
}
