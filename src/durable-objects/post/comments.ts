import type { CommentContent } from "../../domain/content.ts";
import { THE_POST } from "../../domain/ids.ts";
import type { Score } from "../../domain/integrity/score.ts";
import type { Baseline } from "../../domain/integrity/tally.ts";
import type { Statuses } from "../../domain/messages.ts";
import { best, controversy } from "../../domain/ranking.ts";
import type { Sql } from "../shared/sql.ts";
import type { Counted, Ledger } from "./ledger.ts";
import type { Move, Moves } from "./moves.ts";

/** Where an imported comment came from. `missing` marks a stand-in for a parent that the archive lacked. */
export interface Provenance {
  sourceId: string | null;
  missing: boolean;
  baseline: Baseline;
}

export interface StoredComment extends CommentContent {
  shown: number;
  /** Hidden ones included. */
  replies: number;
}

type Keys = Record<"best" | "top" | "controversial", number>;
type Flagged<Row> = Omit<Row, "locked"> & { locked: number };

const CONTENT = `item, parent, depth, state, locked, author_id AS authorId, author_name AS authorName,
  created_at AS createdAt, edited_at AS editedAt, body, shown, replies`;
const AMONG = "item IN (SELECT value FROM json_each(?))";
/** What a row's `hidden` must be: it is not live, and neither is any reply below it. */
export const SHOULD_HIDE = `(state <> 'live' AND NOT EXISTS
  (SELECT 1 FROM comments AS reply WHERE reply.parent = comments.item AND reply.hidden = 0))`;

const unflag = <Row extends { locked: number }>(row: Row): Omit<Row, "locked"> & { locked: boolean } => ({
  ...row,
  locked: row.locked === 1,
});

/** Hears of writes, from inside their transaction. */
export interface Watcher {
  /** Called while a comment that is not new still reads as it did. */
  changing(item: number, what: "new" | "content" | "score"): void;
  advanced(): void;
}

/** The comment tree, with an index per sort on (parent, hidden, key). */
export class Comments {
  /** Set only while the post has live readers. */
  watcher: Watcher | undefined;
  readonly #sql: Sql;
  readonly #moves: Moves;

  constructor(sql: Sql, moves: Moves) {
    this.#moves = moves;
    this.#sql = sql;
  }

  has(item: number): boolean {
    return this.#sql.first("SELECT 1 FROM comments WHERE item = ?", item) !== undefined;
  }

  get(item: number): StoredComment | undefined {
    const row = this.#sql.first<Flagged<StoredComment>>(`SELECT ${CONTENT} FROM comments WHERE item = ?`, item);
    return row && unflag(row);
  }

  /** Without their text, and in the order given. */
  locate(items: number[]): Pick<StoredComment, "item" | "parent" | "depth" | "shown">[] {
    const query = "SELECT item, c.parent, depth, shown FROM json_each(?) CROSS JOIN comments c ON item = value";
    return this.#sql.all(query, JSON.stringify(items));
  }

  read(items: number[]): StoredComment[] {
    if (items.length === 0) return [];
    const query = `SELECT ${CONTENT} FROM comments WHERE ${AMONG}`;
    return this.#sql.all<Flagged<StoredComment>>(query, JSON.stringify(items)).map(unflag);
  }

  statuses(items: number[]): Statuses["comments"] {
    if (items.length === 0) return [];
    const query = `SELECT item, state, locked, depth FROM comments WHERE ${AMONG}`;
    return this.#sql.all<Flagged<Statuses["comments"][number]>>(query, JSON.stringify(items)).map(unflag);
  }

  insert(comment: CommentContent, from: Provenance, ledger: Ledger | null, { ups, downs, shown }: Score): void {
    this.#sql.run(
      `INSERT INTO comments (item, parent, depth, state, locked, author_id, author_name, created_at, edited_at, body,
        source_id, missing, base_ups, base_downs, tally, best, top, controversial, shown, hidden)
      VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      comment.item,
      comment.parent,
      comment.depth,
      comment.state,
      Number(comment.locked),
      comment.authorId,
      comment.authorName,
      comment.createdAt,
      comment.editedAt,
      comment.body,
      from.sourceId,
      Number(from.missing),
      from.baseline.ups,
      from.baseline.downs,
      ledger && JSON.stringify(ledger),
      best(ups, downs),
      ups - downs,
      controversy(ups, downs),
      shown,
      Number(comment.state !== "live"),
    );
    this.countReplies(comment.parent, 1);
    this.watcher?.changing(comment.item, "new");
  }

  countReplies(parent: number, change: number): void {
    if (parent === THE_POST) return;
    this.#sql.run("UPDATE comments SET replies = replies + ? WHERE item = ?", change, parent);
    this.updateHidden(parent);
  }

  /** Corrects the comment's `hidden`, and then its ancestors' as far up as it changes. Returns whether it was wrong. */
  updateHidden(item: number): boolean {
    const query = `UPDATE comments SET hidden = NOT hidden WHERE item = ? AND hidden <> ${SHOULD_HIDE} RETURNING parent`;
    const changed = this.#sql.first<{ parent: number }>(query, item);
    for (let row = changed; row;) row = this.#sql.first(query, row.parent);
    return changed !== undefined;
  }

  rewrite({ item, state, locked, authorId, authorName, editedAt, body }: CommentContent): void {
    this.watcher?.changing(item, "content");
    this.#sql.run(
      "UPDATE comments SET state = ?, locked = ?, author_id = ?, author_name = ?, edited_at = ?, body = ? WHERE item = ?",
      state,
      Number(locked),
      authorId,
      authorName,
      editedAt,
      body,
      item,
    );
    this.updateHidden(item);
  }

  /** The ledger is null until the first vote. */
  counted(item: number): (Omit<Counted, "item" | "ledger"> & { ledger: Ledger | null }) | undefined {
    const row = this.#sql.first<Baseline & Keys & { authorId: number | null; tally: string | null; parent: number }>(
      `SELECT author_id AS authorId, base_ups AS ups, base_downs AS downs, tally, parent, best, top, controversial
      FROM comments WHERE item = ?`,
      item,
    );
    if (!row) return undefined;
    return {
      authorId: row.authorId,
      baseline: { ups: row.ups, downs: row.downs },
      ledger: JSON.parse(row.tally ?? "null") as Ledger | null,
      keys: [row.parent, item, row.best, row.top, row.controversial],
    };
  }

  /** Sets only the keys that change, since naming a column rewrites its index entry even when the value is the same. */
  saveScore(before: Move, ledger: Ledger, { ups, downs, shown }: Score): void {
    const [, item, ...old] = before;
    const keys: Keys = { best: best(ups, downs), top: ups - downs, controversial: controversy(ups, downs) };
    const changed = Object.entries(keys).filter(([, key], i) => key !== old[i]);
    this.watcher?.changing(item, "score");
    if (changed.length > 0) this.#moves.record(before);
    this.#sql.run(
      `UPDATE comments SET tally = ?, shown = ?${changed.map(([column]) => `, ${column} = ?`).join("")} WHERE item = ?`,
      JSON.stringify(ledger),
      shown,
      ...changed.map(([, key]) => key),
      item,
    );
  }

  saveLedger(item: number, ledger: Ledger): void {
    this.#sql.run("UPDATE comments SET tally = ? WHERE item = ?", JSON.stringify(ledger), item);
  }
}
