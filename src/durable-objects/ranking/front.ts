// A front page from the site-wide ranking, in one call, by the posts' scores at home. It gives the exact page or none, and
// then the Worker merges the subreddits' own rankings.
import { floorAt } from "../../domain/floors.ts";
import { byRound, hot, inOrder, isAfter, type Position, roundCounter, WINDOW_SPANS } from "../../domain/ranking.ts";
import { SECOND } from "../../domain/time.ts";
import { OverBudget } from "./journal.ts";
import type { FrontQuery, SliceEntry, SliceQuery } from "./messages.ts";
import { entriesOf, oldestIn, pinnedOrder, type Ranked, take } from "./slices.ts";
import type { RankingStore } from "./store.ts";

/** Subreddits with no more posts than this between them are read whole. Those with more are found among all the posts. */
const FEW_POSTS = 500;
const MOST_SCANNED = 3000;
const MOST_MOVES = 10_000;

const IN_SUBREDDITS =
  "WHERE subreddit IS NOT NULL AND subreddit IN (SELECT value FROM json_each(?)) AND id >= ? LIMIT ?";
const HOMES = "SELECT cards.id, subreddit FROM json_each(?) AS wanted CROSS JOIN cards ON cards.id = wanted.value";

type Found = Ranked & { subreddit: string | null };

function sortFew(store: RankingStore, { sort, tick, after }: SliceQuery, bindings: [string, number, number]): Found[] {
  const moved = store.journal.since(tick, { mostMoves: MOST_MOVES });
  const found = store.cards.select(IN_SUBREDDITS, ...bindings).flatMap((row) => {
    const [{ id, subreddit }, stood] = [row, moved.get(row.id)];
    return row.live || stood ? { key: sort === "new" ? id : (stood ?? row)[sort], id, subreddit, stood } : [];
  });
  return found.filter((post) => isAfter(after, post)).sort(inOrder);
}

/** Every subreddit's posts in order, a few at a time, as far as it is known to be whole. */
function* scan(store: RankingStore, query: SliceQuery, floor: Position | undefined): Generator<Found, void> {
  const order = pinnedOrder(store, query, query.after, { isSiteWide: false, mostMoves: MOST_MOVES });
  for (let scanned = 0; scanned < MOST_SCANNED;) {
    const wanted = Math.max(query.count, scanned >> 2);
    const posts = take(order, wanted).filter((post) => !floor || !isAfter(floor, post));
    const rows = store.sql.all<Found>(HOMES, JSON.stringify(posts.map(({ id }) => id)));
    const homes = new Map(rows.map(({ id, subreddit }) => [id, subreddit]));
    for (const post of posts) yield { ...post, subreddit: homes.get(post.id) ?? null };
    if (posts.length < wanted && !floor) return;
    scanned = posts.length < wanted ? Infinity : scanned + wanted;
  }
  throw new OverBudget();
}

function postsOf(store: RankingStore, subreddits: string[], query: SliceQuery, now: number): IteratorObject<Found> {
  const oldest = oldestIn(query, now);
  const floor = floorAt(store.site.value.floors, query.sort, oldest);
  const bindings: [string, number, number] = [JSON.stringify(subreddits), oldest, FEW_POSTS + 1];
  const count = `SELECT count(*) AS posts FROM (SELECT 1 FROM cards ${IN_SUBREDDITS})`;
  if (!floor && Number(store.sql.first<{ posts: number }>(count, ...bindings)?.posts) <= FEW_POSTS)
    return sortFew(store, query, bindings).values();
  const wanted = new Set<string | null>(subreddits);
  return scan(store, query, floor).filter(({ id, subreddit }) => id >= oldest && wanted.has(subreddit));
}

/** The first round is in hot order as it comes. The others are known once no post of the last week can follow. */
function* balance(hottest: Iterable<Found>, tick: number): Generator<Ranked, void> {
  const lowest = hot(-Number.MAX_SAFE_INTEGER, tick * SECOND - WINDOW_SPANS.week);
  const counters = new Map<string | null, ReturnType<typeof roundCounter>>();
  const waiting: Ranked[] = [];
  for (const post of hottest) {
    const roundOf = counters.get(post.subreddit) ?? roundCounter(tick);
    counters.set(post.subreddit, roundOf);
    const round = roundOf(post.id, post.stood?.isNew);
    if (round === 0) yield { ...post, round };
    else waiting.push({ ...post, round });
    if (post.key < lowest) yield* waiting.splice(0).sort(byRound);
  }
  yield* waiting.sort(byRound);
}

export function readFront(store: RankingStore, front: FrontQuery, now: number): SliceEntry[] | null {
  const { subreddits, sort, after, ...rest } = front;
  try {
    const order =
      sort === "balanced"
        ? balance(postsOf(store, subreddits, { ...rest, sort: "hot", part: 0, after: null }, now), rest.tick).filter(
            (post) => !after || byRound(after, post) < 0,
          )
        : postsOf(store, subreddits, { ...rest, sort, after }, now);
    return entriesOf(store, order, front, now);
  } catch (error) {
    if (error instanceof OverBudget) return null;
    throw error;
  }
}
