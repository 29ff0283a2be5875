import { LRUCache } from "lru-cache";
import { type ItemRef, THE_POST } from "../../domain/ids.ts";
import type { VoterSnapshot } from "../../domain/integrity/standing.ts";
import type { VoteMessage } from "../../domain/messages.ts";
import type { VoteValue } from "../../domain/vote.ts";
import type { Sql } from "../shared/sql.ts";

export interface HeldVote extends ItemRef {
  value: VoteValue;
  seq: number;
  at: number;
  subreddit: string;
  voter: string;
}

/** A post or an item, and the viewer's vote on it. */
export type OwnVote = [id: number, value: VoteValue];

/** A vote that a page asked about. `id` is what the page calls its item. */
export interface FoundVote extends Pick<HeldVote, "post" | "item" | "value" | "seq" | "at"> {
  id: number;
}

const REMEMBERED_CHANGES = 20;
const FOUND = "post, item, votes.value, seq, at";
const COLUMNS = "post, item, value, seq, at, subreddit, voter";

/** Each account's current vote on each item. The post has the history. */
export class Votes {
  readonly #sql: Sql;
  /** What each lately changed vote was before, oldest first. */
  readonly #replaced = new LRUCache<string, Pick<HeldVote, "value" | "at">[]>({ max: 5000 });

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  find(account: number, { post, item }: ItemRef): HeldVote | undefined {
    return this.#sql.first(
      `SELECT ${COLUMNS} FROM votes WHERE account = ? AND post = ? AND item = ?`,
      account,
      post,
      item,
    );
  }

  /**
   * Stores the vote and returns its message. The sequence number follows the clock as well as the last one, so it still
   * rises after the row has aged out of the shard, or the site has been restored.
   */
  record(
    owner: { id: number; voided: boolean },
    { post, item, subreddit }: ItemRef & { subreddit: string },
    change: { value: VoteValue; lastSeq: number; voter: VoterSnapshot },
    now: number,
  ): VoteMessage {
    const { value, voter } = change;
    const seq = Math.max(change.lastSeq + 1, now);
    if (change.lastSeq > 0) this.#rememberReplaced(owner.id, { post, item });
    this.#sql.run(
      "INSERT OR REPLACE INTO votes VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
      owner.id,
      post,
      item,
      value,
      seq,
      now,
      subreddit,
      JSON.stringify(voter),
    );
    return {
      kind: "vote",
      post,
      subreddit,
      item,
      vote: { account: owner.id, seq, value, at: now, voided: owner.voided, voter },
    };
  }

  after(account: number, { post, item }: ItemRef, limit: number): HeldVote[] {
    const query = `SELECT ${COLUMNS} FROM votes WHERE account = ? AND (post, item) > (?, ?) ORDER BY post, item LIMIT ?`;
    return this.#sql.all(query, account, post, item, limit);
  }

  /** The account's votes in the newest threads it has voted in, as "post:item:value" joined by commas. */
  recent(account: number, exceptPost: number, limit: number): string | null {
    const query = `SELECT group_concat(post || ':' || item || ':' || value) AS votes FROM (
      SELECT post, item, value FROM votes WHERE account = ? AND post != ? AND value != 0 ORDER BY post DESC, item DESC LIMIT ?)`;
    return this.#sql.first<{ votes: string | null }>(query, account, exceptPost, limit)?.votes ?? null;
  }

  /** The vote as it stood just before `time`. Earlier values are held in memory, so after a restart they read as 0. */
  valueBefore(account: number, vote: FoundVote, time: number): VoteValue {
    const values = [...(this.#replaced.get(`${account} ${vote.post} ${vote.item}`) ?? []), vote];
    return values.findLast(({ at }) => at < time)?.value ?? 0;
  }

  onPosts(account: number, posts: number[]): FoundVote[] {
    return this.#sql.all(
      `SELECT post AS id, ${FOUND} FROM json_each(?) AS wanted
      CROSS JOIN votes ON account = ? AND post = wanted.value AND item = ${THE_POST}`,
      JSON.stringify(posts),
      account,
    );
  }

  onItems(account: number, post: number, items: number[]): FoundVote[] {
    return this.#sql.all(
      `SELECT item AS id, ${FOUND} FROM json_each(?) AS wanted
      CROSS JOIN votes ON account = ? AND post = ? AND item = wanted.value`,
      JSON.stringify(items),
      account,
      post,
    );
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

  #rememberReplaced(account: number, ref: ItemRef): void {
    const [key, held] = [`${account} ${ref.post} ${ref.item}`, this.find(account, ref)];
    const earlier = this.#replaced.get(key)?.slice(1 - REMEMBERED_CHANGES) ?? [];
    if (held) this.#replaced.set(key, [...earlier, { value: held.value, at: held.at }]);
  }
}
