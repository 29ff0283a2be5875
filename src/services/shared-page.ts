import type { OwnVote } from "../durable-objects/account-shard/messages.ts";
import { digest } from "../platform/hashes.ts";

// Quotes inside a JSON string are escaped, so users' text can never match these.
const NO_VOTE = '"your_vote":0';
const VOTE_SLOT = '"your_vote": 0';
const SCORES = /"score":(-?\d+)/g;
const CURSORS = /"(?:next_cursor|more_replies_token)":"[^"]*"/g;

const [SPACE, MINUS, ONE] = [0x20, 0x2d, 0x31];
const encoder = new TextEncoder();
let pagesMade = 0;

/** A page of JSON, encoded once for every viewer. Each `your_vote` has a two-byte slot that a viewer's copy overwrites. */
export class SharedPage<Body> {
  /** The post or item behind each `your_vote`, in order. */
  readonly ids: number[];
  /** Of the post that it was read from, or 0. */
  readonly version: number;
  /** Names this page in the keys of what is made from it. */
  readonly serial = ++pagesMade;
  readonly #bytes: Uint8Array<ArrayBuffer>;
  #slots: Map<number, number> | undefined;
  #etag: string | undefined;

  constructor(json: string, ids: number[] = [], version = 0) {
    this.ids = ids;
    this.version = version;
    this.#bytes = encoder.encode(
      ids.length > 0 ? json.replaceAll(NO_VOTE, VOTE_SLOT) : json,
    ) as Uint8Array<ArrayBuffer>;
  }

  static encode<Body>(this: void, page: SharedPage<Body>): string {
    return `${JSON.stringify([page.ids, page.version])}\n${new TextDecoder().decode(page.#bytes)}`;
  }

  /** An expired page that has not changed is kept, and with it what was made from it. */
  static decode<Body>(this: void, text: string, expired: SharedPage<Body> | undefined): SharedPage<Body> {
    const end = text.indexOf("\n");
    const [ids, version] = JSON.parse(text.slice(0, end)) as [number[], number];
    return version > 0 && expired?.version === version ? expired : new SharedPage(text.slice(end + 1), ids, version);
  }

  get size(): number {
    return this.#bytes.length + 50 * this.ids.length;
  }

  /** It is weak, and ignores cursors, since they differ each time that they are made. */
  get etag(): string {
    return (this.#etag ??= `W/"${digest(this.#ascii().replace(CURSORS, "")).slice(0, 22)}"`);
  }

  bytes(votes: OwnVote[] = []): Uint8Array<ArrayBuffer> {
    let bytes = this.#bytes;
    for (const [id, value] of votes) {
      const slot = value === 0 ? undefined : (this.#slots ??= this.#findSlots()).get(id);
      if (slot === undefined) continue;
      if (bytes === this.#bytes) bytes = bytes.slice();
      bytes[slot] = value === 1 ? SPACE : MINUS;
      bytes[slot + 1] = ONE;
    }
    return bytes;
  }

  /** A copy in which `rescore` has set each item's score. It is this page itself if no score changes. */
  withScores(rescore: (id: number, score: number) => number): SharedPage<Body> {
    const [json, ids] = [new TextDecoder().decode(this.#bytes), this.ids.values()];
    const revised = json.replace(SCORES, (_, score) => `"score":${rescore(ids.next().value ?? -1, Number(score))}`);
    return revised === json ? this : new SharedPage(revised, this.ids);
  }

  parse(votes: OwnVote[] = []): Body {
    return JSON.parse(new TextDecoder().decode(this.bytes(votes))) as Body;
  }

  /** One character per byte, so that a place in the text is a place in the bytes. */
  #ascii(): string {
    return Buffer.from(this.#bytes.buffer).toString("latin1");
  }

  #findSlots(): Map<number, number> {
    const text = this.#ascii();
    let end = 0;
    return new Map(this.ids.map((id) => [id, (end = text.indexOf(VOTE_SLOT, end) + VOTE_SLOT.length) - 2]));
  }
}

/** A shared page, and what makes it one viewer's. */
export interface Viewed<Body> {
  page: SharedPage<Body>;
  votes: OwnVote[];
  viewer: { id: number; username: string } | null;
}

export const bodyOf = <Body>({ page, votes }: Viewed<Body>): Body => page.parse(votes);
