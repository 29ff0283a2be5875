import { marksFor } from "../../../db/tables.ts";
import type { CommentContent } from "../../../domain/content.ts";
import { THE_POST } from "../../../domain/ids.ts";
import type { Score } from "../../../domain/integrity/score.ts";
import { type Baseline, startTally } from "../../../domain/integrity/tally.ts";
import { best, controversy } from "../../../domain/ranking.ts";
import type { Binding, Sql } from "../../shared/sql.ts";
import type { Moves } from "./moves.ts";
import type { Votable, VoteSummary, Move } from "../state.ts";

export interface StoredComment extends CommentContent {
  shown: number;
}

type Keys = Record<"best" | "top" | "controversial", number>;
type Columns = Record<string, Binding>;

/** A `StoredComment`, from `comments c`. */
const CONTENT = `json_object('item', item, 'parent', c.parent, 'depth', depth, 'state', state,
  'locked', json(iif(locked, 'true', 'false')), 'authorId', author_id, 'authorName', author_name,
  'createdAt', created_at, 'editedAt', edited_at, 'body', body, 'shown', shown)`;
/** What a row's `hidden` must be: it is not live, and neither is any reply below it. */
export const SHOULD_HIDE = `(state <> 'live' AND NOT EXISTS
  (SELECT 1 FROM comments AS reply WHERE reply.parent = comments.item AND reply.hidden = 0))`;

export const sortKeys = ({ ups, downs }: Score): Keys => ({
  best: best(ups, downs),
  top: ups - downs,
  controversial: controversy(ups, downs),
});

function editableColumns({ state, locked, authorId, authorName, createdAt, editedAt, body }: CommentContent): Columns {
  const author = { author_id: authorId, author_name: authorName };
  return { ...author, state, locked: Number(locked), created_at: createdAt, edited_at: editedAt, body };
}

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
    return this.read([item])[0];
  }

  /** In the order given. Parsing a row as JSON is faster than having the runtime build it column by column. */
  read(items: number[]): StoredComment[] {
    if (items.length === 0) return [];
    const query = `SELECT ${CONTENT} AS json FROM json_each(?) CROSS JOIN comments c ON item = value`;
    return this.#sql
      .all<{ json: string }>(query, JSON.stringify(items))
      .map(({ json }) => JSON.parse(json) as StoredComment);
  }

  /** Without their text, and in the order given. */
  locate(items: number[]): Pick<StoredComment, "item" | "depth" | "shown" | "state" | "locked">[] {
    if (items.length === 0) return [];
    const query = "SELECT item, depth, shown, state, locked FROM json_each(?) CROSS JOIN comments ON item = value";
    const rows = this.#sql.all<Omit<StoredComment, "locked"> & { locked: number }>(query, JSON.stringify(items));
    return rows.map((row) => ({ ...row, locked: row.locked === 1 }));
  }

  insert(comment: CommentContent, score: Score, more: Columns): void {
    const { item, parent, depth, state } = comment;
    const position = { item, parent, depth, hidden: Number(state !== "live"), shown: score.shown, ...sortKeys(score) };
    const row = { ...position, ...editableColumns(comment), missing: 0, base_ups: 0, base_downs: 0, ...more };
    const names = Object.keys(row);
    this.#sql.run(`INSERT INTO comments (${names.join()}) VALUES (${marksFor(names)})`, ...Object.values(row));
    this.countReplies(parent, 1);
    this.watcher?.changing(item, "new");
  }

  update(item: number, columns: Columns): void {
    const assignments = Object.keys(columns).map((name) => `${name} = ?`);
    this.#sql.run(`UPDATE comments SET ${assignments.join()} WHERE item = ?`, ...Object.values(columns), item);
  }

  countReplies(parent: number, change: number): void {
    if (parent === THE_POST) return;
    this.#sql.run("UPDATE comments SET replies = replies + ? WHERE item = ?", change, parent);
    this.#updateHidden(parent);
  }

  /** Corrects the comment's `hidden`, and then its ancestors' as far up as it changes. */
  #updateHidden(item: number): void {
    const query = `UPDATE comments SET hidden = NOT hidden WHERE item = ? AND hidden <> ${SHOULD_HIDE} RETURNING parent`;
    for (let row: { parent: number } | undefined = { parent: item }; row;) row = this.#sql.first(query, row.parent);
  }

  rewrite(comment: CommentContent, more: Columns = {}): void {
    this.watcher?.changing(comment.item, "content");
    this.update(comment.item, { ...editableColumns(comment), ...more });
    this.#updateHidden(comment.item);
  }

  votable(item: number): Votable | undefined {
    const row = this.#sql.first<
      Baseline & Keys & { authorId: number | null; tally: string | null; parent: number; shown: number }
    >(
      `SELECT author_id AS authorId, base_ups AS ups, base_downs AS downs, tally, parent, shown, best, top, controversial
      FROM comments WHERE item = ?`,
      item,
    );
    if (!row) return undefined;
    const baseline = { ups: row.ups, downs: row.downs };
    const summary = row.tally === null ? { tally: startTally(baseline) } : (JSON.parse(row.tally) as VoteSummary);
    const keys: Move = [row.parent, item, row.best, row.top, row.controversial];
    return { item, authorId: row.authorId, baseline, summary, keys, shown: row.shown };
  }

  /** Sets only the keys that change, since naming a column rewrites its index entry even when the value is the same. */
  saveScore(before: Move, summary: VoteSummary, score: Score): void {
    const [, item, ...old] = before;
    const changed = Object.entries(sortKeys(score)).filter(([, key], i) => key !== old[i]);
    this.watcher?.changing(item, "score");
    if (changed.length > 0) this.#moves.record(before);
    this.update(item, { tally: JSON.stringify(summary), shown: score.shown, ...Object.fromEntries(changed) });
  }
}
