import TinyQueue from "tinyqueue";

/** A stretch of a sorted list, and the way to the next stretch if there is one. */
export interface Run<Entry> {
  entries: Entry[];
  next: (() => Promise<Run<Entry>>) | null;
}

/** The first `count` entries of several sorted lists. A list is read further only when the merge has used it up. */
export async function mergeRuns<Entry>(
  runs: Run<Entry>[],
  compare: (a: Entry, b: Entry) => number,
  count: number,
): Promise<Entry[]> {
  const fronts = new TinyQueue<{ entry: Entry; run: Run<Entry>; index: number }>([], (a, b) =>
    compare(a.entry, b.entry),
  );
  const offer = (run: Run<Entry>, index: number): Promise<void> | undefined => {
    const entry = run.entries[index];
    if (entry === undefined) return run.next?.().then((further) => offer(further, 0));
    fronts.push({ entry, run, index });
    return undefined;
  };
  await Promise.all(runs.flatMap((run) => offer(run, 0) ?? []));
  const merged: Entry[] = [];
  for (let front = fronts.pop(); front; front = fronts.pop()) {
    if (merged.push(front.entry) === count) break;
    const reading = offer(front.run, front.index + 1);
    if (reading) await reading;
  }
  return merged;
}

/** Merges a few sorted lists, reading each only as far as the caller iterates. */
export function* mergeSorted<Entry>(
  lists: Iterable<Entry>[],
  compare: (a: Entry, b: Entry) => number,
): Generator<Entry, void> {
  const fronts = new TinyQueue<{ entry: Entry; rest: Iterator<Entry> }>([], (a, b) => compare(a.entry, b.entry));
  const offer = (rest: Iterator<Entry>): void => {
    const next = rest.next();
    if (!next.done) fronts.push({ entry: next.value, rest });
  };
  for (const list of lists) offer(list[Symbol.iterator]());
  for (let front = fronts.pop(); front; front = fronts.pop()) {
    yield front.entry;
    offer(front.rest);
  }
}
