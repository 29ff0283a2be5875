import { watchObject } from "../../db/watched.ts";
import { cardOf, type PostContent } from "../../domain/content.ts";
import { THE_POST } from "../../domain/ids.ts";
import { baselineScore, QUIET, type Score } from "../../domain/integrity/score.ts";
import { startTally } from "../../domain/integrity/tally.ts";
import { sampleTraffic, type TrafficBaseline } from "../../domain/integrity/traffic-baseline.ts";
import type { CopyEvent, PostSnapshot, PostStatus } from "../../domain/messages.ts";
import { SECOND } from "../../domain/time.ts";
import { StoredValue } from "../shared/stored-value.ts";
import { Outbox } from "../shared/outbox.ts";
import { Sql } from "../shared/sql.ts";
import { Comments } from "./comments/table.ts";
import { Moves } from "./comments/moves.ts";
import { NEW_POST_TABLES, POST_SCHEMA } from "./schema.ts";
import type { Votable } from "./state.ts";
import { CheckpointedState } from "./votes/checkpoint.ts";
import { VoteLog } from "./votes/log.ts";

/** An item changed, and no shard will carry the result: it was edited, released or recounted, or its votes' wait has ended. */
export type ItemEvent = { [Kind in ItemChange]: { kind: Kind; item: number } }[ItemChange];
type ItemChange = "edited" | "released" | "recounted" | "settled";

/** What a post's outbox holds. Each kind has a handler in handlers.ts. */
export type PostEvent =
  | ItemEvent
  | CopyEvent
  | { kind: "cases"; item: number }
  | { kind: "hold" }
  /** Some of the item's votes have lost their networks' hashes. */
  | { kind: "relabelled"; item: number };

/** A card leaves memory with its content. */
const cards = new WeakMap<PostContent, string | null>();

/** One post's stored state. */
export class PostStore {
  readonly sql: Sql;
  readonly state: CheckpointedState;
  readonly moves: Moves;
  readonly comments: Comments;
  readonly log: VoteLog;
  readonly outbox: Outbox<PostEvent>;
  readonly #content: StoredValue<PostContent | null>;
  #lastTurn: Promise<unknown> = Promise.resolve();

  constructor(storage: DurableObjectStorage) {
    this.sql = new Sql(storage, POST_SCHEMA);
    this.log = new VoteLog(this.sql);
    this.state = new CheckpointedState(this.sql, this.log);
    this.moves = new Moves(this.sql, this.state);
    this.comments = new Comments(this.sql, this.moves);
    const watch = (): Promise<void> => watchObject("post", `${this.content.id}`);
    this.outbox = new Outbox(this.sql, storage, { gatherMs: SECOND, watch });
    this.#content = new StoredValue<PostContent | null>(this.sql, "content", () => null, { evictable: true });
  }

  get exists(): boolean {
    return this.sql.exists;
  }

  get content(): PostContent {
    if (!this.#content.value) throw new Error("the post has not been created");
    return this.#content.value;
  }

  /** Call inside a transaction. */
  saveContent(content: PostContent): void {
    if (!this.exists) {
      this.sql.run(NEW_POST_TABLES);
      this.sql.reread();
    }
    this.#content.save(content);
  }

  /** The subreddit's usual traffic, as last heard. */
  get usual(): TrafficBaseline {
    return this.state.value.context?.usual ?? QUIET;
  }

  /** The post's score as of its version. */
  get score(): Score {
    return this.state.value.score ?? baselineScore(this.state.value.baseline);
  }

  get status(): PostStatus {
    const { subreddit, state, locked } = this.content;
    return { subreddit, state, locked, moderationVersion: this.state.value.moderationVersion };
  }

  snapshot(created: number[] = []): PostSnapshot {
    const { content } = this;
    // A held post enters the streams of new posts when it is released.
    const newItems = content.hold ? created.filter((item) => item !== THE_POST) : created;
    const { id, subreddit } = content;
    const { version, moderationVersion, numComments, summary } = this.state.value;
    const { ups, siteUps, downs, shown } = this.score;
    if (!cards.has(content)) cards.set(content, content.state === "live" ? cardOf(content) : null);
    const [card = null, traffic] = [cards.get(content), sampleTraffic(summary?.tally.traffic)];
    return {
      id,
      subreddit,
      version,
      moderationVersion,
      card,
      ups,
      siteUps,
      downs,
      shown,
      numComments,
      traffic,
      newItems,
    };
  }

  votable(item: number): Votable | undefined {
    if (!this.exists) return undefined;
    if (item !== THE_POST) return this.comments.votable(item);
    const { baseline, summary } = this.state.value;
    const { authorId } = this.content;
    return {
      item,
      authorId,
      baseline,
      summary: summary ?? { tally: startTally(baseline) },
      keys: null,
      shown: this.score.shown,
    };
  }

  /** Runs reviews and audits one at a time. They pause midway, and the rulings must not change under them. */
  inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const running = this.#lastTurn.then(work);
    this.#lastTurn = running.catch(() => null);
    return running;
  }

  /** Ends a transaction that changed anything which a copy holds. */
  advance(): void {
    this.state.value.version++;
    this.moves.save(Date.now());
    this.state.save();
    this.comments.watcher?.advanced();
  }
}
