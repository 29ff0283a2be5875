import { formatRef } from "../../domain/ids.ts";
import {
  COMMENTS_PER_FRAME,
  frameOf,
  ITEMS_PER_FRAME,
  SOCKETS_PER_ADDRESS,
  SOCKETS_PER_POST,
} from "../../domain/live.ts";
import { SECOND } from "../../domain/time.ts";
import type { CommentView, PostView } from "../../domain/views/items.ts";
import { logFailure } from "../../platform/log.ts";
import type { Watcher } from "./comments/table.ts";
import type { PostStore } from "./store.ts";
import { readItems } from "./comments/threads.ts";

/**
 * Tells the readers of one post what changed. It watches the store only while a socket is open, and it stores nothing:
 * the first change starts a one-second timer, and between changes the object hibernates with its sockets open. If the
 * object is reset, its sockets close, and their clients read the thread again.
 */
export class Audience implements Watcher {
  readonly #state: DurableObjectState;
  readonly #store: PostStore;
  /** As they were when the last frame was sent. */
  #post: PostView | undefined;
  #comments = new Map<number, CommentView | undefined>();
  #scores = new Map<number, number | undefined>();
  #leftOut = false;
  #isDue = false;

  constructor(state: DurableObjectState, store: PostStore) {
    this.#state = state;
    this.#store = store;
    if (state.getWebSockets().length > 0 && store.exists) this.#watch();
  }

  /** `address` is a keyed hash, or null for a local reader. */
  admit(address: string | null): Response {
    if (!this.#store.exists) return new Response(null, { status: 404 });
    const isFull =
      this.#open().length >= SOCKETS_PER_POST ||
      (address !== null && this.#open(address).length >= SOCKETS_PER_ADDRESS);
    if (isFull) return new Response(null, { status: 429 });
    const { 0: client, 1: server } = new WebSocketPair();
    this.#state.acceptWebSocket(server, address === null ? [] : [address]);
    this.#state.setWebSocketAutoResponse(new WebSocketRequestResponsePair("ping", "pong"));
    if (!this.#store.comments.watcher) this.#watch();
    return new Response(null, { status: 101, webSocket: client });
  }

  changing(item: number, what: "new" | "content" | "score"): void {
    const note = <Value>(held: Map<number, Value | undefined>, most: number, read: () => Value | undefined): void => {
      if (held.has(item)) return;
      if (held.size >= most) this.#leftOut = true;
      else held.set(item, what === "new" ? undefined : read());
    };
    if (what !== "content") note(this.#scores, ITEMS_PER_FRAME, () => this.#store.comments.locate([item])[0]?.shown);
    if (what !== "score") note(this.#comments, COMMENTS_PER_FRAME, () => this.#view(item));
  }

  advanced(): void {
    if (!this.#isDue) setTimeout(() => this.#send(), SECOND);
    this.#isDue = true;
  }

  #open(address?: string): WebSocket[] {
    return this.#state.getWebSockets(address).filter(({ readyState }) => readyState === WebSocket.OPEN);
  }

  #view(item: number): CommentView | undefined {
    return readItems(this.#store, [item], false).comments[0];
  }

  #watch(): void {
    this.#post = readItems(this.#store, [], false).post;
    this.#store.comments.watcher = this;
  }

  #send(): void {
    const [sockets, views, scores, leftOut] = [this.#open(), this.#comments, this.#scores, this.#leftOut];
    [this.#isDue, this.#comments, this.#scores, this.#leftOut] = [false, new Map(), new Map(), false];
    if (sockets.length === 0) return void (this.#store.comments.watcher = undefined);
    const { post } = readItems(this.#store, [], false);
    const revisions = [...views].flatMap(([item, before]) => {
      const after = this.#view(item);
      return after ? { before, after } : [];
    });
    const rescored = this.#store.comments
      .locate([...scores.keys()])
      .filter(({ item, shown }) => shown !== scores.get(item))
      .map(({ item, shown }) => [formatRef({ post: this.#store.content.id, item }), shown] as const);
    const frame = frameOf({ before: this.#post, after: post }, revisions, Object.fromEntries(rescored), leftOut);
    this.#post = post;
    if (!frame) return;
    const text = JSON.stringify(frame);
    for (const socket of sockets) {
      try {
        socket.send(text);
      } catch (error) {
        logFailure("frame_failed", error);
      }
    }
  }
}
