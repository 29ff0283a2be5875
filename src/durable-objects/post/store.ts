import { cardOf, type PostContent } from "../../domain/content.ts";
import type { Climate } from "../../domain/integrity/climate.ts";
import type { Score } from "../../domain/integrity/score.ts";
import type { Baseline } from "../../domain/integrity/tally.ts";
import type { PostHead } from "../../domain/letters.ts";
import { usage } from "../../platform/usage.ts";
import { Fact } from "../shared/fact.ts";
import { Sql } from "../shared/sql.ts";
import { Comments } from "./comments.ts";
import type { Ledger } from "./ledger.ts";
import { type MoveLog, Moves } from "./moves.ts";
import { POST_SCHEMA } from "./schema.ts";
import { VoteLog } from "./vote-log.ts";

/** Everything that changes with a vote, so that a batch of any size rewrites one row. */
export interface Progress {
  version: number;
  guard: number;
  numComments: number;
  /** The arrival number of the newest entry in the log. */
  logged: number;
  baseline: Baseline;
  /** The post's own, and the score it last gave. Both are null until the first vote. */
  ledger: Ledger | null;
  score: Score | null;
  /** By item: when votes that are waiting will rank. */
  settling: Record<number, number>;
  /** By item: the version whose karma and cases have yet to reach their copies. */
  owed: Record<number, number>;
  /** Absent until a comment's sort keys change. */
  moves?: MoveLog;
  climate: Climate | null;
  alarmAt: number | null;
}

const START: Progress = {
  version: 0,
  guard: 0,
  numComments: 0,
  logged: 0,
  baseline: { ups: 0, downs: 0 },
  ledger: null,
  score: null,
  settling: {},
  owed: {},
  climate: null,
  alarmAt: null,
};

/** One post's stored state. */
export class PostStore {
  readonly sql: Sql;
  readonly progress: Fact<Progress>;
  readonly moves: Moves;
  readonly comments: Comments;
  readonly log: VoteLog;
  readonly #storage: DurableObjectStorage;
  readonly #content: Fact<PostContent | null>;
  #card: { of: PostContent; json: string } | undefined;

  constructor(storage: DurableObjectStorage) {
    this.#storage = storage;
    this.sql = new Sql(storage, POST_SCHEMA);
    this.progress = new Fact(this.sql, "progress", () => structuredClone(START));
    this.moves = new Moves(this.sql, this.progress);
    this.comments = new Comments(this.sql, this.moves);
    this.log = new VoteLog(this.sql);
    this.#content = new Fact<PostContent | null>(this.sql, "content", () => null);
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

  get head(): PostHead {
    const { subreddit, state, locked } = this.content;
    return { subreddit, state, locked, guard: this.progress.value.guard };
  }

  /** Never puts off an earlier alarm. The caller saves the progress in the same turn. */
  wakeBy(time: number): void {
    const progress = this.progress.value;
    const [armed, now] = [progress.alarmAt ?? Infinity, Date.now()];
    if (armed <= time && armed > now) return;
    progress.alarmAt = Math.max(Math.min(time, armed), now + 1);
    usage.rowsWritten++;
    void this.#storage.setAlarm(progress.alarmAt);
  }

  /** Ends a transaction that changed anything which a copy holds. */
  advance(): void {
    this.progress.value.version++;
    this.moves.flush(Date.now());
    this.progress.save();
    this.comments.watcher?.advanced();
  }
}
