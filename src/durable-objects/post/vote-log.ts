import type { Entry } from "../../domain/integrity/replay.ts";
import type { Log } from "../../domain/integrity/series.ts";
import type { Vote } from "../../domain/vote.ts";
import type { Sql } from "../shared/sql.ts";

type Row = Omit<Vote, "voided" | "voter"> & { voided: number; voter: string };

/** A counted vote, and the one of the same account that it replaced. */
export type Step = [previous: Vote | undefined, next: Vote];

/** A long read takes this many rows at a time, and lets other calls in between. */
const SLICE = 2000;

const pause = (): Promise<void> => scheduler.wait(0);

const toVote = (row: Row): Vote => ({
  ...row,
  voided: row.voided === 1,
  voter: JSON.parse(row.voter) as Vote["voter"],
});

/** Every change to every vote on the post and its comments. Rows are never updated or deleted. */
export class VoteLog {
  readonly #sql: Sql;
  readonly #followers = new Map<Step[], number>();

  constructor(sql: Sql) {
    this.#sql = sql;
    sql.onRollback(() => {
      const isLogged = (item: number, { account, seq }: Vote): boolean =>
        (this.standing(item, account)?.seq ?? 0) >= seq;
      for (const [steps, item] of this.#followers) {
        steps.length = steps.findLastIndex(([, vote]) => isLogged(item, vote)) + 1;
      }
    });
  }

  /** The account's vote that stands on the item. */
  standing(item: number, account: number): Vote | undefined {
    const row = this.#sql.first<Row>(
      "SELECT account, seq, value, at, voided, voter FROM votes WHERE item = ? AND account = ? ORDER BY seq DESC LIMIT 1",
      item,
      account,
    );
    return row && toVote(row);
  }

  /** The item's whole log, in order of arrival and in one read, which blocks the post. */
  entries(item: number): IteratorObject<Entry> {
    const query = `SELECT account, seq, value, at, voided, voter, count(*) OVER (PARTITION BY account) AS entries
      FROM votes WHERE item = ? ORDER BY arrival`;
    const rows = this.#sql.each<Row & { entries: number }>(query, item);
    return rows.map(({ entries, ...row }) => Object.assign(toVote(row), { alone: entries === 1 }));
  }

  /**
   * The item's log up to an arrival number, for reading in slices. Arrival has no index, which would cost every vote a
   * row, so a first pass sorts the keys into buckets. Memory holds two numbers for each entry.
   */
  async upTo(item: number, last: number): Promise<Log> {
    type Key = Record<"account" | "seq" | "at" | "arrival", number>;
    const query = `SELECT account, seq, at, arrival FROM votes WHERE item = ? AND (account, seq) > (?, ?)
      ORDER BY account, seq LIMIT ${SLICE}`;
    const extent = { entries: 0, from: Infinity, until: 0 };
    const buckets = new Map<number, number[]>();
    const repeaters = new Set<number>();
    for (let after = { account: -1, seq: 0 }; ; await pause()) {
      const keys = this.#sql.all<Key>(query, item, after.account, after.seq);
      for (const key of keys) {
        if (key.account === after.account) repeaters.add(key.account);
        after = key;
        if (key.arrival > last) continue;
        const bucket = Math.floor(key.arrival / SLICE);
        if (!buckets.get(bucket)?.push(key.account, key.seq)) buckets.set(bucket, [key.account, key.seq]);
        extent.entries++;
        [extent.from, extent.until] = [Math.min(extent.from, key.at), Math.max(extent.until, key.at)];
      }
      if (keys.length < SLICE) break;
    }
    const ordered = [...buckets].sort(([a], [b]) => a - b).map(([, keys]) => keys);
    return { extent, slices: this.#slices(item, ordered, repeaters) };
  }

  async *#slices(item: number, buckets: number[][], repeaters: Set<number>): AsyncGenerator<Entry[]> {
    const query = `SELECT account, seq, votes.value, at, voided, voter, arrival FROM json_each(?) AS pair
      CROSS JOIN votes ON item = ? AND account = pair.value ->> 0 AND seq = pair.value ->> 1`;
    let sincePause = 0;
    for (const keys of buckets) {
      if (sincePause >= SLICE) {
        await pause();
        sincePause = 0;
      }
      const pairs = Array.from({ length: keys.length / 2 }, (_, i) => keys.slice(2 * i, 2 * i + 2));
      const rows = this.#sql.all<Row & { arrival: number }>(query, JSON.stringify(pairs), item);
      sincePause += rows.length;
      yield rows
        .sort((a, b) => a.arrival - b.arrival)
        .map((row) => Object.assign(toVote(row), { alone: !repeaters.has(row.account) }));
    }
  }

  /** Runs `work` with a list that grows by each vote counted on the item meanwhile. */
  async following<Result>(item: number, work: (steps: Step[]) => Promise<Result>): Promise<Result> {
    const steps: Step[] = [];
    this.#followers.set(steps, item);
    return work(steps).finally(() => this.#followers.delete(steps));
  }

  /** Tells the followers. */
  counted(item: number, step: Step): void {
    for (const [steps, followed] of this.#followers) if (followed === item) steps.push(step);
  }

  /** Up to `limit` standing votes that pass the test, by account. It reads in slices. */
  async standingVotes(item: number, test: (vote: Vote) => boolean, limit = Infinity): Promise<Vote[]> {
    const query = `SELECT account, max(seq) AS seq, value, at, voided, voter FROM votes WHERE item = ? AND account > ?
      GROUP BY account ORDER BY account LIMIT ${SLICE}`;
    const found: Vote[] = [];
    for (let after = -1; found.length < limit; await pause()) {
      const rows = this.#sql.all<Row>(query, item, after);
      found.push(...rows.map(toVote).filter(test));
      if (rows.length < SLICE) break;
      after = (rows.at(-1) as Row).account;
    }
    return found.slice(0, limit);
  }

  latestVoters(item: number, limit: number): number[] {
    const query = `SELECT account, max(seq) FROM votes WHERE item = ?
      GROUP BY account HAVING value != 0 AND NOT voided ORDER BY arrival DESC LIMIT ?`;
    return this.#sql.all<{ account: number }>(query, item, limit).map(({ account }) => account);
  }

  /** A repeat changes nothing. `arrival` gives the order for a replay. */
  append(item: number, { account, seq, value, at, voided, voter }: Vote, arrival: number): void {
    this.#sql.run(
      "INSERT OR IGNORE INTO votes VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
      item,
      account,
      seq,
      value,
      at,
      Number(voided),
      JSON.stringify(voter),
      arrival,
    );
  }
}
