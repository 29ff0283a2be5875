import { watchObject } from "../../db/watched.ts";
import { ALL, type Community, type SubredditSettings } from "../../domain/community.ts";
import type { Floors } from "../../domain/floors.ts";
import { isYoung } from "../../domain/integrity/regulars.ts";
import type { RebuildProgress } from "../../domain/repair.ts";
import { MINUTE, SECOND } from "../../domain/time.ts";
import { StoredValue } from "../shared/stored-value.ts";
import { Outbox } from "../shared/outbox.ts";
import { Sql } from "../shared/sql.ts";
import { Arrivals } from "./arrivals.ts";
import { Bands } from "./bands.ts";
import { Cards } from "./cards.ts";
import { Journal } from "./journal.ts";
import type { MemberCount, Site } from "./messages.ts";
import { RANKING_SCHEMA } from "./schema.ts";

/** Twice as long as a shard keeps a post's status. */
const MODERATED_LIFETIME = 2 * MINUTE;
/** Every vote's reply from a ranking carries its moderation versions, so only the latest are kept. */
const MAX_MODERATED = 100;

/** What a ranking's outbox holds. Each kind has a handler in handlers.ts. */
export type RankingEvent =
  /** A row in D1 is behind. */
  | { kind: "postRow"; post: number }
  | { kind: "subredditRow" }
  /** So are those of the overlay's posts that have changed since this tick. */
  | { kind: "totals"; since: number }
  /** The site-wide floors were lowered, so each subreddit is asked for the posts that now reach them. */
  | { kind: "refill"; after: string }
  | { kind: "offer"; subreddit: string; before: number }
  /** A rebuild that was running under version 1 of the schema needs a job. */
  | { kind: "rebuild" };

/** One ranking's stored state. */
export class RankingStore {
  readonly isSiteWide: boolean;
  readonly sql: Sql;
  readonly cards: Cards;
  readonly journal: Journal;
  readonly bands: Bands;
  readonly arrivals: Arrivals;
  readonly outbox: Outbox<RankingEvent>;
  readonly settings: StoredValue<SubredditSettings | null>;
  readonly members: StoredValue<Record<number, MemberCount>>;
  readonly site: StoredValue<Site>;
  /** During a refill, the posts that reach these floors are here already. */
  readonly oldFloors: StoredValue<Floors | null>;
  readonly lastTrim: StoredValue<{ at: number; floors: Floors } | null>;
  readonly rebuild: StoredValue<RebuildProgress | null>;
  /** When the last `totals` event is or was due. */
  readonly totalsDueAt: StoredValue<number>;
  readonly #moderationVersions: StoredValue<[post: number, moderationVersion: number, at: number][]>;

  constructor(storage: DurableObjectStorage, name: string) {
    const sql = (this.sql = new Sql(storage, RANKING_SCHEMA));
    this.isSiteWide = name === ALL;
    this.journal = new Journal(sql);
    this.cards = new Cards(sql, this.journal, this.isSiteWide);
    this.arrivals = new Arrivals(sql);
    this.bands = new Bands(sql);
    this.outbox = new Outbox(sql, storage, {
      gatherMs: 4 * SECOND,
      defers: () => this.isSiteWide,
      // Totals wait for an hour, which is no sign of trouble.
      watch: async () => {
        if (Number(this.outbox.oldestPendingAt) < Date.now() + MINUTE) await watchObject("ranking", name);
      },
    });
    this.settings = new StoredValue<SubredditSettings | null>(sql, "settings", () => null);
    this.members = new StoredValue(sql, "members", () => ({}));
    this.site = new StoredValue<Site>(sql, "site", () => ({ floors: null }));
    this.oldFloors = new StoredValue<Floors | null>(sql, "old_floors", () => null);
    this.lastTrim = new StoredValue<{ at: number; floors: Floors } | null>(sql, "trim", () => null);
    this.rebuild = new StoredValue<RebuildProgress | null>(sql, "rebuild", () => null);
    this.totalsDueAt = new StoredValue(sql, "totals_due_at", () => 0);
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

  /** Moves posts' counts from the overlay to their rows, and returns the events that bring them to D1. */
  fold(posts: number[], now: number): RankingEvent[] {
    const folded = this.cards.fold(posts, now);
    const events = this.isSiteWide ? [] : folded.map((post): RankingEvent => ({ kind: "postRow", post }));
    this.outbox.add(events);
    return events;
  }

  /** Whether the site-wide ranking is known to have every post that reaches its floors. */
  get isWhole(): boolean {
    return (
      this.sql.exists && !this.isRefilling && this.rebuild.value?.finishedAt !== null && !this.site.value.restoring
    );
  }

  get isRefilling(): boolean {
    return this.isSiteWide && this.outbox.size > 0;
  }

  moderationVersions(now: number): Record<number, number> {
    return Object.fromEntries(this.#moderationVersions.value.filter(([, , at]) => now - at < MODERATED_LIFETIME));
  }

  raiseModerationVersions(raised: { id: number; moderationVersion: number }[], now: number): void {
    if (raised.length === 0) return;
    const ids = new Set(raised.map(({ id }) => id));
    const others = this.#moderationVersions.value.filter(
      ([post, , at]) => now - at < MODERATED_LIFETIME && !ids.has(post),
    );
    const added = raised.map(({ id, moderationVersion }): [number, number, number] => [id, moderationVersion, now]);
    this.#moderationVersions.save([...others, ...added].slice(-MAX_MODERATED));
  }

  total(count: "subscribers" | "regulars"): number {
    return Object.values(this.members.value).reduce((sum, share) => sum + share[count], 0);
  }

  get community(): Community | null {
    const settings = this.settings.value;
    if (!settings) return null;
    return {
      ...settings,
      subscribers: this.total("subscribers"),
      regulars: this.total("regulars"),
      isYoung: isYoung(Object.values(this.members.value), Date.now()),
      usual: this.cards.usualTraffic,
      moderationVersions: this.moderationVersions(Date.now()),
      moderatedSince: this.#moderationVersions.value.at(-MAX_MODERATED)?.[2] ?? 0,
    };
  }
}
