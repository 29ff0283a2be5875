import { finishCard } from "../../domain/content.ts";
import { firstIdAt } from "../../domain/ids.ts";
import { mergeSorted } from "../../domain/merge.ts";
import {
  byRound,
  type FeedPosition,
  inOrder,
  isAfter,
  keyName,
  NO_ROUND,
  type Position,
  roundCounter,
  ROUNDS_DEPTH,
  WINDOW_SPANS,
  WINDOWS,
} from "../../domain/ranking.ts";
import { tickOf } from "../../domain/time.ts";
import { SNAPSHOT_DEPTH } from "./cards.ts";
import type { PastState } from "./journal.ts";
import type { SliceEntry, SliceQuery } from "./messages.ts";
import type { RankingStore } from "./store.ts";

/** In characters, and three times the usual card. A merge holds hundreds of slices, so one of longer cards ends early. */
const CARD_ALLOWANCE = 2500;

export type Ranked = FeedPosition & { stood?: PastState | undefined };

/** Unlike an iterator's own `take`, this leaves it open. */
export const take = (order: Iterator<Ranked, unknown>, count: number): Ranked[] =>
  Array.from({ length: count }, () => order.next()).flatMap((next) => (next.done ? [] : next.value));

/** Filtering by time means that a band that is pruned late does no harm. */
export const oldestIn = ({ sort, window }: SliceQuery, now: number): number =>
  sort === "hot" || sort === "new" ? 0 : Math.max(0, firstIdAt(now - WINDOW_SPANS[window] + 1));

/** The ordering as it was at the query's tick, with the posts that have entered it since. By default, the ranking's own. */
export function* pinnedOrder(
  store: RankingStore,
  query: SliceQuery,
  after: Position | null,
  { isSiteWide = store.isSiteWide, mostMoves = Infinity } = {},
): Generator<Ranked, void> {
  const { cards, journal } = store;
  const { sort, window, tick, count } = query;
  if (sort === "new") return yield* mergeSorted(cards.lists(query, isSiteWide, after, count), inOrder);
  const name = keyName(sort, isSiteWide);
  const undo = (
    lists: Iterable<Position>[],
    moved: Map<number, PastState>,
    from: Position | null,
  ): Iterable<Ranked> => {
    const earlier = [...moved.values()].map((stood) => ({ key: stood[name], id: stood.id, stood }));
    // Later places are dropped after the merge, so that no list is read past the end of the page.
    return mergeSorted<Ranked>([...lists, earlier.filter((post) => isAfter(from, post)).sort(inOrder)], inOrder).filter(
      (post) => post.stood || !moved.has(post.id),
    );
  };
  // Votes pay for snapshots, so only the ranking's own orderings have them.
  const snapshot = isSiteWide === store.isSiteWide && journal.snapshotAfter(tick, sort);
  if (snapshot) {
    const lists = snapshot.lists.slice(0, WINDOWS.indexOf(window) + 1);
    const [end] = lists.flatMap((list) => list[SNAPSHOT_DEPTH - 1] ?? []).sort(inOrder);
    const rest = lists.map((list) => list.filter((post) => isAfter(after, post)));
    for (const post of undo(rest, journal.since(tick, { snapshot: snapshot.id, mostMoves }), after)) {
      if (end && isAfter(end, post)) break;
      yield post;
    }
    if (!end) return;
    if (isAfter(after, end)) after = end;
  }
  const present = undo(cards.lists(query, isSiteWide, after, count), journal.since(tick, { mostMoves }), after);
  // A post that has gone keeps its round. Elsewhere, leaving it out here saves looking for its card.
  for (const post of present) if (typeof query.part === "number" || !post.stood?.isGone) yield post;
}

function* rounds(store: RankingStore, query: SliceQuery): Generator<Ranked & { round: number }, void> {
  const roundOf = roundCounter(query.tick);
  let depth = 0;
  for (const post of pinnedOrder(store, query, null)) {
    const round = roundOf(post.id, post.stood?.isNew);
    if (round !== NO_ROUND) yield { ...post, round };
    if (!post.stood?.isNew && ++depth === ROUNDS_DEPTH) return;
  }
}

function orderOf(store: RankingStore, query: SliceQuery, now: number): IteratorObject<Ranked, unknown> {
  const { part, after } = query;
  if (typeof part === "number")
    return rounds(store, query).filter((post) => post.round > part || (post.round === part && isAfter(after, post)));
  const order = pinnedOrder(store, query, after);
  if (part === "rest") {
    const inRounds = new Set(rounds(store, { ...query, part: 0 }).map(({ id }) => id));
    return order.filter(({ id }) => !inRounds.has(id));
  }
  const oldest = oldestIn(query, now);
  return order.filter(({ id }) => id >= oldest);
}

/** The first posts of an order with their cards, without those that have since gone. */
export function entriesOf(
  { cards }: RankingStore,
  posts: IteratorObject<Ranked, unknown>,
  { tick, edge, count }: Pick<SliceQuery, "tick" | "edge" | "count">,
  now: number,
  room = Infinity,
): SliceEntry[] {
  // A first page shows the scores that its order came from. Later pages are read later, and show today's.
  const isFirstPage = tickOf(now) - tick <= 1;
  const order = edge ? posts.filter((post) => !post.stood?.isNew || byRound(edge, post) < 0) : posts;
  const entries: SliceEntry[] = [];
  for (let wanted = take(order, count); wanted.length > 0; wanted = take(order, count - entries.length)) {
    const rows = cards.find(wanted.map(({ id }) => id));
    for (const { key, id, round, stood } of wanted) {
      const row = rows.get(id);
      const shown = isFirstPage && !stood?.isNew ? stood?.shown : undefined;
      if (!row?.card) continue;
      const entry = { key, id, round, json: finishCard(row.card, shown ?? row.shown, row.numComments) };
      if ((room -= entry.json.length) < 0) return [...entries, { ...entry, isCut: true }];
      entries.push(entry);
    }
  }
  return entries;
}

/** Part of one ordering as it was at the query's tick. */
export const readSlice = (store: RankingStore, query: SliceQuery, now: number): SliceEntry[] =>
  entriesOf(store, orderOf(store, query, now), query, now, query.count * CARD_ALLOWANCE);
