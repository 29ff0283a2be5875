import { watchObject } from "../../db/watched.ts";
import type { Restoring } from "../../domain/backup.ts";
import type { SubredditSettings, Community } from "../../domain/community.ts";
import { MINUTE, SECOND } from "../../domain/time.ts";
import { StoredValue } from "../shared/stored-value.ts";
import { Outbox } from "../shared/outbox.ts";
import { Sql } from "../shared/sql.ts";
import { Arrivals } from "./arrivals.ts";
import { Bands } from "./bands.ts";
import { Cards } from "./cards.ts";
import type { Floors } from "./floors.ts";
import { Moves } from "./moves.ts";
import { RANKING_SCHEMA } from "./schema.ts";
import type { Refill } from "./trim.ts";

/** Twice as long as a shard keeps a post's status. */
const MODERATED_LIFETIME = 2 * MINUTE;
/** Every vote's reply from a ranking carries its moderation versions, so only the latest are kept. */
const MAX_MODERATED = 100;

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
  readonly settings: StoredValue<SubredditSettings | null>;
  readonly members: StoredValue<Record<number, MemberCount>>;
  readonly site: StoredValue<Site>;
  readonly refill: StoredValue<Refill | null>;
  readonly lastTrim: StoredValue<{ at: number; floors: Floors } | null>;
  readonly #moderationVersions: StoredValue<[post: number, moderationVersion: number, at: number][]>;

  constructor(storage: DurableObjectStorage, name: string) {
    const sql = (this.sql = new Sql(storage, RANKING_SCHEMA));
    this.cards = new Cards(sql);
    this.moves = new Moves(sql);
    this.arrivals = new Arrivals(sql);
    this.bands = new Bands(sql);
    // No reader waits for D1, so a post's changes gather for a while and cost one row.
    this.outbox = new Outbox(sql, storage, { gatherMs: 4 * SECOND, watch: () => watchObject("ranking", name) });
    this.settings = new StoredValue<SubredditSettings | null>(sql, "settings", () => null);
    this.members = new StoredValue(sql, "members", () => ({}));
    this.site = new StoredValue<Site>(sql, "site", () => ({ since: null, floors: null }));
    this.refill = new StoredValue<Refill | null>(sql, "refill", () => null);
    this.lastTrim = new StoredValue<{ at: number; floors: Floors } | null>(sql, "trim", () => null);
    this.#moderationVersions = new StoredValue<[number, number, number][]>(sql, "moderation_versions", () => []);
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

  moderationVersions(now: number): Record<number, number> {
    return Object.fromEntries(this.#recentModerationVersions(now));
  }

  raiseModerationVersions(raised: { id: number; moderationVersion: number }[], now: number): void {
    if (raised.length === 0) return;
    const ids = new Set(raised.map(({ id }) => id));
    const others = this.#recentModerationVersions(now).filter(([post]) => !ids.has(post));
    const added = raised.map(({ id, moderationVersion }): [number, number, number] => [id, moderationVersion, now]);
    this.#moderationVersions.save([...others, ...added].slice(-MAX_MODERATED));
  }

  total(count: "subscribers" | "regulars"): number {
    return Object.values(this.members.value).reduce((sum, share) => sum + share[count], 0);
  }

  get community(): Community | null {
    const settings = this.settings.value;
    if (!settings) return null;
    const [subscribers, regulars] = [this.total("subscribers"), this.total("regulars")];
    const usual = this.cards.usualTraffic;
    const moderatedSince = this.#moderationVersions.value.at(-MAX_MODERATED)?.[2] ?? 0;
    return {
      ...settings,
      subscribers,
      regulars,
      usual,
      moderationVersions: this.moderationVersions(Date.now()),
      moderatedSince,
    };
  }

  #recentModerationVersions(now: number): [number, number, number][] {
    return this.#moderationVersions.value.filter(([, , at]) => now - at < MODERATED_LIFETIME);
  }
}
