import type { Entry } from "../../../domain/integrity/replay.ts";
import type { Log } from "../../../domain/integrity/series.ts";
import type { Vote } from "../../../domain/vote.ts";
import type { Sql } from "../../shared/sql.ts";

type Row = Omit<Vote, "voided" | "voter"> & { voided: number; voter: string };
type Key = Record<"account" | "seq" | "at" | "arrival", number>;

/** A counted vote, and the one of the same account that it replaced. */
export type Step = [previous: Vote | undefined, next: Vote];

/** A long read takes this many rows at a time, and lets other calls in between. */
const SLICE = 2000;

/** Each account's current vote. SQLite takes the other columns from the row that has the highest `seq`. */
const CURRENT = `account, max(seq) AS seq FROM votes WHERE item = ?1 AND account > ?2 GROUP BY account ORDER BY account`;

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
        (this.current(item, account)?.seq ?? 0) >= seq;
      for (const [steps, item] of this.#followers) {
        steps.length = steps.findLastIndex(([, vote]) => isLogged(item, vote)) + 1;
      }
    });
  }

  /** The account's current vote on the item. */
  current(item: number, account: number): Vote | undefined {
    const row = this.#sql.first<Row>(
      "SELECT account, seq, value, at, voided, voter FROM votes WHERE item = ? AND account = ? ORDER BY seq DESC LIMIT 1",
      item,
      account,
    );
    return row && toVote(row);
  }

  /**
   * The item's log up to an arrival number, for reading in slices. Arrival has no index, which would cost every vote a
   * row, so a first pass sorts the keys into buckets. Memory holds two numbers for each entry.
   */
  async upTo(item: number, last: number): Promise<Log> {
    const query =
      "SELECT account, seq, at, arrival FROM votes WHERE item = ?1 AND (account, seq) > (?2, ?3) ORDER BY account, seq";
    const extent = { entries: 0, from: Infinity, until: 0 };
    const buckets = new Map<number, number[]>();
    const repeaters = new Set<number>();
    let lastAccount = -1;
    for await (const keys of this.#scan<Key>(query, item)) {
      for (const { account, seq, at, arrival } of keys) {
        if (account === lastAccount) repeaters.add(account);
        lastAccount = account;
        if (arrival > last) continue;
        const bucket = Math.floor(arrival / SLICE);
        if (!buckets.get(bucket)?.push(account, seq)) buckets.set(bucket, [account, seq]);
        extent.entries++;
        [extent.from, extent.until] = [Math.min(extent.from, at), Math.max(extent.until, at)];
      }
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

  /** Adds a vote that was just counted to the lists that `following` keeps. */
  counted(item: number, step: Step): void {
    for (const [steps, followed] of this.#followers) if (followed === item) steps.push(step);
  }

  /** Up to `limit` current votes that pass the test, by account. */
  async currentVotes(item: number, test: (vote: Vote) => boolean, limit = Infinity): Promise<Vote[]> {
    const found: Vote[] = [];
    for await (const rows of this.#scan<Row>(`SELECT value, at, voided, voter, ${CURRENT}`, item)) {
      if (found.push(...rows.map(toVote).filter(test)) >= limit) break;
    }
    return found.slice(0, limit);
  }

  /** The accounts whose current votes arrived last, the latest first. Withdrawn and void votes are left out. */
  async latestVoters(item: number, limit: number): Promise<number[]> {
    let latest: (Key & { counts: number })[] = [];
    const query = `SELECT arrival, value != 0 AND NOT voided AS counts, ${CURRENT}`;
    for await (const rows of this.#scan<Key & { counts: number }>(query, item)) {
      latest = [...latest, ...rows.filter(({ counts }) => counts)]
        .sort((a, b) => b.arrival - a.arrival)
        .slice(0, limit);
    }
    return latest.map(({ account }) => account);
  }

  /** Runs a query in slices. Its parameters are the item, and the account and `seq` to continue after. */
  async *#scan<Found extends Pick<Key, "account" | "seq">>(query: string, item: number): AsyncGenerator<Found[]> {
    for (let after: Pick<Key, "account" | "seq"> | undefined = { account: -1, seq: 0 }; after;) {
      const rows: Found[] = this.#sql.all(`${query} LIMIT ?4`, item, after.account, after.seq, SLICE);
      yield rows;
      after = rows[SLICE - 1];
      if (after) await pause();
    }
  }

  /** A repeat changes nothing. `arrival` gives the order for a replay. */
  append(item: number, { account, seq, value, at, voided, voter }: Vote, arrival: number): void {
    const row = [item, account, seq, value, at, Number(voided), JSON.stringify(voter), arrival];
    this.#sql.run("INSERT OR IGNORE INTO votes VALUES (?, ?, ?, ?, ?, ?, ?, ?)", ...row);
  }
}
