import { inOrder, KEY_NAMES, type KeyedPost, type Keys, type Position } from "./ranking.ts";

// A large site's `all` drops the posts that rank too low to be read, and floors say which those are. Each is set where
// enough newer posts rank above it. Those stay in every window longer, so ageing never brings a dropped post back into
// view. Only falling scores and deletions can, by leaving too few posts above a floor, which is then said to have eroded.

/** The site-wide ranking is read 1,000 deep. The rest is a margin for posts that fall or are deleted. */
const KEPT_PER_ORDERING = 1500;
/** A floor with fewer posts above it has eroded. What is left of the margin lasts while the ranking is refilled. */
const FEWEST_ABOVE = 1250;

/** Posts with ids below `before` matter site-wide only from this position up. */
interface Floor extends Position {
  before: number;
}

/** Each has floors of its own, so posts that rank high only at home crowd none out of the site-wide orderings. */
const ORDERINGS = ["new", ...KEY_NAMES] as const;
type Ordering = (typeof ORDERINGS)[number];

/** Each ordering's floors, newest and lowest first. */
export type Floors = Record<Ordering, Floor[]>;

const positionIn = (ordering: Ordering, id: number, keys: Keys): Position => ({
  id,
  key: ordering === "new" ? id : keys[ordering],
});
const reaches = (post: Position, floor: Position | undefined): boolean => !floor || inOrder(post, floor) <= 0;

/** The floor that applies to a post. No newer post has a higher one. */
export const floorAt = (floors: Floors | null, ordering: Ordering, id: number): Position | undefined =>
  floors?.[ordering].findLast(({ before }) => id < before);

export const reachesFloor = (floors: Floors | null, id: number, keys: Keys): boolean =>
  ORDERINGS.some((ordering) => reaches(positionIn(ordering, id, keys), floorAt(floors, ordering, id)));

/** Keeps the old floors that still hold, and adds one wherever twice as many posts as needed are above the last. */
function revise(newestFirst: KeyedPost[], ordering: Ordering, old: Floor[]): { floors: Floor[]; eroded: boolean } {
  const [floors, waiting] = [[] as Floor[], [...old]];
  let above: Position[] = [];
  let eroded = false;
  const keepOldFloors = (id: number): void => {
    while (waiting[0] && id < waiting[0].before) {
      const floor = waiting.shift() as Floor;
      const last = floors.at(-1);
      if (last && reaches(last, floor)) continue;
      const left = above.filter((post) => reaches(post, floor));
      if (left.length < FEWEST_ABOVE) eroded = true;
      else {
        floors.push(floor);
        above = left;
      }
    }
  };
  for (const post of newestFirst.map((keyed) => positionIn(ordering, keyed.id, keyed))) {
    keepOldFloors(post.id);
    if (!reaches(post, floors.at(-1)) || above.push(post) < 2 * KEPT_PER_ORDERING) continue;
    above = above.sort(inOrder).slice(0, KEPT_PER_ORDERING);
    floors.push({ ...(above.at(-1) as Position), before: post.id });
  }
  keepOldFloors(0);
  return { floors, eroded };
}

/** Floors only rise, unless one has eroded. */
export function reviseFloors(newestFirst: KeyedPost[], old: Floors | null): { floors: Floors; eroded: boolean } {
  const revised = ORDERINGS.map((ordering) => ({ ordering, ...revise(newestFirst, ordering, old?.[ordering] ?? []) }));
  const floors = Object.fromEntries(revised.map((one) => [one.ordering, one.floors])) as Floors;
  return { floors, eroded: revised.some(({ eroded }) => eroded) };
}
