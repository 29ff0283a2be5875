import { DurableObject } from "cloudflare:workers";
import type { Backlog } from "../../domain/backlog.ts";
import type { Community, SubredditSettings } from "../../domain/community.ts";
import type { Floors } from "../../domain/floors.ts";
import type { ItemRef } from "../../domain/ids.ts";
import type { PostSnapshot } from "../../domain/messages.ts";
import type { Keys } from "../../domain/ranking.ts";
import { PerTick } from "../../domain/time.ts";
import type { Env } from "../../env.ts";
import { applySnapshots } from "./apply.ts";
import { readFront } from "./front.ts";
import { rankingHandlers } from "./handlers.ts";
import { RankingMaintenance } from "./maintenance.ts";
import type { ApplyResult, ArrivalKind, ArrivalLog, MemberCount, Offer, RankingMethods } from "./messages.ts";
import type { FrontQuery, Site, SliceEntry, SliceQuery } from "./messages.ts";
import { readSlice } from "./slices.ts";
import { RankingStore } from "./store.ts";
import { offerPosts, trimSite } from "./trim.ts";

const FRONT_PAGES_PER_SECOND = 50;

/**
 * One subreddit's orderings, or the whole site's. It owns nothing: cards come from posts, the settings from D1 and member
 * counts from shards. Each copy has a version and the highest wins, so repeats and reordering are harmless. What it owes
 * D1 is in its outbox, written with the change.
 */
export class Ranking extends DurableObject<Env> implements RankingMethods {
  readonly #name = this.ctx.id.name ?? "";
  readonly #store = new RankingStore(this.ctx.storage, this.#name);
  readonly #handlers = rankingHandlers(this.#store, this.#name);
  readonly #maintenance = new RankingMaintenance(this.#store, this.#handlers);
  readonly #frontPages = new PerTick();

  apply(snapshots: PostSnapshot[], floors: Floors | null, created: ItemRef[] = []): ApplyResult {
    const now = Date.now();
    return this.#store.write(() => {
      const siteWide = applySnapshots(this.#store, snapshots, now, floors);
      this.#store.arrivals.note(created, now);
      return { community: this.#store.community, siteWide };
    });
  }

  /** Null if nothing has been stored here. */
  slice(query: SliceQuery): SliceEntry[] | null {
    return this.#store.sql.exists ? readSlice(this.#store, query, Date.now()) : null;
  }

  /** For the site-wide ranking. Null if it cannot give this page exactly, at a bounded cost. */
  front(query: FrontQuery): SliceEntry[] | "busy" | null {
    if (this.#frontPages.add(Date.now()) > FRONT_PAGES_PER_SECOND || !this.#store.isWhole) return "busy";
    return readFront(this.#store, query, Date.now());
  }

  arrivals(kind: ArrivalKind): ArrivalLog {
    return { arrivals: this.#store.arrivals.read(kind), readAt: Date.now() * 1000 };
  }

  /** A post's key in each ordering. A deleted post keeps its keys. */
  keysOf(post: number): Keys | undefined {
    return this.#store.sql.exists ? this.#store.cards.find([post]).get(post) : undefined;
  }

  community(): Community | null {
    return this.#store.community;
  }

  copySettings(settings: SubredditSettings): Community | null {
    const stored = this.#store.settings;
    if (settings.version > (stored.value?.version ?? 0)) this.#store.write(() => stored.save(settings));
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

  /** One bounded step of window expiry. A subreddit then tells D1 when the next is due, and `all` is trimmed. */
  async prune(): Promise<void> {
    const store = this.#store;
    const now = Date.now();
    if (!store.sql.exists) return;
    if ((store.bands.dueAt ?? Infinity) <= now) store.write(() => store.bands.prune(now));
    if (store.isSiteWide) store.write(() => trimSite(store, now));
    else await store.outbox.deliverEarly(this.#handlers, [{ kind: "subredditRow" }]);
  }

  offer(before: number, floors: Floors | null, oldFloors: Floors | null): Offer {
    if (!this.#store.sql.exists) return { snapshots: [], before: null };
    return offerPosts(this.#store, this.#name, before, floors, oldFloors);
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
  }
}
