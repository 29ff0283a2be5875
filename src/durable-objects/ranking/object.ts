import { DurableObject } from "cloudflare:workers";
import type { Backlog } from "../../domain/backlog.ts";
import { ALL, type SubredditSettings, type Community } from "../../domain/community.ts";
import type { ItemRef } from "../../domain/ids.ts";
import type { PostSnapshot } from "../../domain/messages.ts";
import type { Keys } from "../../domain/ranking.ts";
import type { Env } from "../../env.ts";
import { applySnapshots } from "./apply.ts";
import type { ArrivalKind, ArrivalLog } from "./arrivals.ts";
import type { Floors } from "./floors.ts";
import { rankingHandlers } from "./handlers.ts";
import { RankingMaintenance } from "./maintenance.ts";
import { readSlice, type SliceEntry, type SliceQuery } from "./slices.ts";
import { type MemberCount, RankingStore, type Site } from "./store.ts";
import { type Offer, offerPosts, type Refill, trimSite } from "./trim.ts";

/**
 * One subreddit's orderings, or the whole site's. It owns nothing: cards come from posts, the settings from D1 and member
 * counts from shards. Each copy has a version and the highest wins, so repeats and reordering are harmless. What it owes
 * D1 is in its outbox, written with the change.
 */
export class Ranking extends DurableObject<Env> {
  readonly #name = this.ctx.id.name ?? "";
  readonly #store = new RankingStore(this.ctx.storage, this.#name);
  readonly #handlers = rankingHandlers(this.#store, this.#name);
  readonly #maintenance = new RankingMaintenance(this.#store);

  /** Returns the posts that the caller must also bring to the site-wide ranking. */
  apply(
    snapshots: PostSnapshot[],
    floors: Floors | null,
    created: ItemRef[] = [],
  ): { community: Community | null; siteWide: number[] } {
    const now = Date.now();
    return this.#store.write(() => {
      const { saved, siteWide } = applySnapshots(this.#store, snapshots, floors, now);
      this.#store.arrivals.note(created, now);
      if (this.#name !== ALL) this.#store.outbox.addOnce(saved.map((post) => ({ kind: "postRow", post })));
      return { community: this.#store.community, siteWide };
    });
  }

  /** Null if nothing has been stored here. */
  slice(query: SliceQuery): SliceEntry[] | null {
    return this.#store.sql.exists ? readSlice(this.#store, query, Date.now()) : null;
  }

  arrivals(kind: ArrivalKind): ArrivalLog {
    return this.#store.arrivals.read(kind, Date.now());
  }

  /** A post's key in each ordering. A deleted post keeps its keys. */
  keysOf(post: number): Keys | undefined {
    return this.#store.sql.exists ? this.#store.cards.held([post]).get(post) : undefined;
  }

  community(): Community | null {
    return this.#store.community;
  }

  copySettings(settings: SubredditSettings): Community | null {
    const held = this.#store.settings;
    if (settings.version > (held.value?.version ?? 0)) this.#store.write(() => held.save(settings));
    return this.#store.community;
  }

  countMembers(shard: number, count: MemberCount): Community | null {
    const { members } = this.#store;
    if (count.version > (members.value[shard]?.version ?? 0)) {
      this.#store.write(() => {
        members.save({ ...members.value, [shard]: count });
        this.#store.outbox.addOnce([{ kind: "subredditRow" }]);
      });
    }
    return this.#store.community;
  }

  site(): Site {
    return this.#store.site.value;
  }

  noteAccount(createdAt: number): Site {
    const { site } = this.#store;
    if (createdAt < (site.value.since ?? Infinity))
      this.#store.write(() => site.save({ ...site.value, since: createdAt }));
    return site.value;
  }

  /** One bounded step of window expiry. D1 then says when the next is due. */
  async prune(): Promise<void> {
    const store = this.#store;
    const now = Date.now();
    if (!store.sql.exists) return;
    if ((store.bands.dueAt ?? Infinity) <= now) store.write(() => store.bands.prune(now));
    if (this.#name !== ALL) await store.outbox.deliverEarly(this.#handlers, [{ kind: "subredditRow" }]);
  }

  /** For the site-wide ranking. Returns the refill that cron must carry on, if any. */
  trim(): { refill: Refill | null; floors: Floors | null } {
    const store = this.#store;
    if (store.sql.exists) store.write(() => trimSite(store, Date.now()));
    return { refill: store.refill.value, floors: store.site.value.floors };
  }

  offer(before: number, wanted: { floors: Floors | null; held: Floors | null }): Offer {
    return this.#store.sql.exists
      ? offerPosts(this.#store, this.#name, before, wanted)
      : { snapshots: [], before: null };
  }

  /** Ignored if another refill has started meanwhile. */
  advanceRefill(startedAt: number, next: Refill | null): void {
    const { refill } = this.#store;
    if (refill.value?.startedAt === startedAt) this.#store.write(() => refill.save(next));
  }

  /** Backups, checks and repairs. */
  maintenance(): RankingMaintenance {
    return this.#maintenance;
  }

  backlog(): Promise<Backlog> {
    return this.#store.outbox.backlog();
  }

  override async alarm(): Promise<void> {
    await this.#store.outbox.run(this.#handlers);
    await this.#maintenance.queueOldRebuild(this.#name);
  }
}
