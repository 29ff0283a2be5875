import { raw } from "hono/html";
import type { Child } from "hono/jsx";
import { MINUTE } from "../domain/time.ts";
import type { VoteValue } from "../domain/vote.ts";
import { peekCached, putCached } from "../platform/cache.ts";
import type { Viewed } from "../services/shared-page.ts";
import { htmlOf } from "./layout.tsx";

/** The part of an item that differs between viewers. */
export type Controls = (vote: VoteValue, isAuthor: boolean) => Child;

/** Marks where an item's controls go. Call it once for each item, in the page's order. */
export type PlaceControls = (authorId: string | null | undefined, controls: Controls) => Child;

interface Hole {
  authorId: number;
  controls: Controls;
  start: number;
  end: number;
  fillings: (Uint8Array | undefined)[];
}

/** Users' text is always escaped, so it can never hold an HTML comment. */
const HOLE = "<!--hole-->";

/** A page of items, rendered and encoded once. A viewer's copy swaps in controls where they voted or wrote. */
class SharedHtml {
  readonly bytes: Uint8Array;
  /** It also holds the parsed page, and the controls that viewers have needed. */
  readonly size: number;
  readonly #holes: Hole[] = [];

  constructor(pageSize: number, render: (place: PlaceControls) => Child) {
    const place: PlaceControls = (authorId, controls) => {
      this.#holes.push({ authorId: Number(authorId), controls, start: 0, end: 0, fillings: [] });
      return raw(HOLE);
    };
    let length = 0;
    const pieces = htmlOf(render(place))
      .split(HOLE)
      .map((between, index) => {
        length += Buffer.byteLength(between);
        const hole = this.#holes[index];
        if (!hole) return between;
        const usual = htmlOf(hole.controls(0, false));
        hole.start = length;
        hole.end = length += Buffer.byteLength(usual);
        return between + usual;
      });
    this.bytes = Buffer.from(pieces.join(""));
    this.size = 2 * (this.bytes.length + pageSize);
  }

  partsFor({ page, votes, viewer }: Viewed<unknown>): Uint8Array[] {
    if (!viewer) return [this.bytes];
    const voteOn = new Map(votes);
    const parts: Uint8Array[] = [];
    let sent = 0;
    for (const [index, hole] of this.#holes.entries()) {
      const [vote, isAuthor] = [voteOn.get(page.ids[index] ?? -1) ?? 0, hole.authorId === viewer.id];
      if (vote === 0 && !isAuthor) continue;
      const filling = (hole.fillings[vote + (isAuthor ? 4 : 1)] ??= Buffer.from(htmlOf(hole.controls(vote, isAuthor))));
      parts.push(this.bytes.subarray(sent, hole.start), filling);
      sent = hole.end;
    }
    return [...parts, this.bytes.subarray(sent)];
  }
}

/** Renders a shared page once for each `variant`, and again each minute so that "5 minutes ago" stays true. */
export function sharedHtml<Body>(
  viewed: Viewed<Body>,
  variant: string,
  render: (body: Body, place: PlaceControls) => Child,
): Uint8Array[] {
  const { page } = viewed;
  const key = `html ${page.serial} ${variant}`;
  const html =
    peekCached<SharedHtml>(key, MINUTE) ??
    putCached(key, new SharedHtml(page.size, (place) => render(page.parse(), place)));
  return html.partsFor(viewed);
}
