import type { OwnVote } from "../durable-objects/account-shard/messages.ts";
import { digest } from "../platform/hashes.ts";

// Quotes inside a JSON string are escaped, so users' text can never match these.
const NO_VOTE = '"your_vote":0';
const VOTE_SLOT = '"your_vote": 0';
const SCORE = '"score":';
const CURSORS = /"(?:next_cursor|more_replies_token)":"[^"]*"/g;

type Bytes = Uint8Array<ArrayBuffer>;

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
  readonly #bytes: Bytes;
  #slots: Map<number, number> | undefined;
  #etag: string | undefined;

  constructor(json: string | Bytes, ids: number[] = [], version = 0) {
    this.ids = ids;
    this.version = version;
    this.#bytes =
      typeof json === "string"
        ? (encoder.encode(ids.length > 0 ? json.replaceAll(NO_VOTE, VOTE_SLOT) : json) as Bytes)
        : json;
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

  bytes(votes: OwnVote[] = []): Bytes {
    let bytes = this.#bytes;
    for (const [id, value] of votes) {
      const slot = value === 0 ? undefined : this.#slotOf(id);
      if (slot === undefined) continue;
      if (bytes === this.#bytes) bytes = bytes.slice();
      bytes[slot] = value === 1 ? SPACE : MINUS;
      bytes[slot + 1] = ONE;
    }
    return bytes;
  }

  /** A copy with another score for one item. It is this page itself if the score stays the same. */
  withScore(id: number, rescore: (id: number, score: number) => number): SharedPage<Body> {
    const slot = this.#slotOf(id);
    if (slot === undefined) return this;
    // An item's score comes just before its slot.
    const text = Buffer.from(this.#bytes.buffer);
    const start = text.lastIndexOf(SCORE, slot) + SCORE.length;
    const end = text.indexOf(",", start);
    const shared = text.toString("latin1", start, end);
    const score = `${rescore(id, Number(shared))}`;
    if (score === shared) return this;
    const bytes = new Uint8Array(text.length + score.length - shared.length);
    bytes.set(text.subarray(0, start));
    bytes.set(encoder.encode(score), start);
    bytes.set(text.subarray(end), start + score.length);
    const page = new SharedPage<Body>(bytes, this.ids);
    if (bytes.length === text.length) page.#slots = this.#slots;
    return page;
  }

  parse(votes: OwnVote[] = []): Body {
    return JSON.parse(new TextDecoder().decode(this.bytes(votes))) as Body;
  }

  /** One character per byte, so that a place in the text is a place in the bytes. */
  #ascii(): string {
    return Buffer.from(this.#bytes.buffer).toString("latin1");
  }

  #slotOf(id: number): number | undefined {
    return (this.#slots ??= this.#findSlots()).get(id);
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
