import { finishCard } from "../../domain/content.ts";
import { firstIdAt, timeOf } from "../../domain/ids.ts";
import { mergeSorted } from "../../domain/merge.ts";
import { inOrder, type Position, WINDOW_SPANS, WINDOWS } from "../../domain/ranking.ts";
import { SECOND, tickOf } from "../../domain/time.ts";
import type { SliceEntry, SliceQuery } from "./messages.ts";
import { listsOf, type PastState, SNAPSHOT_DEPTH } from "./moves.ts";
import type { RankingStore } from "./store.ts";

/** Balanced's rounds draw on this many of a subreddit's hottest posts, which bounds the cost of counting to a round. */
const ROUNDS_DEPTH = 100;
/** In characters, and three times the usual card. A merge holds hundreds of slices, so one of longer cards ends early. */
const CARD_ALLOWANCE = 2500;

interface Ranked extends Position {
  stood?: PastState;
  round?: number;
}

const isAfter = (after: Position | null, position: Position): boolean => !after || inOrder(after, position) < 0;

/** The ordering as it was at the query's tick, with the posts that have entered it since. */
function* pinnedOrder(
  { sql, moves }: RankingStore,
  query: SliceQuery,
  after: Position | null,
): Generator<Ranked, void> {
  const { sort, window, tick, count } = query;
  if (sort === "new") return yield* mergeSorted(listsOf(sql, query, after, count), inOrder);
  const undo = (
    lists: Iterable<Position>[],
    moved: Map<number, PastState>,
    from: Position | null,
  ): Iterable<Ranked> => {
    const earlier = [...moved.values()].map((stood) => ({ key: stood[sort], id: stood.id, stood }));
    // Later places are dropped after the merge, so that no list is read past the end of the page.
    return mergeSorted<Ranked>([...lists, earlier.filter((post) => isAfter(from, post)).sort(inOrder)], inOrder).filter(
      (post) => post.stood || !moved.has(post.id),
    );
  };
  const snapshot = moves.snapshotAfter(tick, sort);
  if (snapshot) {
    const lists = snapshot.lists.slice(0, WINDOWS.indexOf(window) + 1);
    const [end] = lists.flatMap((list) => list[SNAPSHOT_DEPTH - 1] ?? []).sort(inOrder);
    const rest = lists.map((list) => list.filter((post) => isAfter(after, post)));
    for (const post of undo(rest, moves.since(tick, snapshot.id), after)) {
      if (end && isAfter(end, post)) break;
      yield post;
    }
    if (!end) return;
    if (isAfter(after, end)) after = end;
  }
  const present = undo(listsOf(sql, query, after, count), moves.since(tick), after);
  // A post that has gone keeps its round. Elsewhere, leaving it out here saves looking for its card.
  for (const post of present) if (typeof query.part === "number" || !post.stood?.isGone) yield post;
}

/** Numbers the last week's posts among the hottest. One that entered since the tick shares a round, so it shifts none. */
function* rounds(store: RankingStore, query: SliceQuery): Generator<Ranked & { round: number }, void> {
  const since = query.tick * SECOND - WINDOW_SPANS.week;
  let [round, depth] = [0, 0];
  for (const post of pinnedOrder(store, query, null)) {
    const isRecent = timeOf(post.id) >= since;
    if (isRecent) yield { ...post, round };
    if (post.stood?.isNew) continue;
    if (isRecent) round++;
    if (++depth === ROUNDS_DEPTH) return;
  }
}

function orderOf(store: RankingStore, query: SliceQuery, now: number): Iterator<Ranked, void> {
  const { sort, window, part, after } = query;
  if (typeof part === "number")
    return rounds(store, query).filter((post) => post.round > part || (post.round === part && isAfter(after, post)));
  const order = pinnedOrder(store, query, after);
  if (part === "rest") {
    const inRounds = new Set(rounds(store, { ...query, part: 0 }).map(({ id }) => id));
    return order.filter(({ id }) => !inRounds.has(id));
  }
  // Filtering by time means that a band that is pruned late does no harm.
  const oldest = sort === "hot" || sort === "new" ? 0 : firstIdAt(now - WINDOW_SPANS[window] + 1);
  return order.filter(({ id }) => id >= oldest);
}

/** Part of one ordering as it was at the query's tick, without posts that have since gone or expired. */
export function readSlice(store: RankingStore, query: SliceQuery, now: number): SliceEntry[] {
  const order = orderOf(store, query, now);
  // A first page shows the scores that its order came from. Later pages are read later, and show today's.
  const isFirstPage = tickOf(now) - query.tick <= 1;
  const entries: SliceEntry[] = [];
  let room = query.count * CARD_ALLOWANCE;
  while (entries.length < query.count) {
    // Not `take`, which would close the iterator.
    const wanted = Array.from({ length: query.count - entries.length }, () => order.next().value ?? []).flat();
    if (wanted.length === 0) break;
    const cards = store.cards.find(wanted.map(({ id }) => id));
    for (const { stood, ...place } of wanted) {
      const row = cards.get(place.id);
      const shown = isFirstPage && !stood?.isNew ? stood?.shown : undefined;
      if (!row?.card) continue;
      const entry = { ...place, json: finishCard(row.card, shown ?? row.shown, row.numComments) };
      room -= entry.json.length;
      if (room < 0) return [...entries, { ...entry, isCut: true }];
      entries.push(entry);
    }
  }
  return entries;
}
