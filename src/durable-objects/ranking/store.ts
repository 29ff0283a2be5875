import { watchObject } from "../../db/watched.ts";
import type { Restoring } from "../../domain/backup.ts";
import type { Charter, Community } from "../../domain/community.ts";
import { MINUTE, SECOND } from "../../domain/time.ts";
import { Fact } from "../shared/fact.ts";
import { Outbox } from "../shared/outbox.ts";
import { Sql } from "../shared/sql.ts";
import { Arrivals } from "./arrivals.ts";
import { Bands } from "./bands.ts";
import { Cards } from "./cards.ts";
import type { Floors } from "./floors.ts";
import { Moves } from "./moves.ts";
import { RANKING_SCHEMA } from "./schema.ts";
import type { Refill } from "./trim.ts";

/** Twice as long as a shard keeps a post's head. */
const GUARD_LIFETIME = 2 * MINUTE;
/** Every vote's reply from a ranking carries its guards, so only the latest are kept. */
const MAX_GUARDS = 100;

/** One shard's share of a subreddit's members. The highest version wins. */
export interface MemberCount {
  subscribers: number;
  regulars: number;
  version: number;
}

/** Kept by the site-wide ranking alone. */
export interface Site {
  /** When the oldest account was created. */
  since: number | null;
  floors: Floors | null;
  restoring?: Restoring;
  /** The ranking did not answer, so only `since` is known. */
  isPartial?: true;
}

/** What a ranking's outbox holds: the rows in D1 that are behind. Each kind has a handler in handlers.ts. */
export type RankingEvent = { kind: "postRow"; post: number } | { kind: "subredditRow" };

/** One ranking's stored state. */
export class RankingStore {
  readonly sql: Sql;
  readonly cards: Cards;
  readonly moves: Moves;
  readonly bands: Bands;
  readonly arrivals: Arrivals;
  readonly outbox: Outbox<RankingEvent>;
  readonly charter: Fact<Charter | null>;
  readonly members: Fact<Record<number, MemberCount>>;
  readonly site: Fact<Site>;
  readonly refill: Fact<Refill | null>;
  readonly lastTrim: Fact<{ at: number; floors: Floors } | null>;
  readonly #guards: Fact<[post: number, guard: number, at: number][]>;

  constructor(storage: DurableObjectStorage, name: string) {
    const sql = (this.sql = new Sql(storage, RANKING_SCHEMA));
    this.cards = new Cards(sql);
    this.moves = new Moves(sql);
    this.arrivals = new Arrivals(sql);
    this.bands = new Bands(sql);
    // No reader waits for D1, so a post's changes gather for a while and cost one row.
    this.outbox = new Outbox(sql, storage, { gatherMs: 4 * SECOND, watch: () => watchObject("ranking", name) });
    this.charter = new Fact<Charter | null>(sql, "charter", () => null);
    this.members = new Fact(sql, "members", () => ({}));
    this.site = new Fact<Site>(sql, "site", () => ({ since: null, floors: null }));
    this.refill = new Fact<Refill | null>(sql, "refill", () => null);
    this.lastTrim = new Fact<{ at: number; floors: Floors } | null>(sql, "trim", () => null);
    this.#guards = new Fact<[number, number, number][]>(sql, "guards", () => []);
  }

  /** A transaction that creates the ranking if this is its first write. */
  write<Result>(work: () => Result): Result {
    return this.sql.transaction(() => {
      if (!this.sql.exists) {
        this.sql.create();
        this.bands.start(Date.now());
      }
      return work();
    });
  }

  guards(now: number): Record<number, number> {
    return Object.fromEntries(this.#recentGuards(now));
  }

  raiseGuards(raised: { id: number; guard: number }[], now: number): void {
    if (raised.length === 0) return;
    const ids = new Set(raised.map(({ id }) => id));
    const others = this.#recentGuards(now).filter(([post]) => !ids.has(post));
    const added = raised.map(({ id, guard }): [number, number, number] => [id, guard, now]);
    this.#guards.save([...others, ...added].slice(-MAX_GUARDS));
  }

  total(count: "subscribers" | "regulars"): number {
    return Object.values(this.members.value).reduce((sum, share) => sum + share[count], 0);
  }

  get community(): Community | null {
    const charter = this.charter.value;
    if (!charter) return null;
    const [subscribers, regulars] = [this.total("subscribers"), this.total("regulars")];
    const usual = this.cards.usualTraffic;
    const guardsSince = this.#guards.value.at(-MAX_GUARDS)?.[2] ?? 0;
    return { ...charter, subscribers, regulars, usual, guards: this.guards(Date.now()), guardsSince };
  }

  #recentGuards(now: number): [number, number, number][] {
    return this.#guards.value.filter(([, , at]) => now - at < GUARD_LIFETIME);
  }
}
