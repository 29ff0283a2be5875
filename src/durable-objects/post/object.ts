import { DurableObject } from "cloudflare:workers";
import type { Backlog } from "../../domain/backlog.ts";
import type { Change } from "../../domain/changes.ts";
import { asRefused, noSuchItem, type Refused } from "../../domain/errors.ts";
import type { SubredditContext } from "../../domain/integrity/traffic-baseline.ts";
import type { PostSnapshot, Statuses, PostMessage, DeliveryResult } from "../../domain/messages.ts";
import type { Env } from "../../env.ts";
import { type ArchivedThread, type ArchiveResult, findBySource, storeArchive } from "./archive.ts";
import { type CaseFile, caseFiles, type CaseHistory, caseHistory, crowdOn } from "./case-files.ts";
import { changeItem } from "./changes.ts";
import { expand, type ExpandQuery, type Expansion } from "./expand.ts";
import { postHandlers } from "./handlers.ts";
import { Audience } from "./live.ts";
import { PostMaintenance } from "./maintenance.ts";
import { snapshotOf, receive } from "./receive.ts";
import { type Review, runReview, sampleVoters, type VoterSample } from "./review.ts";
import { PostStore } from "./store.ts";
import { type ItemTally, itemTally, scoreWithout } from "./tallies.ts";
import { type ItemViews, readFlat, readItems, readTree, type ThreadPage } from "./threads.ts";
import type { TreePlace } from "./tree-cursors.ts";

export interface ThreadQuery {
  shape: "tree" | "flat";
  place: TreePlace;
  limit: number;
}

/**
 * Owns one post, its comments, and the log and tallies of their votes.
 *
 * Every change is one transaction that raises the version. Letters are idempotent: creation by id, and votes by
 * (item, account, seq). The caller carries the resulting snapshot to the ranking. A shard keeps its messages until that is
 * done, so votes need no alarm here unless they must wait. For any other change the post sets its own alarm, and sends
 * the snapshot, the karma and the cases itself.
 */
export class Post extends DurableObject<Env> {
  readonly #store = new PostStore(this.ctx.storage);
  readonly #handlers = postHandlers(this.#store);
  readonly #audience = new Audience(this.ctx, this.#store);
  /** The end of the last review. They run one at a time, since each starts from the rulings that the last left. */
  #reviewed: Promise<unknown> = Promise.resolve();

  /** A socket cannot cross RPC, so its handshake comes this way. */
  override fetch(request: Request): Response {
    return this.#audience.admit(new URL(request.url).searchParams.get("address"));
  }

  /** Readers only listen. The runtime answers "ping" without waking the object. */
  override webSocketMessage(socket: WebSocket): void {
    socket.close(1008, "this socket takes no message but ping");
  }

  override webSocketClose(socket: WebSocket): void {
    socket.close();
  }

  receive(messages: PostMessage[], context: SubredditContext | null): DeliveryResult {
    return this.#store.sql.transaction(() => receive(this.#store, messages, context));
  }

  async change(item: number, change: Change): Promise<Refused | null> {
    const store = this.#store;
    if (!store.exists) return noSuchItem("post");
    const refused = store.sql.transaction(() => changeItem(store, item, change, Date.now()) ?? this.#edited(item));
    if (!refused) await store.outbox.deliverEarly(this.#handlers, [{ kind: "edited", item }]);
    return refused;
  }

  #edited(item: number): null {
    this.#store.outbox.add([{ kind: "edited", item }]);
    this.#store.advance();
    return null;
  }

  /** An import sets no alarm: it is not acknowledged until its snapshot has arrived. */
  import(thread: ArchivedThread): (ArchiveResult & { snapshot: PostSnapshot }) | Refused {
    try {
      return this.#store.sql.transaction(() => ({
        ...storeArchive(this.#store, thread),
        snapshot: snapshotOf(this.#store),
      }));
    } catch (error) {
      return asRefused(error);
    }
  }

  importedComment(sourceId: string): number | null {
    return this.#store.exists ? (findBySource(this.#store, sourceId)?.item ?? null) : null;
  }

  statuses(items: number[]): Statuses | null {
    return this.#store.exists ? { post: this.#store.status, comments: this.#store.comments.statuses(items) } : null;
  }

  items(items: number[], toModerator: boolean): ItemViews | null {
    return this.#store.exists ? readItems(this.#store, items, toModerator) : null;
  }

  /** The page is null when the caller's copy, of `knownVersion`, is still right. */
  thread(
    { shape, place, limit }: ThreadQuery,
    knownVersion: number,
  ): { version: number; page: ThreadPage | null } | null {
    if (!this.#store.exists) return null;
    const { version } = this.#store.state.value;
    const read = shape === "tree" ? readTree : readFlat;
    return { version, page: version === knownVersion ? null : read(this.#store, place, limit) };
  }

  expand(query: ExpandQuery): Expansion | null {
    return this.#store.exists ? expand(this.#store, query) : null;
  }

  tally(item: number): ItemTally | null {
    return this.#store.exists ? itemTally(this.#store, item) : null;
  }

  scoreWithout(item: number, account: number): number | null {
    return this.#store.exists ? scoreWithout(this.#store, item, account) : null;
  }

  async review(item: number, review: Review): Promise<Refused | null> {
    const store = this.#store;
    if (!store.exists) return noSuchItem("item");
    const { version } = store.state.value;
    const running = this.#reviewed.then(() => runReview(store, item, review));
    this.#reviewed = running.catch(() => null);
    const refused = await running;
    if (store.state.value.version > version)
      await store.outbox.deliverEarly(this.#handlers, [{ kind: "recounted", item }]);
    return refused;
  }

  sampleVoters(item: number): VoterSample | null {
    return this.#store.exists ? this.#store.sql.transaction(() => sampleVoters(this.#store, item)) : null;
  }

  crowd(item: number): { ups: number; downs: number } {
    return this.#store.exists ? crowdOn(this.#store, item) : { ups: 0, downs: 0 };
  }

  cases(item: number): CaseFile[] {
    return this.#store.exists ? caseFiles(this.#store, item) : [];
  }

  async caseHistory(item: number, number: number, voters: number): Promise<CaseHistory | null> {
    return this.#store.exists ? caseHistory(this.#store, item, number, voters) : null;
  }

  /** Backups, checks and repairs. */
  maintenance(): PostMaintenance {
    return new PostMaintenance(this.#store);
  }

  backlog(): Promise<Backlog> {
    return this.#store.outbox.backlog();
  }

  override alarm(): Promise<void> {
    return this.#store.outbox.run(this.#handlers);
  }
}
