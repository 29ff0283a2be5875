import { nameKey } from "../../domain/community.ts";
import { timeOf } from "../../domain/ids.ts";
import {
  type TrafficBaseline,
  type TrafficSample,
  USUAL_SAMPLES,
  usualTraffic,
} from "../../domain/integrity/traffic-baseline.ts";
import { mergeSorted } from "../../domain/merge.ts";
import type { PostSnapshot } from "../../domain/messages.ts";
import {
  bandOf,
  type FeedSort,
  inOrder,
  isAfter,
  KEY_NAMES,
  type KeyedPost,
  type KeyName,
  keyName,
  keysOf,
  type Position,
  SCORED_SORTS,
  type Window,
  WINDOWS,
} from "../../domain/ranking.ts";
import { tickOf } from "../../domain/time.ts";
import { descending } from "../shared/descending.ts";
import type { Binding, Sql } from "../shared/sql.ts";
import type { Journal, PastState, Totals } from "./journal.ts";

/** Deeper than the site-wide ranking is read. Below it a reader starts from the present order instead. */
export const SNAPSHOT_DEPTH = 1200;

const KEY_COLUMNS = KEY_NAMES.join(", ");

/** A post's keys. Only the site-wide ranking stores its subreddit. */
export type Listed = KeyedPost & { live: number; subreddit: string | null };

export interface Card extends Omit<PostSnapshot, "subreddit" | "traffic" | "newItems">, Listed {
  /** The site-wide ranking is sent all of its changes, however low it ranks. */
  followed: number;
}

export interface Update {
  snapshot: PostSnapshot;
  stored: Card | undefined;
  follows: boolean;
}

/** Whether the post was listed and still is, and only its counts have changed. */
const isCountsOnly = ({ snapshot, stored, follows }: Update): boolean =>
  stored?.moderationVersion === snapshot.moderationVersion &&
  stored.live === 1 &&
  snapshot.card !== null &&
  (!follows || stored.followed === 1);

/** Each post's card, counts and keys: a row, unless the journal's overlay has newer counts. The journal never holds text. */
export class Cards {
  readonly #sql: Sql;
  readonly #journal: Journal;
  readonly #isSiteWide: boolean;
  /** The overlay in each order, until it next changes. */
  #sorted: Partial<Record<KeyName, Position[]>> = {};
  /** The newest posts' traffic, and the baseline that it gives. Every vote asks, and few change it. */
  #samples: Map<number, string | null> | undefined;
  #usual: TrafficBaseline | undefined;

  constructor(sql: Sql, journal: Journal, isSiteWide: boolean) {
    this.#sql = sql;
    this.#journal = journal;
    this.#isSiteWide = isSiteWide;
    sql.onRollback(() => {
      this.#sorted = {};
      this.#samples = this.#usual = undefined;
    });
  }

  find(ids: number[]): Map<number, Card> {
    const { overlay } = this.#journal;
    return new Map(this.#rows(ids).map((row) => [row.id, Object.assign(row, overlay.get(row.id))]));
  }

  /** `rest` is what follows `FROM cards`. */
  select(rest: string, ...bindings: Binding[]): Listed[] {
    const { overlay } = this.#journal;
    const rows = this.#sql.all<Listed>(`SELECT id, live, subreddit, ${KEY_COLUMNS} FROM cards ${rest}`, ...bindings);
    return rows.map((row) => Object.assign(row, overlay.get(row.id)));
  }

  /**
   * The sorted lists that make up an ordering: one per age band of the window, or a single one. Only the site-wide
   * ranking has the site-wide orderings.
   */
  lists(
    { sort, window }: { sort: FeedSort; window: Window },
    isSiteWide: boolean,
    after: Position | null,
    expected: number,
  ): IteratorObject<Position>[] {
    const name = sort === "new" ? sort : keyName(sort, isSiteWide);
    const keyColumn = name === "new" ? "id" : name;
    const inIndex = name === sort ? "live" : "live AND subreddit IS NOT NULL";
    const select = `SELECT id, ${keyColumn} AS key FROM cards INDEXED BY cards_${name} WHERE ${inIndex}`;
    const indexed = (condition: string, ...bindings: number[]): Generator<Position, void> =>
      descending(this.#sql, { select: select + condition, bindings, keyColumn, idColumn: "id" }, after, expected);
    if (name === "new") return [indexed("")];
    const [{ overlay }, now] = [this.#journal, Date.now()];
    const newer = (this.#sorted[name] ??= Array.from(overlay.values(), (totals) => ({
      key: totals[name],
      id: totals.id,
      isNewer: true,
    })).sort(inOrder));
    // Outdated positions are dropped after the merge, so that no index is read past the end of the page.
    const merged = (rows: Iterable<Position>, band?: number): IteratorObject<Position> => {
      const isInList = (post: Position): boolean =>
        isAfter(after, post) && (band === undefined || bandOf(now - timeOf(post.id)) === band);
      return mergeSorted([rows, newer.values().filter(isInList)], inOrder).filter(
        (post) => "isNewer" in post || !overlay.has(post.id),
      );
    };
    if (sort === "hot") return [merged(indexed(""))];
    return WINDOWS.slice(0, WINDOWS.indexOf(window) + 1).map((_, band) => merged(indexed(" AND band = ?", band), band));
  }

  /** Counts go to the overlay, and anything else to the row at once. Call inside a transaction, as with all that follow. */
  save(updates: Update[], moves: PastState[], now: number): void {
    const { later = [], atOnce = [] } = Object.groupBy(updates, (update) =>
      isCountsOnly(update) ? "later" : "atOnce",
    );
    const totalsOf = ({ snapshot }: Update): Totals => {
      const { id, version, ups, siteUps, downs, shown, numComments } = snapshot;
      const traffic = this.#sample(snapshot);
      return { id, tick: tickOf(now), version, ups, siteUps, downs, shown, numComments, traffic, ...keysOf(snapshot) };
    };
    const superseded = atOnce.map(({ snapshot }) => snapshot.id).filter((id) => this.#journal.overlay.has(id));
    this.#record(moves, [...later.map(totalsOf), ...superseded], now);
    for (const { snapshot, stored, follows } of atOnce) {
      const { id, card, moderationVersion, traffic } = snapshot;
      const [row] = stored ? this.#rows([id]) : [];
      const columns: Record<string, Binding> = { card, moderation_version: moderationVersion };
      const home = nameKey(snapshot.subreddit);
      if (this.#isSiteWide && row?.subreddit !== home) columns.subreddit = home;
      if (follows) columns.followed = 1;
      if (!row) columns.band = bandOf(now - timeOf(id));
      if (row?.live !== Number(card !== null)) columns.live = Number(card !== null);
      this.#write({ ...snapshot, ...keysOf(snapshot), traffic: traffic && JSON.stringify(traffic) }, row, columns);
      this.#samples = this.#usual = undefined;
    }
  }

  /** Moves these posts' counts from the overlay to their rows. Returns those that had any there. */
  fold(ids: number[], now: number): number[] {
    const { overlay } = this.#journal;
    const folded = ids.filter((id) => overlay.has(id));
    for (const row of this.#rows(folded)) this.#write(overlay.get(row.id) as Totals, row, {});
    this.#record([], folded, now);
    return folded;
  }

  drop(ids: number[], now: number): void {
    for (const id of ids) this.#sql.run("DELETE FROM cards WHERE id = ?", id);
    this.#record(
      [],
      ids.filter((id) => this.#journal.overlay.has(id)),
      now,
    );
  }

  get usualTraffic(): TrafficBaseline {
    const parse = (traffic: string | null): TrafficSample[] => (traffic ? [JSON.parse(traffic) as TrafficSample] : []);
    return (this.#usual ??= usualTraffic([...this.#newest.values()].flatMap(parse)));
  }

  get #newest(): Map<number, string | null> {
    if (this.#samples) return this.#samples;
    const query = "SELECT id, traffic FROM cards ORDER BY id DESC LIMIT ?";
    const rows = this.#sql.all<Pick<Totals, "id" | "traffic">>(query, USUAL_SAMPLES);
    return (this.#samples = new Map(rows.map((row) => [row.id, (this.#journal.overlay.get(row.id) ?? row).traffic])));
  }

  /** Notes a post's traffic, and returns it if it is worth storing. */
  #sample({ id, traffic }: PostSnapshot): string | null {
    if (this.#isSiteWide || !this.#newest.has(id)) return null;
    const sample = traffic && JSON.stringify(traffic);
    if (sample !== this.#newest.get(id)) this.#usual = undefined;
    this.#newest.set(id, sample);
    return sample;
  }

  #record(moves: PastState[], changes: (Totals | number)[], now: number): void {
    if (moves.length + changes.length === 0) return;
    const top = (list: IteratorObject<Position>): Position[] =>
      Array.from(list.take(SNAPSHOT_DEPTH), ({ key, id }) => ({ key, id }));
    this.#journal.record(moves, changes, now, () =>
      SCORED_SORTS.map((sort) => this.lists({ sort, window: "all" }, this.#isSiteWide, null, SNAPSHOT_DEPTH).map(top)),
    );
    this.#sorted = {};
  }

  #rows(ids: number[]): Card[] {
    const query = `SELECT id, version, moderation_version AS moderationVersion, live, followed, subreddit,
      ${KEY_COLUMNS}, ups, site_ups AS siteUps, downs, shown, num_comments AS numComments, card
      FROM cards WHERE id IN (SELECT value FROM json_each(?))`;
    return ids.length > 0 ? this.#sql.all<Card>(query, JSON.stringify(ids)) : [];
  }

  /** Names only the keys that differ from the row's, since each index that is named costs a row. */
  #write(totals: Omit<Totals, "tick">, row: Card | undefined, others: Record<string, Binding>): void {
    const { id, version, ups, siteUps, downs, shown, numComments, traffic } = totals;
    const columns: Record<string, Binding> = {
      ...others,
      version,
      ups,
      site_ups: siteUps,
      downs,
      shown,
      num_comments: numComments,
      traffic,
    };
    for (const key of KEY_NAMES) if (row?.[key] !== totals[key]) columns[key] = totals[key];
    const names = Object.keys(columns);
    const statement = row
      ? `UPDATE cards SET ${names.join(" = ?, ")} = ? WHERE id = ?`
      : `INSERT INTO cards (${names.join(", ")}, id) VALUES (${"?, ".repeat(names.length)}?)`;
    this.#sql.run(statement, ...Object.values(columns), id);
  }
}
