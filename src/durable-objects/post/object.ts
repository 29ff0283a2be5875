import { DurableObject } from "cloudflare:workers";
import type { Backlog } from "../../domain/backlog.ts";
import type { Change } from "../../domain/changes.ts";
import { asRefused, isRefused, type Refused } from "../../domain/errors.ts";
import { type Baseline, faceValue } from "../../domain/integrity/tally.ts";
import type { SubredditContext } from "../../domain/integrity/traffic-baseline.ts";
import type { DeliveryResult, PostMessage, Statuses } from "../../domain/messages.ts";
import type { Env } from "../../env.ts";
import { findBySource, storeArchive } from "./comments/archive.ts";
import { caseFiles, caseHistory } from "./cases/files.ts";
import { changeItem } from "./changes.ts";
import { expand } from "./comments/expand.ts";
import { postHandlers } from "./handlers.ts";
import { judgeLinks } from "./links.ts";
import { Audience } from "./live.ts";
import { PostMaintenance } from "./maintenance.ts";
import type * as api from "./messages.ts";
import { receive } from "./receive.ts";
import { runReview, sampleVoters } from "./cases/review.ts";
import { PostStore } from "./store.ts";
import { expireNetworks } from "./votes/networks.ts";
import { itemTally, scoreWithout } from "./votes/tallies.ts";
import { readFlat, readItems, readTree } from "./comments/threads.ts";

/**
 * Owns one post, its comments, and the log and tallies of their votes.
 *
 * Every change is one transaction that raises the version. Messages are idempotent: creation by id, and votes by
 * (item, account, seq). The shard that sent them carries the resulting snapshot to the ranking, so a vote needs no alarm
 * here unless it must wait. For any other change the post's own outbox sends the snapshot, the karma and the cases.
 */
export class Post extends DurableObject<Env> implements api.PostMethods {
  readonly #store = new PostStore(this.ctx.storage);
  readonly #handlers = postHandlers(this.#store);
  readonly #audience = new Audience(this.ctx, this.#store);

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
    const links = await judgeLinks(this.#store, item, change);
    const events = this.#store.sql.transaction(() => changeItem(this.#store, item, change, links));
    if (isRefused(events)) return events;
    // The queue asks each post whether it is still held, so D1 can wait for the alarm.
    await this.#store.outbox.deliverEarly(
      this.#handlers,
      events.filter(({ kind }) => kind !== "hold"),
    );
    return null;
  }

  import(thread: api.ArchivedThread): api.ArchiveResult | Refused {
    try {
      return this.#store.sql.transaction(() => storeArchive(this.#store, thread));
    } catch (error) {
      return asRefused(error);
    }
  }

  importedComment(sourceId: string): number | null {
    return this.#read((store) => findBySource(store, sourceId)?.item ?? null);
  }

  statuses(items: number[]): Statuses | null {
    return this.#read(({ status, comments }) => ({ post: status, comments: comments.locate(items) }));
  }

  items(items: number[], toModerator: boolean): api.ItemViews | null {
    return this.#read((store) => readItems(store, items, toModerator));
  }

  thread({ shape, cursor, limit }: api.ThreadQuery, knownVersion: number): ReturnType<api.PostMethods["thread"]> {
    const { version } = this.#store.state.value;
    const read = shape === "tree" ? readTree : readFlat;
    return this.#read((store) => ({ version, page: version === knownVersion ? null : read(store, cursor, limit) }));
  }

  expand(query: api.ExpandQuery): api.Expansion | null {
    return this.#read((store) => expand(store, query));
  }

  tally(item: number): api.ItemTally | null {
    return itemTally(this.#store, item);
  }

  scoreWithout(item: number, account: number): number | null {
    return this.#read((store) => scoreWithout(store, item, account));
  }

  async review(item: number, review: api.Review): Promise<Refused | null> {
    const store = this.#store;
    const { version } = store.state.value;
    const refused = await store.inTurn(() => runReview(store, item, review));
    if (store.state.value.version > version)
      await store.outbox.deliverEarly(this.#handlers, [{ kind: "recounted", item }]);
    return refused;
  }

  sampleVoters(item: number): Promise<api.VoterSample | null> {
    return sampleVoters(this.#store, item);
  }

  async expireNetworks(): Promise<void> {
    await this.#read((store) => store.inTurn(() => expireNetworks(store)));
  }

  crowd(item: number): Baseline {
    return faceValue({ ...this.#store.votable(item)?.summary.tally, baseline: undefined });
  }

  cases(item: number): api.CaseFile[] {
    return caseFiles(this.#store, item);
  }

  caseHistory(item: number, number: number, voters: number): Promise<api.CaseHistory | null> {
    return caseHistory(this.#store, item, number, voters);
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

  /** A post that does not exist has no tables to read. */
  #read<Result>(read: (store: PostStore) => Result): Result | null {
    return this.#store.exists ? read(this.#store) : null;
  }
}
