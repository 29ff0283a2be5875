import { LRUCache } from "lru-cache";
import type { Sql } from "../../shared/sql.ts";

const VOTES_READ = 100;

/** An account has voted in no thread from the id `from` on, except in `posts`. */
interface Threads {
  posts: number[];
  from: number;
}

/** Which recent threads each active account has voted in. Most items on a page have no vote, and this spares their lookups. */
export class VotedThreads {
  readonly #sql: Sql;
  /** An entry's size is about that many eight-byte words. */
  readonly #known = new LRUCache<number, Threads>({
    maxSize: 1_000_000,
    sizeCalculation: ({ posts }) => 24 + posts.length,
  });

  constructor(sql: Sql) {
    this.#sql = sql;
    sql.onRollback(() => this.#known.clear());
  }

  /** Those of these posts in whose threads the account may have a vote. */
  among(account: number, ids: number[]): number[] {
    const { posts, from } = this.#known.get(account) ?? this.#load(account);
    return ids.filter((id) => id < from || posts.includes(id));
  }

  note(account: number, post: number): void {
    const known = this.#known.peek(account);
    if (!known || known.posts.includes(post)) return;
    if (known.posts.length >= 2 * VOTES_READ) this.#known.delete(account);
    else this.#known.set(account, { posts: [...known.posts, post], from: known.from });
  }

  #load(account: number): Threads {
    const query = `SELECT json_group_array(post) AS posts FROM (SELECT post FROM votes WHERE account = ? ORDER BY post DESC LIMIT ${VOTES_READ})`;
    const all = JSON.parse(this.#sql.first<{ posts: string }>(query, account)?.posts ?? "[]") as number[];
    const threads = { posts: [...new Set(all)], from: all.length < VOTES_READ ? 0 : Math.min(...all) };
    this.#known.set(account, threads);
    return threads;
  }
}
