import type { MemberCount } from "../../ranking/messages.ts";
import type { Sql } from "../../shared/sql.ts";
import type { Subscription } from "../messages.ts";

/** An account's relation to one subreddit, whether or not it has joined. */
export interface Membership {
  since: number | null;
  vouched: boolean;
  /** It has been counted among the subreddit's regulars. */
  regular: boolean;
  /** Days on which it took part here, counted until the count no longer matters, and the last day counted. */
  days: number;
  lastDay: number;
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

type Row = Omit<Membership, "vouched" | "regular" | "banned"> & Record<"vouched" | "regular" | "banned", number>;

/** Memberships, and this shard's count of them per subreddit. Subreddits are named by their keys. */
export class Memberships {
  readonly #sql: Sql;
  readonly #countChanges = new Map<string, { subscribers: number; regulars: number }>();

  constructor(sql: Sql) {
    this.#sql = sql;
    sql.onRollback(() => this.#countChanges.clear());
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
    const sum = this.#countChanges.get(subreddit) ?? { subscribers: 0, regulars: 0 };
    this.#countChanges.set(subreddit, {
      subscribers: sum.subscribers + subscribers,
      regulars: sum.regulars + regulars,
    });
  }

  /** Returns the subreddits whose counts changed. */
  saveCounts(): string[] {
    const changed = [...this.#countChanges];
    this.#countChanges.clear();
    for (const [subreddit, { subscribers, regulars }] of changed) {
      this.#sql.run(
        `INSERT INTO member_counts VALUES (?1, ?2, ?3, 1) ON CONFLICT DO UPDATE
        SET subscribers = subscribers + ?2, regulars = regulars + ?3, version = version + 1`,
        subreddit,
        subscribers,
        regulars,
      );
    }
    return changed.map(([subreddit]) => subreddit);
  }

  count(subreddit: string): MemberCount | undefined {
    return this.#sql.first("SELECT subscribers, regulars, version FROM member_counts WHERE subreddit = ?", subreddit);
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
