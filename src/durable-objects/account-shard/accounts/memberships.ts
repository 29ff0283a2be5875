import type { Roll } from "../../../domain/integrity/regulars.ts";
import type { Attendance } from "../../../domain/integrity/voters.ts";
import type { MemberCount } from "../../ranking/messages.ts";
import type { Sql } from "../../shared/sql.ts";
import type { Subscription } from "../messages.ts";

export interface Membership extends Attendance {
  banned: boolean;
  banVersion: number;
}

export const STRANGER: Readonly<Membership> = {
  since: null,
  vouched: false,
  regular: false,
  days: 0,
  lastDay: 0,
  banned: false,
  banVersion: 0,
};

export const isRegularMember = ({ regular, vouched }: Membership): boolean => regular || vouched;

type Count = MemberCount & Roll;

const NOBODY: Count = { subscribers: 0, regulars: 0, version: 0, day: 0, admitted: 0 };

type Row = Omit<Membership, "vouched" | "regular" | "banned"> & Record<"vouched" | "regular" | "banned", number>;

/** Memberships, and this shard's count of them per subreddit. Subreddits are named by their keys. */
export class Memberships {
  readonly #sql: Sql;
  readonly #changedCounts = new Map<string, Count>();

  constructor(sql: Sql) {
    this.#sql = sql;
    sql.onRollback(() => this.#changedCounts.clear());
  }

  find(account: number, subreddit: string): Readonly<Membership> {
    const row = this.#sql.first<Row>(
      `SELECT since, vouched, regular, days, last_day AS lastDay, banned, ban_version AS banVersion
      FROM memberships WHERE account = ? AND subreddit = ?`,
      account,
      subreddit,
    );
    return row
      ? { ...row, vouched: row.vouched === 1, regular: row.regular === 1, banned: row.banned === 1 }
      : STRANGER;
  }

  /** The transaction must end with `saveCounts`. */
  change(account: number, subreddit: string, before: Membership, changes: Partial<Membership>): void {
    const after = { ...before, ...changes };
    const { since, vouched, regular, days, lastDay, banned, banVersion } = after;
    const row = [account, subreddit, since, +vouched, +regular, days, lastDay, +banned, banVersion];
    this.#sql.run("INSERT OR REPLACE INTO memberships VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", ...row);
    const subscribers = Number(after.since !== null) - Number(before.since !== null);
    const regulars = Number(after.regular) - Number(before.regular);
    if (subscribers === 0 && regulars === 0) return;
    const count = this.count(subreddit);
    this.changeCount(subreddit, { subscribers: count.subscribers + subscribers, regulars: count.regulars + regulars });
  }

  /** The transaction must end with `saveCounts`. */
  changeCount(subreddit: string, changes: Partial<Count>): void {
    this.#changedCounts.set(subreddit, { ...this.count(subreddit), ...changes });
  }

  /** Returns the subreddits whose counts changed. */
  saveCounts(): string[] {
    const changed = [...this.#changedCounts];
    this.#changedCounts.clear();
    for (const [subreddit, { subscribers, regulars, version, since = null, day, admitted }] of changed) {
      const row = [subreddit, subscribers, regulars, version + 1, since, day, admitted];
      this.#sql.run("INSERT OR REPLACE INTO member_counts VALUES (?, ?, ?, ?, ?, ?, ?)", ...row);
    }
    return changed.map(([subreddit]) => subreddit);
  }

  count(subreddit: string): Count {
    const query = "SELECT subscribers, regulars, version, since, day, admitted FROM member_counts WHERE subreddit = ?";
    return this.#changedCounts.get(subreddit) ?? this.#sql.first<Count>(query, subreddit) ?? NOBODY;
  }

  /** In order of name. */
  subscriptions(account: number): Subscription[] {
    return this.#sql.all("SELECT subreddit, since FROM memberships WHERE account = ? AND since IS NOT NULL", account);
  }

  leaveAll(account: number): void {
    const counted = "SELECT subreddit FROM memberships WHERE account = ? AND (since IS NOT NULL OR regular)";
    for (const { subreddit } of this.#sql.all<{ subreddit: string }>(counted, account)) {
      this.change(account, subreddit, this.find(account, subreddit), STRANGER);
    }
    this.#sql.run("DELETE FROM memberships WHERE account = ?", account);
  }
}
