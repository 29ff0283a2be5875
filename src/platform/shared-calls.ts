import { waitUntil } from "cloudflare:workers";
import { unavailable } from "../domain/errors.ts";
import { SECOND } from "../domain/time.ts";

const MAX_BATCH = 200;
/** After a batch this large, the next waits a millisecond for company even with no call ahead of it. */
const CROWD = 8;
/** The longest that a batch waits for the call ahead of it, in milliseconds. */
const MAX_WAIT = 20;
/** Longer than the call's own time limit, so it passes only if the leader's request was killed. */
const FOLLOWER_TIMEOUT_MS = 12 * SECOND;

interface Batch<Request, Reply> {
  requests: Request[];
  followers: PromiseWithResolvers<Reply>[];
  turn: PromiseWithResolvers<void>;
  openedAt: number;
}

/**
 * Lets concurrent requests in one isolate share a call to an object. A request that finds no call in flight goes at
 * once. Otherwise it opens a batch, which others join, and makes that batch's call when the one ahead returns.
 *
 * Each request waits on a promise of its own, which is far cheaper than following another request's. It needs a timer
 * meanwhile, or the runtime would cancel it as hung.
 */
export class SharedCalls<Request, Reply> {
  readonly #part: string;
  readonly #commits: boolean;
  readonly #send: (requests: Request[]) => Promise<Reply[]>;
  #open: Batch<Request, Reply> | null = null;
  #inFlight: Batch<Request, Reply> | null = null;
  #busyUntil = 0;

  /** A call that `commits` costs enough to be worth a short wait for a fuller batch. A read does not. */
  constructor(part: string, commits: boolean, send: (requests: Request[]) => Promise<Reply[]>) {
    this.#part = part;
    this.#commits = commits;
    this.#send = send;
  }

  call(request: Request): Promise<Reply> {
    const now = Date.now();
    // A batch that has been open for a second has lost its leader.
    if (this.#open && this.#open.requests.length < MAX_BATCH && now - this.#open.openedAt < SECOND) {
      return this.#follow(this.#open, request);
    }
    const reply = this.#lead({ requests: [request], followers: [], turn: Promise.withResolvers(), openedAt: now });
    // The followers still need the call if the leader's client hangs up.
    waitUntil(reply.catch(() => {}));
    return reply;
  }

  async #follow(batch: Batch<Request, Reply>, request: Request): Promise<Reply> {
    const follower = Promise.withResolvers<Reply>();
    batch.requests.push(request);
    batch.followers.push(follower);
    const timer = setTimeout(() => follower.reject(unavailable(this.#part)), FOLLOWER_TIMEOUT_MS);
    try {
      return await follower.promise;
    } finally {
      clearTimeout(timer);
    }
  }

  async #lead(batch: Batch<Request, Reply>): Promise<Reply> {
    if (this.#inFlight) await this.#awaitTurn(batch, MAX_WAIT);
    else if (batch.openedAt < this.#busyUntil) await this.#awaitTurn(batch, 1);
    if (this.#commits && batch.requests.length >= CROWD) this.#busyUntil = Date.now() + 2 * MAX_WAIT;
    this.#inFlight = batch;
    try {
      const replies = await this.#send(batch.requests);
      batch.followers.forEach((follower, i) => follower.resolve(replies[i + 1] as Reply));
      return replies[0] as Reply;
    } catch (error) {
      for (const follower of batch.followers) follower.reject(error);
      throw error;
    } finally {
      if (this.#inFlight === batch) this.#inFlight = null;
      this.#open?.turn.resolve();
    }
  }

  async #awaitTurn(batch: Batch<Request, Reply>, longest: number): Promise<void> {
    this.#open = batch;
    const timer = setTimeout(batch.turn.resolve, longest);
    await batch.turn.promise;
    clearTimeout(timer);
    if (this.#open === batch) this.#open = null;
  }
}
