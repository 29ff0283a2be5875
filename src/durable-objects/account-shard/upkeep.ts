import { tableRows } from "../../db/tables.ts";
import type { Cell, Page, Place } from "../../domain/backup.ts";
import type { Finding, Manner } from "../../domain/findings.ts";
import type { MemberCount } from "../ranking/store.ts";
import { type Contents, dumpPage, finishLoading, loadPage } from "../shared/dump.ts";
import { checkAccounts, checkBans, checkMemberCounts, type HeldBan } from "./audit.ts";
import { checkClaims, type Claims } from "./claims.ts";
import { SHARD_SCHEMA } from "./schema.ts";
import type { ShardStore } from "./store.ts";
import { type CastVote, readCastVotes, resendVotes, type VotesPlace } from "./vote-walk.ts";

/** Whatever the other tables promise is by then either in the outbox or at its post, which is read later still. */
const READ_LAST = ["outbox", "facts"];

/** What backups, checks and rebuilds ask of a shard. */
export class ShardUpkeep {
  readonly #store: ShardStore;

  constructor(store: ShardStore) {
    this.#store = store;
  }

  dump(from: Place | null): ReturnType<typeof dumpPage> {
    return dumpPage(this.#store.sql, from, READ_LAST);
  }

  /** For accounts that signed up after the shard was dumped. */
  dumpAccounts(ids: number[]): Contents {
    const { sql } = this.#store;
    const rowsOf = (table: string, column: string): Record<string, Cell>[] =>
      sql.all(`SELECT * FROM ${table} WHERE ${column} IN (SELECT value FROM json_each(?))`, JSON.stringify(ids));
    const tables = [
      tableRows("accounts", rowsOf("accounts", "id")),
      tableRows("sessions", rowsOf("sessions", "account")),
    ];
    return { schema: sql.version, tables: tables.filter(({ rows }) => rows.length > 0) };
  }

  /** New posts that may have no row in D1 yet. */
  unlisted(): { post: number; subreddit: string }[] {
    if (!this.#store.sql.exists) return [];
    return this.#store.sql.all(`SELECT task.value ->> 'post' AS post, task.value ->> 'subreddit' AS subreddit
      FROM outbox, json_each(outbox.tasks) AS task WHERE task.value ->> 'kind' IN ('post', 'list')`);
  }

  hasAccounts(): boolean {
    const { sql } = this.#store;
    return sql.version !== 0 && sql.first("SELECT 1 FROM accounts LIMIT 1") !== undefined;
  }

  /** An open shard without accounts holds only rate limits, which the backup replaces. */
  load(page: Page): void {
    const { sql } = this.#store;
    if (sql.version <= 0 || !this.hasAccounts()) sql.transaction(() => loadPage(sql, SHARD_SCHEMA, page));
  }

  /** Starts serving, and relaying the outbox that the backup held. */
  open(): void {
    const { sql, outbox } = this.#store;
    if (sql.version === 0) return;
    sql.transaction(() => finishLoading(sql));
    this.#store.write(() =>
      this.#store.noteId("account", sql.first<{ id: number }>("SELECT max(id) AS id FROM accounts")?.id ?? 0),
    );
    checkMemberCounts(this.#store, true);
    void outbox.resume();
  }

  memberCount(subreddit: string): MemberCount | undefined {
    return this.#store.sql.exists ? this.#store.memberships.count(subreddit) : undefined;
  }

  checkMemberCounts({ repair }: Manner): Finding[] {
    return this.#store.sql.exists ? checkMemberCounts(this.#store, repair) : [];
  }

  checkAccounts(ids: number[], { repair }: Manner): Finding[] {
    return checkAccounts(this.#store, ids, repair);
  }

  checkBans(bans: HeldBan[], { repair }: Manner): Finding[] {
    return checkBans(this.#store, bans, repair);
  }

  checkClaims(claims: Claims, { repair }: Manner): Finding[] {
    return checkClaims(this.#store, claims, repair);
  }

  castVotes(from: VotesPlace | null, manner: Manner): ReturnType<typeof readCastVotes> {
    return this.#store.sql.exists ? readCastVotes(this.#store.sql, from, manner) : { votes: [], next: null };
  }

  resend(votes: CastVote[]): void {
    resendVotes(this.#store, votes);
  }
}
