import { DurableObject } from "cloudflare:workers";
import type { Backlog } from "../../domain/backlog.ts";
import { nameKey } from "../../domain/community.ts";
import { BAD_TOKEN, noSuchItem, type Refused } from "../../domain/errors.ts";
import { THE_POST } from "../../domain/ids.ts";
import { SAMPLED_VOTES } from "../../domain/integrity/lockstep.ts";
import type { KarmaUpdate } from "../../domain/messages.ts";
import { type AccountActor, actorIn, authorize } from "../../domain/permissions.ts";
import { settingsScope } from "../../domain/scopes.ts";
import { MINUTE } from "../../domain/time.ts";
import type { Env } from "../../env.ts";
import type { LimitName } from "../../platform/settings.ts";
import { type Account, profileOf } from "./accounts/accounts.ts";
import { creditKarma } from "./accounts/karma.ts";
import { CAST } from "./writes/cast.ts";
import { createAccount, subscribe, withdraw } from "./accounts/create.ts";
import type { ShardEvent } from "./events.ts";
import { GroupCommit } from "./writes/group-commit.ts";
import { shardHandlers } from "./handlers.ts";
import { ShardMaintenance } from "./maintenance.ts";
import { isRegularMember, STRANGER } from "./accounts/memberships.ts";
import type * as Shard from "./messages.ts";
import { participate } from "./writes/participate.ts";
import { purge } from "./purge.ts";
import { ShardStore } from "./store.ts";
import { submit } from "./writes/submit.ts";
import { getViewer } from "./reads/viewer.ts";

/** Well past the time in which a sign-up claims its name or gives up. */
const UNCLAIMED_AFTER = 5 * MINUTE;

/**
 * Owns some of the accounts: their credentials, memberships, current votes, karma and rate limits.
 *
 * A write is acknowledged once it is stored together with its outbox entry. The alarm relays the outbox at least once,
 * and every receiver ignores repeats. Passwords are hashed by the caller, since hashing would block the whole shard.
 */
export class AccountShard extends DurableObject<Env> implements Shard.ShardMethods {
  readonly #store = new ShardStore(this.ctx.storage, Number(this.ctx.id.name));
  readonly #handlers = shardHandlers(this.#store);
  readonly #commits = new GroupCommit(this.#store);

  async getViewers(requests: Shard.ViewerRequest[]): Promise<(Shard.Viewer | Refused)[]> {
    await this.#store.recentWrites.delivered(requests);
    const now = Date.now();
    return requests.map((request) => getViewer(this.#store, request, now));
  }

  cast(requests: Shard.VoteRequest[]): Promise<(Shard.VoteResult | Refused)[]> {
    return participate(this.#store, requests, CAST, (work) => this.#commits.write(requests.length, work));
  }

  submit(submissions: Shard.Submission[]): Promise<(Shard.Submitted | Refused)[]> {
    return submit(this.#store, this.#handlers, submissions);
  }

  permit(token: string, limit: LimitName, scopes: string[], options: Shard.ChangeOptions = {}): AccountActor | Refused {
    const { subreddit, cost } = options;
    const store = this.#store;
    const account = store.accounts.authenticate(token);
    if (!account) return BAD_TOKEN;
    const membership = subreddit === undefined ? STRANGER : store.memberships.find(account.id, nameKey(subreddit));
    const actor = { ...actorIn(null, account.id, membership.banned), regular: isRegularMember(membership) };
    return store.write((_, now) => {
      store.recentWrites.note(account.id, scopes, now);
      return store.limits.charge(limit, account, now, cost) ?? actor;
    });
  }

  createAccounts(requests: Shard.AccountRequest[]): Shard.CreatedAccount[] {
    return this.#store.write((_, now) => {
      const created = requests.map((request) => createAccount(this.#store, request, now));
      this.#store.outbox.add([{ kind: "unclaimed", accounts: created.map(({ id }) => id) }], now + UNCLAIMED_AFTER);
      return created;
    });
  }

  withdraw(ids: number[]): void {
    withdraw(this.#store, ids);
  }

  throttle(limit: LimitName, address: string, cost = 1): Refused | null {
    return this.#store.write((_, now) => this.#store.limits.charge(limit, address, now, cost));
  }

  beginAttempt(id: number, address: string | null): { passwordHash: string | null } | Refused {
    return this.#onAccount(
      id,
      ({ passwordHash }, now) => this.#store.limits.chargeLogin(id, address, now) ?? { passwordHash },
    );
  }

  logIn(id: number, address: string | null, passwordHash: string): string | Refused | null {
    return this.#onAccount(id, (account, now) => {
      if (account.passwordHash !== passwordHash) return null;
      this.#store.limits.refundLogin(id, address);
      return this.#store.accounts.startSession(id, now);
    });
  }

  logOut(token: string): Refused | void {
    return this.#asAccount(token, "manageAccount", ({ id }) => this.#store.accounts.endSession(id, token));
  }

  passChallenge(token: string): Refused | void {
    return this.#asAccount(token, "manageAccount", (account) =>
      this.#store.accounts.save(account, { buckets: { ...account.buckets, UNCHALLENGED_VOTES: 0 } }),
    );
  }

  issueToken(id: number): string | Refused {
    return this.#onAccount(id, (_, now) => this.#store.accounts.startSession(id, now));
  }

  revokeTokens(id: number): Refused | void {
    return this.#onAccount(id, () => this.#store.accounts.endSessions(id, null));
  }

  setPassword(token: string, address: string | null, passwordHash: string): Refused | void {
    return this.#asAccount(token, "manageAccount", (account) => {
      this.#store.limits.refundLogin(account.id, address);
      this.#store.accounts.save(account, { passwordHash });
      this.#store.accounts.endSessions(account.id, token);
    });
  }

  deleteAccount(token: string): Refused | void {
    return this.#asAccount(token, "manageAccount", (account, events) => {
      this.#store.accounts.save(account, { deleted: true, passwordHash: null });
      this.#store.accounts.endSessions(account.id, null);
      this.#store.memberships.leaveAll(account.id);
      events.push({ kind: "erase", account: account.id });
      events.push({ kind: "eraseNetworks", account: account.id, after: { post: 0, item: 0 } });
    });
  }

  setVoided(id: number, voided: boolean): Refused | void {
    const account = this.#store.accounts.find(id);
    if (!account) return noSuchItem("account");
    if (account.voided === voided) return;
    this.#store.write((events) => {
      this.#store.accounts.save(account, { voided });
      events.push({ kind: "restate", account: id, after: { post: 0, item: THE_POST } });
    });
  }

  me(token: string): (Shard.Profile & { subscriptions: Shard.Subscription[] }) | Refused {
    const account = this.#store.accounts.authenticate(token);
    return account
      ? { ...profileOf(account), subscriptions: this.#store.memberships.subscriptions(account.id) }
      : BAD_TOKEN;
  }

  profile(id: number): Shard.Profile | null {
    const account = this.#store.accounts.active(id);
    return account ? profileOf(account) : null;
  }

  async writings(id: number, kind: "post" | "comment", before: number, limit: number): Promise<Shard.Written[] | null> {
    await this.#store.recentWrites.delivered([{ id }]);
    return this.#store.accounts.active(id) ? this.#store.writings.before(id, kind, before, limit) : null;
  }

  async subscribe(token: string, subreddit: string, joins: boolean): Promise<Refused | null> {
    const store = this.#store;
    const refused = this.#asAccount(token, "subscribe", (account, _, now) => {
      store.recentWrites.note(account.id, [settingsScope(subreddit)], now);
      return store.limits.charge("CHANGES", account, now) ?? subscribe(store, account, subreddit, joins, now);
    });
    return refused ?? this.#showMembers(subreddit);
  }

  /** This may come late or twice, so it does nothing if there is a membership row, such as the one that leaving writes. */
  async joinFounder(id: number, subreddit: string): Promise<void> {
    this.#onAccount(id, (account, now) => {
      if (this.#store.memberships.find(id, subreddit) === STRANGER)
        subscribe(this.#store, account, subreddit, true, now);
    });
    await this.#showMembers(subreddit);
  }

  copyBan(id: number, subreddit: string, banned: boolean, banVersion: number): void {
    const { memberships } = this.#store;
    this.#onAccount(id, () => {
      const held = memberships.find(id, subreddit);
      if (banVersion > held.banVersion) memberships.change(id, subreddit, held, { banned, banVersion });
    });
  }

  creditKarma(updates: KarmaUpdate[]): void {
    creditKarma(this.#store, updates);
  }

  recentVotes(voters: [account: number, exceptPost: number][]): (string | null)[] {
    return voters.map(([account, exceptPost]) => this.#store.votes.recent(account, exceptPost, SAMPLED_VOTES));
  }

  purge(): Promise<void> {
    if (this.#store.sql.exists) this.#store.write((_, now) => purge(this.#store.sql, now));
    return this.#store.outbox.resume();
  }

  async backlog(): Promise<Backlog & { bytes: number }> {
    return { ...(await this.#store.outbox.backlog()), bytes: this.#store.sql.bytes };
  }

  /** Backups, checks and repairs. */
  maintenance(): ShardMaintenance {
    return new ShardMaintenance(this.#store);
  }

  override alarm(): Promise<void> {
    return this.#store.outbox.run(this.#handlers);
  }

  async #showMembers(subreddit: string): Promise<null> {
    await this.#store.outbox.deliverEarly(this.#handlers, [{ kind: "members", subreddit }]);
    return null;
  }

  #asAccount<Result>(
    token: string,
    verb: "manageAccount" | "subscribe",
    work: (account: Account, events: ShardEvent[], now: number) => Result,
  ): Result | Refused {
    const account = this.#store.accounts.authenticate(token);
    if (!account) return BAD_TOKEN;
    return (
      authorize(actorIn(null, account.id), verb, {}) ?? this.#store.write((events, now) => work(account, events, now))
    );
  }

  #onAccount<Result>(id: number, work: (account: Account, now: number) => Result): Result | Refused {
    const account = this.#store.accounts.active(id);
    return account ? this.#store.write((_, now) => work(account, now)) : noSuchItem("account");
  }
}
