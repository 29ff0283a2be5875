import type { Page, TableCursor } from "../../domain/backup.ts";
import { kindOf } from "../../domain/ids.ts";
import type { Authorship, Finding, LoggedVote, VerifyOptions, VoteKey, VotesCursor } from "../../domain/repair.ts";
import { diff, FIRST_VOTES, pageSize } from "../../domain/repair.ts";
import { dumpPage, finishLoading, loadPage } from "../shared/dump.ts";
import { Maintenance } from "../shared/maintenance.ts";
import type { ShardMaintenanceMethods, VotesPage } from "./messages.ts";
import { SHARD_SCHEMA } from "./schema.ts";
import type { ShardStore } from "./store.ts";
import { messageOf } from "./accounts/votes.ts";

/** A backup reads the outbox last and the posts after that, so it finds each write in one or the other. */
const READ_LAST = ["outbox", "facts"];
const VOTES_PER_BLOCK = 100_000;
const VOTES_PER_PAGE = 5000;
const POSTS_PER_PAGE = 100;
const END = Number.MAX_SAFE_INTEGER;

/** A shard's totals come from its own rows, so it checks and recounts them itself, and no write can come between. */
export class ShardMaintenance extends Maintenance<ShardStore> implements ShardMaintenanceMethods {
  dump(from: TableCursor | null): ReturnType<typeof dumpPage> {
    return dumpPage(this.store.sql, from, READ_LAST);
  }

  /** New posts that may have no row in D1 yet. */
  unlisted(): { post: number; subreddit: string }[] {
    if (!this.store.sql.exists) return [];
    return this.store.sql.all(`SELECT task.value ->> 'post' AS post, task.value ->> 'subreddit' AS subreddit
      FROM outbox, json_each(outbox.tasks) AS task WHERE task.value ->> 'kind' IN ('post', 'list')`);
  }

  hasAccounts(): boolean {
    const { sql } = this.store;
    return sql.version !== 0 && sql.first("SELECT 1 FROM accounts LIMIT 1") !== undefined;
  }

  /** An open shard without accounts holds only rate limits, which the backup replaces. */
  load(page: Page): void {
    const { sql } = this.store;
    if (sql.version <= 0 || !this.hasAccounts()) sql.transaction(() => loadPage(sql, SHARD_SCHEMA, page));
  }

  /** Starts serving, and relaying the outbox that the backup held. */
  async open(): Promise<void> {
    const { sql, outbox } = this.store;
    if (sql.version === 0) return;
    sql.transaction(() => finishLoading(sql));
    const newest = sql.first<{ id: number }>("SELECT max(id) AS id FROM accounts")?.id ?? 0;
    this.store.write(() => this.store.noteId("account", newest));
    this.checkMemberCounts(true);
    return outbox.resume();
  }

  /** Compares the member counts with the memberships, in one pass over both. */
  checkMemberCounts(repair: boolean): Finding[] {
    if (!this.store.sql.exists) return [];
    const wrong = this.store.sql.all<{ subreddit: string; subscribers: number; regulars: number }>(
      `SELECT subreddit, sum(counted * subscribers) AS subscribers, sum(counted * regulars) AS regulars FROM (
        SELECT subreddit, 1 AS counted, since IS NOT NULL AS subscribers, regular AS regulars FROM memberships
        UNION ALL SELECT subreddit, 0, subscribers, regulars FROM member_counts
      ) AS sums GROUP BY subreddit
      HAVING sum((2 * counted - 1) * sums.subscribers) <> 0 OR sum((2 * counted - 1) * sums.regulars) <> 0`,
    );
    return wrong.flatMap(({ subreddit, ...counts }) => {
      const held = this.store.memberships.count(subreddit);
      if (repair) this.store.write(() => this.store.memberships.changeCount(subreddit, counts));
      return diff("members", `shard ${this.store.number}'s count of r/${subreddit}`, held, counts);
    });
  }

  /** Each account must exist, with the karma and the vouches that its writings add up to. */
  checkAccounts(ids: number[], repair: boolean): Finding[] {
    const query = `SELECT total(karma * (1 - is_comment)) AS postKarma, total(karma * is_comment) AS commentKarma,
      total(vouches) AS vouches FROM writings WHERE account = ?`;
    return ids.flatMap((id) => {
      const account = this.store.accounts.find(id);
      if (!account || account.deleted) return diff("account", `${id}`, account, {});
      const sums = { ...this.store.sql.first<object>(query, id) };
      const findings = diff("karma", `account ${id}`, { vouches: 0, ...account }, sums);
      if (repair && findings.length > 0) this.store.write(() => this.store.accounts.save(account, sums));
      return findings;
    });
  }

  /** Votes are stored by account. This takes a block of accounts in order of post, so that a post is asked once for many. */
  votesByPost(from: VotesCursor, options: VerifyOptions): VotesPage {
    const { sql } = this.store;
    if (!sql.exists) return { votes: [], next: null };
    const blockEnd = "SELECT account FROM votes WHERE account > ? ORDER BY account LIMIT 1 OFFSET ?";
    const upTo = from.upTo || (sql.first<VoteKey>(blockEnd, from.above, VOTES_PER_BLOCK)?.account ?? END);
    const limit = pageSize(VOTES_PER_PAGE, options);
    const query = `SELECT post, item, account, seq FROM votes
      WHERE account > ? AND account <= ? AND (post, item, account) > (?, ?, ?) ORDER BY post, item, account LIMIT ?`;
    const rows = sql.all<VoteKey & { seq: number }>(query, from.above, upTo, from.post, from.item, from.account, limit);
    const votes = [...Map.groupBy(rows, ({ post }) => post).values()]
      .slice(0, pageSize(POSTS_PER_PAGE, options))
      .flat();
    const last = votes.at(-1);
    if (last && (votes.length < rows.length || rows.length === limit))
      return { votes, next: { above: from.above, upTo, post: last.post, item: last.item, account: last.account } };
    return { votes, next: upTo === END ? null : { ...FIRST_VOTES, above: upTo } };
  }

  /** Leaves out the accounts that are not here. */
  areDeleted(ids: number[]): [id: number, deleted: boolean][] {
    return ids.flatMap((id) => this.store.accounts.find(id) ?? []).map(({ id, deleted }) => [id, deleted]);
  }

  /** Each goes out under the sequence number that it has, so a post that has it already ignores it. */
  resendVotes(keys: VoteKey[]): void {
    this.store.write((events) => {
      for (const { account, post, item } of keys) {
        const [owner, held] = [this.store.accounts.find(account), this.store.votes.find(account, { post, item })];
        if (owner && held) events.push(messageOf(owner, held));
      }
    });
  }

  /** Stores votes from the posts' logs, unless the account has voted again since. */
  restoreVotes(votes: LoggedVote[]): void {
    this.store.write(() => {
      for (const vote of votes) {
        const isOutdated = (this.store.votes.find(vote.account, vote)?.seq ?? 0) > vote.seq;
        if (!isOutdated && this.store.accounts.find(vote.account)) this.store.votes.put(vote.account, vote);
      }
    });
  }

  /** Puts each item in its author's history if it is not there, or takes a deleted author's name off it. */
  restoreWritings(writings: Authorship[]): void {
    this.store.write((events) => {
      for (const { account, post, item, subreddit } of writings) {
        const author = this.store.accounts.find(account);
        if (author?.deleted) events.push({ kind: "forget", post, item, subreddit });
        if (!author || author.deleted) continue;
        this.store.writings.add(account, { post, item }, subreddit);
        this.store.noteId(kindOf({ post, item }), item || post);
      }
    });
  }
}
