import { refuse, type Refused } from "../../domain/errors.ts";
import { mintId } from "../../domain/ids.ts";
import { StoredValue } from "../shared/stored-value.ts";
import { Outbox } from "../shared/outbox.ts";
import { Sql } from "../shared/sql.ts";
import { Accounts } from "./accounts/accounts.ts";
import { SHARD_RELAY, type ShardEvent } from "./events.ts";
import { Memberships } from "./accounts/memberships.ts";
import { RecentWrites } from "./reads/recent-writes.ts";
import { SHARD_SCHEMA } from "./schema.ts";
import { RateLimits } from "./accounts/rate-limits.ts";
import { Votes } from "./accounts/votes.ts";
import { Writings } from "./accounts/writings.ts";

const MAX_BACKLOG = 200_000;
/** Counts only what has failed, so that one broken post cannot fill the outbox and shut out the others. */
const MAX_BACKLOG_PER_POST = 10_000;

type Founding = { founders: number; isOver: boolean };
type Minted = "account" | "post" | "comment";

/** One shard's stored state. */
export class ShardStore {
  readonly number: number;
  readonly sql: Sql;
  readonly outbox: Outbox<ShardEvent>;
  readonly accounts: Accounts;
  readonly memberships: Memberships;
  readonly votes: Votes;
  readonly writings: Writings;
  readonly limits: RateLimits;
  readonly recentWrites: RecentWrites;
  /** How many of the site's first voters are here, and whether the site is known to take no more. */
  readonly founding: StoredValue<Founding>;
  readonly #lastIds: StoredValue<Record<Minted, number>>;
  #minted = false;

  constructor(storage: DurableObjectStorage, number: number) {
    const sql = (this.sql = new Sql(storage, SHARD_SCHEMA));
    this.number = number;
    this.outbox = new Outbox(sql, storage, { gatherMs: 250, ...SHARD_RELAY });
    this.accounts = new Accounts(sql);
    this.memberships = new Memberships(sql);
    this.votes = new Votes(sql);
    this.writings = new Writings(sql);
    this.limits = new RateLimits(sql, this.accounts);
    this.recentWrites = new RecentWrites(sql);
    this.founding = new StoredValue<Founding>(sql, "founding", () => ({ founders: 0, isOver: false }));
    this.#lastIds = new StoredValue(sql, "last_ids", () => ({ account: 0, post: 0, comment: 0 }));
  }

  /** A transaction. The events that `work` adds commit with it, as one outbox entry. */
  write<Result>(work: (events: ShardEvent[], now: number) => Result): Result {
    return this.sql.transaction(() => {
      this.sql.create();
      const events: ShardEvent[] = [];
      const now = Date.now();
      const result = work(events, now);
      for (const subreddit of this.memberships.saveCounts()) events.push({ kind: "members", subreddit });
      if (this.#minted) this.#lastIds.save();
      this.#minted = false;
      this.outbox.add(events);
      return result;
    });
  }

  /** Call inside `write`. */
  mint(kind: Minted, now: number): number {
    this.noteId(kind, mintId(this.#lastIds.value[kind], this.number, now));
    return this.#lastIds.value[kind];
  }

  /** Keeps an id, such as one from a backup, from being minted again. Call inside `write`. */
  noteId(kind: Minted, id: number): void {
    const last = this.#lastIds.value;
    this.#minted ||= id > last[kind];
    last[kind] = Math.max(last[kind], id);
  }

  /** Votes cast from the returned time on may be missing from a cached score. Earlier ones are in every copy. */
  unsettledSince(now: number): number {
    return this.recentWrites.unsettledSince(this.outbox.oldestPendingAt ?? Infinity, now);
  }

  /** `post` is the one that a write is for, if it exists already. */
  refuseBacklog(post: number | null): Refused | null {
    const isStuck = post !== null && this.outbox.waitingFor(`post ${post}`) >= MAX_BACKLOG_PER_POST;
    if (this.outbox.size < MAX_BACKLOG && !isStuck) return null;
    return refuse("unavailable", "too many writes are waiting to be delivered; try again shortly", { retryAfter: 10 });
  }
}
