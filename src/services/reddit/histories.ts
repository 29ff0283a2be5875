import { accountNamed } from "../../db/accounts.ts";
import { timeIdOf } from "../../domain/anchors.ts";
import { type ItemRef, timeOf } from "../../domain/ids.ts";
import { hot, type Window, WINDOW_SPANS } from "../../domain/ranking.ts";
import { writtenBy } from "../accounts/histories.ts";
import type { Caller } from "../caller.ts";
import { isListed, MAX_SKIPPED, readPageOfItems, viewOf } from "../items/read-many.ts";
import { limitingMisses } from "../lookups.ts";
import { readSlice, type Slice, type SliceRequest } from "./slice.ts";

/** How far down a history is searched for the items before an anchor. */
const DEPTH = 1000;
/** Scores live with the posts, so ranking a history costs a call for each item. */
const RANKED = 200;

const KEYS = {
  top: (score: number): number => score,
  controversial: (score: number): number => -score,
  hot,
};

export interface HistoryRequest extends SliceRequest {
  kinds: ("post" | "comment")[];
  sort: "new" | keyof typeof KEYS;
  t: Window;
}

type Scored = ItemRef & { score: number; createdAt: number };

/** Keeps no text, so that memory does not grow with what the account wrote. */
async function readScores(caller: Caller, written: ItemRef[]): Promise<Scored[]> {
  const { kept } = await readPageOfItems<Scored>(caller, written, {
    keep: (found, { post, item }) => {
      const { state, score, created_at } = viewOf(found);
      return state === "deleted" ? null : { post, item, score, createdAt: Date.parse(created_at) };
    },
  });
  return kept;
}

/** What an account wrote: all of it by time, or its newest items by score. */
export async function readAnchoredHistory(caller: Caller, name: string, request: HistoryRequest): Promise<Slice> {
  const { kinds, sort, t, anchor, limit } = request;
  const account = await limitingMisses(caller, () => accountNamed(name));
  if (sort === "new") {
    const below = anchor?.side === "after" ? timeIdOf(anchor) : undefined;
    const count = anchor?.side === "before" ? DEPTH : limit + MAX_SKIPPED + 1;
    return readSlice(caller, await writtenBy(account, kinds, count, below), request, true, isListed);
  }
  const since = Date.now() - WINDOW_SPANS[sort === "hot" ? "all" : t];
  const written = await writtenBy(account, kinds, RANKED);
  const inWindow = written.filter((ref) => timeOf(timeIdOf(ref)) > since);
  const keyOf = ({ score, createdAt }: Scored): number => KEYS[sort](score, createdAt);
  const ranked = (await readScores(caller, inWindow)).sort((a, b) => keyOf(b) - keyOf(a));
  return readSlice(caller, ranked, request, false, isListed);
}
