import { type ItemRef, THE_POST } from "../../../domain/ids.ts";
import type { KarmaUpdate } from "../../../domain/messages.ts";
import type { Sql } from "../../shared/sql.ts";
import type { Written } from "../messages.ts";

type Earnings = Record<"karma" | "vouches", number>;

const keyOf = ({ post, item }: ItemRef): [isComment: number, id: number] => (item === THE_POST ? [0, post] : [1, item]);

/** What each account wrote, and the karma it earned. There is no text here, so deleting an item changes nothing here. */
export class Writings {
  readonly #sql: Sql;

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  add(account: number, ref: ItemRef, subreddit: string): void {
    const statement =
      "INSERT OR IGNORE INTO writings (account, is_comment, id, post, subreddit) VALUES (?, ?, ?, ?, ?)";
    this.#sql.run(statement, account, ...keyOf(ref), ref.post, subreddit);
  }

  remove(account: number, ref: ItemRef): void {
    this.#sql.run("DELETE FROM writings WHERE account = ? AND is_comment = ? AND id = ?", account, ...keyOf(ref));
  }

  has(account: number, ref: ItemRef): boolean {
    const query = "SELECT 1 FROM writings WHERE account = ? AND is_comment = ? AND id = ?";
    return this.#sql.first(query, account, ...keyOf(ref)) !== undefined;
  }

  /** Newest first. */
  before(account: number, kind: "post" | "comment", id: number, limit: number): Written[] {
    return this.#sql.all(
      `SELECT id, post, id * is_comment AS item, subreddit, karma FROM writings
      WHERE account = ? AND is_comment = ? AND id < ? ORDER BY id DESC LIMIT ?`,
      account,
      Number(kind === "comment"),
      id,
      limit,
    );
  }

  /** Returns by how much the item's earnings changed. */
  setKarma(update: KarmaUpdate): Earnings {
    const { karma, vouches = 0, version } = update;
    const where = "WHERE account = ? AND is_comment = ? AND id = ?";
    const key = [update.account, ...keyOf(update)];
    const held = this.#sql.first<Earnings & { version: number }>(
      `SELECT karma, vouches, version FROM writings ${where}`,
      ...key,
    );
    if (!held || held.version >= version) return { karma: 0, vouches: 0 };
    this.#sql.run(`UPDATE writings SET karma = ?, vouches = ?, version = ? ${where}`, karma, vouches, version, ...key);
    return { karma: karma - held.karma, vouches: vouches - held.vouches };
  }
}
