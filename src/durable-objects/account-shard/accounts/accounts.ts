import { LRUCache } from "lru-cache";
import { accountOfToken } from "../../../domain/ids.ts";
import type { Voter } from "../../../domain/integrity/voters.ts";
import { digest } from "../../../platform/hashes.ts";
import type { LimitName } from "../../../platform/settings.ts";
import type { Sql } from "../../shared/sql.ts";
import type { Profile } from "../messages.ts";

const MAX_SESSIONS = 100;

export interface Account extends Voter {
  id: number;
  username: string;
  /** Null for a provisioned account that has not set one. */
  passwordHash: string | null;
  verified: boolean;
  /** Karma that the operator vouched for. */
  baseKarma: number;
  postKarma: number;
  commentKarma: number;
  /** Rises with each change to the subscriptions. */
  subscriptionsVersion: number;
  voided: boolean;
  deleted: boolean;
  /** When each of its rate limits is full again. */
  buckets: Partial<Record<LimitName, number>>;
}

export const karmaOf = (account: Account): number => account.baseKarma + account.postKarma + account.commentKarma;

export function profileOf(account: Account): Profile {
  const { id, username, createdAt, postKarma, commentKarma } = account;
  return { id, username, createdAt, postKarma, commentKarma, karma: karmaOf(account) };
}

/** Accounts and their sessions. Only a hash of each token is stored. */
export class Accounts {
  readonly #sql: Sql;
  /** `token` is the last one that matched a session, which spares most requests the hash and the lookup. */
  readonly #cache = new LRUCache<number, { account: Account; token: string | null }>({ max: 25_000 });

  constructor(sql: Sql) {
    this.#sql = sql;
    sql.onRollback(() => this.#cache.clear());
  }

  /** Deleted accounts are found too, since their votes stand. */
  find(id: number): Account | undefined {
    return this.#entry(id)?.account;
  }

  active(id: number): Account | undefined {
    const account = this.find(id);
    return account?.deleted ? undefined : account;
  }

  save(account: Account, changes: Partial<Account> = {}): void {
    Object.assign(account, changes);
    this.#sql.run("INSERT OR REPLACE INTO accounts VALUES (?, ?)", account.id, JSON.stringify(account));
  }

  remove(id: number): void {
    this.endSessions(id, null);
    this.#sql.run("DELETE FROM accounts WHERE id = ?", id);
    this.#cache.delete(id);
  }

  authenticate(token: string): Account | undefined {
    const entry = this.#entry(accountOfToken(token) ?? 0);
    if (!entry || entry.token === token) return entry?.account;
    const { account } = entry;
    if (!this.#sql.first("SELECT 1 FROM sessions WHERE account = ? AND hash = ?", account.id, digest(token)))
      return undefined;
    entry.token = token;
    return account;
  }

  /** Past the limit, the oldest session ends. */
  startSession(id: number, now: number): string {
    const token = `${id}_${Buffer.from(crypto.getRandomValues(new Uint8Array(24))).toString("base64url")}`;
    this.#sql.run(
      `DELETE FROM sessions WHERE account = ?1 AND hash IN (
        SELECT hash FROM sessions WHERE account = ?1 ORDER BY at DESC LIMIT -1 OFFSET ${MAX_SESSIONS - 1})`,
      id,
    );
    this.#sql.run("INSERT INTO sessions VALUES (?, ?, ?)", id, digest(token), now);
    this.#forgetToken(id);
    return token;
  }

  endSession(id: number, token: string): void {
    this.#sql.run("DELETE FROM sessions WHERE account = ? AND hash = ?", id, digest(token));
    this.#forgetToken(id);
  }

  endSessions(id: number, except: string | null): void {
    this.#sql.run("DELETE FROM sessions WHERE account = ? AND hash IS NOT ?", id, except && digest(except));
    this.#forgetToken(id);
  }

  #forgetToken(id: number): void {
    const entry = this.#cache.peek(id);
    if (entry) entry.token = null;
  }

  #entry(id: number): { account: Account; token: string | null } | undefined {
    const cached = this.#cache.get(id);
    if (cached || !this.#sql.exists) return cached;
    const row = this.#sql.first<{ record: string }>("SELECT record FROM accounts WHERE id = ?", id);
    const entry = row && { account: JSON.parse(row.record) as Account, token: null };
    if (entry) this.#cache.set(id, entry);
    return entry;
  }
}
