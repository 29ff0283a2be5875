import { watchObject } from "../../db/watched.ts";
import { cardOf, type PostContent } from "../../domain/content.ts";
import type { SubredditContext } from "../../domain/integrity/traffic-baseline.ts";
import type { Score } from "../../domain/integrity/score.ts";
import type { Baseline } from "../../domain/integrity/tally.ts";
import type { CopyEvent, PostStatus } from "../../domain/messages.ts";
import { SECOND } from "../../domain/time.ts";
import { StoredValue } from "../shared/stored-value.ts";
import { Outbox } from "../shared/outbox.ts";
import { Sql } from "../shared/sql.ts";
import { Comments } from "./comments.ts";
import type { Ledger } from "./ledger.ts";
import { type MoveLog, Moves } from "./moves.ts";
import { POST_SCHEMA } from "./schema.ts";
import { VoteLog } from "./vote-log.ts";

/** An item has changed with no shard to carry the result: its text or state, its rulings, or its votes' wait is over. */
export type ItemEvent = { [Kind in ItemChange]: { kind: Kind; item: number } }[ItemChange];
type ItemChange = "edited" | "recounted" | "settled";

/** What a post's outbox holds. Each kind has a handler in handlers.ts. */
export type PostEvent = ItemEvent | CopyEvent | { kind: "cases"; item: number };

/** Everything that changes with a vote, so that a batch of any size rewrites one row. */
export interface PostState {
  version: number;
  moderationVersion: number;
  numComments: number;
  /** The arrival number of the newest entry in the log. */
  logged: number;
  baseline: Baseline;
  /** The post's own, and the score it last gave. Both are null until the first vote. */
  ledger: Ledger | null;
  score: Score | null;
  /** By item: when its `settled` event is due. */
  settling: Record<number, number>;
  /** Absent until a comment's sort keys change. */
  moves?: MoveLog;
  context: SubredditContext | null;
}

const START: PostState = {
  version: 0,
  moderationVersion: 0,
  numComments: 0,
  logged: 0,
  baseline: { ups: 0, downs: 0 },
  ledger: null,
  score: null,
  settling: {},
  context: null,
};

/** One post's stored state. */
export class PostStore {
  readonly sql: Sql;
  readonly state: StoredValue<PostState>;
  readonly moves: Moves;
  readonly comments: Comments;
  readonly log: VoteLog;
  readonly outbox: Outbox<PostEvent>;
  readonly #content: StoredValue<PostContent | null>;
  #card: { of: PostContent; json: string } | undefined;

  constructor(storage: DurableObjectStorage) {
    this.sql = new Sql(storage, POST_SCHEMA);
    this.state = new StoredValue(this.sql, "state", () => structuredClone(START));
    this.moves = new Moves(this.sql, this.state);
    this.comments = new Comments(this.sql, this.moves);
    this.log = new VoteLog(this.sql);
    const watch = (): Promise<void> => watchObject("post", `${this.content.id}`);
    this.outbox = new Outbox(this.sql, storage, { gatherMs: SECOND, watch });
    this.#content = new StoredValue<PostContent | null>(this.sql, "content", () => null);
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
    this.sql.create();
    this.#content.save(content);
  }

  get card(): string | null {
    const { content } = this;
    if (content.state !== "live") return null;
    if (this.#card?.of !== content) this.#card = { of: content, json: cardOf(content) };
    return this.#card.json;
  }

  get status(): PostStatus {
    const { subreddit, state, locked } = this.content;
    return { subreddit, state, locked, moderationVersion: this.state.value.moderationVersion };
  }

  /** Ends a transaction that changed anything which a copy holds. */
  advance(): void {
    this.state.value.version++;
    this.moves.save(Date.now());
    this.state.save();
    this.comments.watcher?.advanced();
  }
}
