import type { Voter } from "../../../domain/integrity/lockstep.ts";
import { LABEL } from "../../../domain/integrity/networks.ts";
import type { Entry } from "../../../domain/integrity/replay.ts";
import type { Log } from "../../../domain/integrity/series.ts";
import type { Vote } from "../../../domain/vote.ts";
import { chunks } from "../../../platform/concurrency.ts";
import type { Sql } from "../../shared/sql.ts";

type Row = Omit<Vote, "voided" | "voter"> & { voided: number; voter: string };
type Ordered = Row & { arrival: number };
type Key = Record<"account" | "seq" | "at" | "arrival", number>;

/** A counted vote, and the one of the same account that it replaced. */
export type Step = [previous: Vote | undefined, next: Vote];

/** What a batch of votes did to one item's log. */
export interface Appended {
  /** The votes that are now current. */
  steps: Step[];
  /** How many entries are new, those that arrived after a later vote included. */
  added: number;
  /** Whether any vote was a repeat, or arrived after a later one. */
  repeated: boolean;
}

export type LoggedNetwork = Record<"item" | "account" | "seq", number> & { network: string | null };

const NETWORKS = "SELECT item, account, seq, voter ->> 'network' AS network FROM votes";

const hasHash = ({ network }: LoggedNetwork): boolean => network !== null && !network.startsWith(LABEL);

/** A long read takes this many rows at a time, and lets other calls in between. */
const SLICE = 2000;

/** Each account's current vote. SQLite takes the other columns from the row that has the highest `seq`. */
const CURRENT = `account, max(seq) AS seq FROM votes WHERE item = ?1 AND account > ?2 GROUP BY account ORDER BY account`;

const INSERT = `INSERT INTO votes SELECT value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4, value ->> 5,
  value -> 6, value ->> 7 FROM json_each(?)`;

const pause = (): Promise<void> => scheduler.wait(0);

const toVote = (row: Row): Vote => ({
  ...row,
  voided: row.voided === 1,
  voter: JSON.parse(row.voter) as Vote["voter"],
});

/** Every change to every vote on the post and its comments. Rows are never deleted, and only `relabel` changes one. */
export class VoteLog {
  readonly #sql: Sql;
  readonly #followers = new Map<Step[], number>();

  constructor(sql: Sql) {
    this.#sql = sql;
    sql.onRollback(() => {
      for (const [steps, item] of this.#followers) {
        steps.length = steps.findLastIndex(([, vote]) => this.#has(item, vote)) + 1;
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
      const rows = this.#sql.all<Ordered>(query, JSON.stringify(pairs), item);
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

  /** Up to `limit` current votes that pass the test, by account. */
  async currentVotes(item: number, test: (vote: Vote) => boolean, limit = Infinity): Promise<Vote[]> {
    const found: Vote[] = [];
    for await (const rows of this.#scan<Row>(`SELECT value, at, voided, voter, ${CURRENT}`, item)) {
      if (found.push(...rows.map(toVote).filter(test)) >= limit) break;
    }
    return found.slice(0, limit);
  }

  /** The accounts whose current votes arrived last, the latest first. Withdrawn and void votes are left out. */
  async latestVoters(item: number, limit: number): Promise<Voter[]> {
    let latest: Omit<Ordered, "voter" | "at">[] = [];
    for await (const rows of this.#scan<(typeof latest)[number]>(`SELECT arrival, value, voided, ${CURRENT}`, item)) {
      latest = [...latest, ...rows.filter(({ value, voided }) => value !== 0 && !voided)]
        .sort((a, b) => b.arrival - a.arrival)
        .slice(0, limit);
    }
    return latest.map(({ account, value }) => ({ account, value }));
  }

  /** The account's entries on the item that hold a network's hash. */
  hashesOf(item: number, account: number): LoggedNetwork[] {
    return this.#sql.all<LoggedNetwork>(`${NETWORKS} WHERE item = ? AND account = ?`, item, account).filter(hasHash);
  }

  /** Every entry that holds a network's hash, in slices. */
  async *hashes(): AsyncGenerator<LoggedNetwork[]> {
    const query = `${NETWORKS} WHERE (item, account, seq) > (?, ?, ?) ORDER BY item, account, seq LIMIT ?`;
    for (let after: LoggedNetwork | undefined = { item: -1, account: 0, seq: 0, network: null }; after;) {
      const rows: LoggedNetwork[] = this.#sql.all(query, after.item, after.account, after.seq, SLICE);
      yield rows.filter(hasHash);
      after = rows[SLICE - 1];
      if (after) await pause();
    }
  }

  relabel(entries: LoggedNetwork[], labelOf: (network: string) => string): void {
    const statement = `UPDATE votes SET voter = json_set(voter, '$.network', ?) WHERE item = ? AND account = ? AND seq = ?`;
    for (const { item, account, seq, network } of entries)
      this.#sql.run(statement, labelOf(network ?? ""), item, account, seq);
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

  /**
   * Logs the votes that are new, numbering them on from `counter.logged`, and says what happened to each item. It takes
   * one statement to read and one to write, whatever the batch holds.
   */
  append(votes: { item: number; vote: Vote }[], counter: { logged: number }): Map<number, Appended> {
    const query = `SELECT item, account, seq, votes.value, at, voided, voter FROM json_each(?) AS pair CROSS JOIN votes
      ON (item, account, seq) = (pair.value ->> 0, pair.value ->> 1,
        (SELECT max(seq) FROM votes WHERE item = pair.value ->> 0 AND account = pair.value ->> 1))`;
    const pairs = JSON.stringify(votes.map(({ item, vote }) => [item, vote.account]));
    const found = this.#sql.all<Row & { item: number }>(query, pairs);
    const current = new Map(found.map((row) => [`${row.item} ${row.account}`, toVote(row)]));
    const [byItem, rows] = [new Map<number, Appended>(), new Map<string, unknown[]>()];
    for (const { item, vote: sent } of votes) {
      const [key, appended] = [`${item} ${sent.account}`, byItem.get(item) ?? { steps: [], added: 0, repeated: false }];
      const previous = current.get(key);
      // A shard keeps no network, so a changed vote takes its snapshot from the entry before.
      const vote = previous?.voter.at === sent.voter.at ? { ...sent, voter: previous.voter } : sent;
      const { account, seq, value, at, voided, voter } = vote;
      byItem.set(item, appended);
      if (previous && previous.seq >= seq) {
        appended.repeated = true;
        if (previous.seq === seq || rows.has(`${key} ${seq}`) || this.#has(item, vote)) continue;
      } else {
        current.set(key, vote);
        appended.steps.push([previous, vote]);
      }
      appended.added++;
      rows.set(`${key} ${seq}`, [item, account, seq, value, at, voided, voter, ++counter.logged]);
    }
    for (const some of chunks([...rows.values()], SLICE)) this.#sql.run(INSERT, JSON.stringify(some));
    for (const [steps, item] of this.#followers) for (const step of byItem.get(item)?.steps ?? []) steps.push(step);
    return byItem;
  }

  /** Logs a new item's first vote. */
  start(item: number, vote: Vote, arrival: number): void {
    const { account, seq, value, at, voided, voter } = vote;
    const row = [item, account, seq, value, at, Number(voided), JSON.stringify(voter), arrival];
    this.#sql.run("INSERT OR IGNORE INTO votes VALUES (?, ?, ?, ?, ?, ?, ?, ?)", ...row);
  }

  /** The item's entries after an arrival number, with the earlier ones of the same accounts. It scans the item's log. */
  tail(item: number, after: number): (Vote & { arrival: number })[] {
    const query = `SELECT account, seq, value, at, voided, voter, arrival FROM votes WHERE item = ?1
      AND account IN (SELECT account FROM votes WHERE item = ?1 AND arrival > ?2)`;
    const rows = this.#sql.all<Ordered>(query, item, after).sort((a, b) => a.arrival - b.arrival);
    return rows.map((row) => Object.assign(toVote(row), { arrival: row.arrival }));
  }

  #has(item: number, { account, seq }: Vote): boolean {
    return (
      this.#sql.first("SELECT 1 FROM votes WHERE item = ? AND account = ? AND seq = ?", item, account, seq) !==
      undefined
    );
  }
}
