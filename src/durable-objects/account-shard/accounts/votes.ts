import { LRUCache } from "lru-cache";
import { type ItemRef, THE_POST } from "../../../domain/ids.ts";
import type { VoteMessage } from "../../../domain/messages.ts";
import type { Vote, VoteValue } from "../../../domain/vote.ts";
import type { Sql } from "../../shared/sql.ts";
import type { Account } from "./accounts.ts";
import { VotedThreads } from "./voted-threads.ts";
import type { FoundVote } from "../messages.ts";

interface StoredVote extends ItemRef, Pick<Vote, "value" | "seq" | "at" | "voter"> {
  subreddit: string;
}

type Row = Omit<StoredVote, "voter"> & { voter: string };

const REMEMBERED_CHANGES = 20;
const FOUND = "post, item, votes.value, seq, at";
const STORED = "SELECT post, item, value, seq, at, subreddit, voter FROM votes WHERE account = ?";

const parse = (row: Row): StoredVote => ({ ...row, voter: JSON.parse(row.voter) as Vote["voter"] });

export function messageOf({ id, voided }: Account, stored: StoredVote): VoteMessage {
  const { post, item, subreddit, seq, value, at, voter } = stored;
  return { kind: "vote", post, subreddit, item, vote: { account: id, seq, value, at, voided, voter } };
}

/** Each account's current vote on each item. The post has the history, and the hash of the voter's network. */
export class Votes {
  readonly #sql: Sql;
  readonly #threads: VotedThreads;
  /** What each recently changed vote was before, oldest first. */
  readonly #replaced = new LRUCache<string, Pick<Vote, "value" | "at">[]>({ max: 5000 });

  constructor(sql: Sql) {
    this.#sql = sql;
    this.#threads = new VotedThreads(sql);
  }

  find(account: number, { post, item }: ItemRef): StoredVote | undefined {
    const row = this.#sql.first<Row>(`${STORED} AND post = ? AND item = ?`, account, post, item);
    return row && parse(row);
  }

  /**
   * Stores the vote and returns its message. The sequence number follows the clock as well as the last one, so it still
   * rises after the row has aged out of the shard, or the site has been restored.
   */
  record(owner: Account, change: Omit<StoredVote, "seq" | "at">, now: number, replaced?: StoredVote): VoteMessage {
    const vote = { ...change, seq: Math.max((replaced?.seq ?? 0) + 1, now), at: now };
    if (replaced) {
      const key = `${owner.id} ${vote.post} ${vote.item}`;
      const earlier = this.#replaced.get(key)?.slice(1 - REMEMBERED_CHANGES) ?? [];
      this.#replaced.set(key, [...earlier, { value: replaced.value, at: replaced.at }]);
    }
    this.put(owner.id, { ...vote, voter: JSON.stringify(vote.voter) });
    return messageOf(owner, vote);
  }

  put(account: number, { post, item, value, seq, at, subreddit, voter }: Row): void {
    const statement = "INSERT OR REPLACE INTO votes VALUES (?, ?, ?, ?, ?, ?, ?, json_remove(?, '$.network'))";
    this.#sql.run(statement, account, post, item, value, seq, at, subreddit, voter);
    this.#threads.note(account, post);
  }

  after(account: number, { post, item }: ItemRef, limit: number): StoredVote[] {
    const query = `${STORED} AND (post, item) > (?, ?) ORDER BY post, item LIMIT ?`;
    return this.#sql.all<Row>(query, account, post, item, limit).map(parse);
  }

  /** The account's votes in the newest threads it has voted in, as "post:item:value:subreddit" joined by commas. */
  recent(account: number, exceptPost: number, limit: number): string | null {
    const query = `SELECT group_concat(post || ':' || item || ':' || value || ':' || subreddit) AS votes FROM (
      SELECT post, item, value, subreddit FROM votes WHERE account = ? AND post != ? AND value != 0
      ORDER BY post DESC, item DESC LIMIT ?)`;
    return this.#sql.first<{ votes: string | null }>(query, account, exceptPost, limit)?.votes ?? null;
  }

  /** The vote as it stood just before `time`. Earlier values are held in memory, so after a restart they read as 0. */
  valueBefore(account: number, vote: FoundVote, time: number): VoteValue {
    const values = [...(this.#replaced.get(`${account} ${vote.post} ${vote.item}`) ?? []), vote];
    return values.findLast(({ at }) => at < time)?.value ?? 0;
  }

  /** Votes on these posts, or with `thread`, on these items of it. */
  onPage(account: number, ids: number[], thread?: number): FoundVote[] {
    const threads = ids.length === 0 ? [] : this.#threads.among(account, thread === undefined ? ids : [thread]);
    if (threads.length === 0) return [];
    const match = thread === undefined ? "post = wanted.value AND item = ?" : "post = ? AND item = wanted.value";
    const query = `SELECT wanted.value AS id, ${FOUND} FROM json_each(?) AS wanted CROSS JOIN votes ON account = ? AND ${match}`;
    return this.#sql.all(query, JSON.stringify(thread === undefined ? threads : ids), account, thread ?? THE_POST);
  }

  /** A post and a comment can have the same number, so each vote's `id` is its index in `refs`. */
  onRefs(account: number, refs: ItemRef[]): FoundVote[] {
    return refs.flatMap((ref, id) => {
      const vote = this.find(account, ref);
      return vote ? { id, post: vote.post, item: vote.item, value: vote.value, seq: vote.seq, at: vote.at } : [];
    });
  }

  /** The account's votes on the newest items of a thread. */
  latestInThread(account: number, post: number, limit: number): FoundVote[] {
    const query = `SELECT item AS id, ${FOUND} FROM votes WHERE account = ? AND post = ? ORDER BY item DESC LIMIT ?`;
    return this.#sql.all(query, account, post, limit);
  }

  /** The account's votes in the newest threads. Those on comments come too, since skipping them would have no bound. */
  latest(account: number, limit: number): FoundVote[] {
    const query = `SELECT post AS id, ${FOUND} FROM votes WHERE account = ? ORDER BY post DESC, item DESC LIMIT ?`;
    return this.#sql.all(query, account, limit);
  }
}
