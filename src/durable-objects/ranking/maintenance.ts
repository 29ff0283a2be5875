import type { Rows } from "../../db/rows.ts";
import type { Restoring } from "../../domain/backup.ts";
import { reachesFloor } from "../../domain/floors.ts";
import type { ItemRef } from "../../domain/ids.ts";
import type { KeyedPost } from "../../domain/ranking.ts";
import type { RebuildProgress } from "../../domain/repair.ts";
import type { Handlers } from "../shared/dispatch.ts";
import { Maintenance } from "../shared/maintenance.ts";
import type { RankingMaintenanceMethods } from "./messages.ts";
import type { RankingEvent, RankingStore } from "./store.ts";

export class RankingMaintenance extends Maintenance<RankingStore> implements RankingMaintenanceMethods {
  readonly #handlers: Handlers<RankingEvent>;

  constructor(store: RankingStore, handlers: Handlers<RankingEvent>) {
    super(store);
    this.#handlers = handlers;
  }

  /** Brings these posts' rows up to date, here and in D1, so that they can be checked. */
  async flush(posts: number[]): Promise<void> {
    await this.store.outbox.deliverEarly(this.#handlers, this.#fold(posts));
  }

  /** The overlay would hide a row that is reset. */
  override update(...[table, changes]: Parameters<Rows["update"]>): Promise<void> {
    if (table === "cards") this.#fold(changes.map(({ key }) => Number(key.id)));
    return super.update(table, changes);
  }

  #fold(posts: number[]): RankingEvent[] {
    return this.store.sql.exists ? this.store.write(() => this.store.fold(posts, Date.now())) : [];
  }

  /** Which of these posts the site-wide ranking must hold as they are. A refill has yet to bring some. */
  mustHold(posts: KeyedPost[], repair: boolean): number[] {
    const { site, isRefilling } = this.store;
    if (isRefilling && !repair) return [];
    return posts.filter((post) => reachesFloor(site.value.floors, post.id, post)).map(({ id }) => id);
  }

  /** Makes `items` the stream's only entries for `posts`. */
  refillStream(posts: number[], items: ItemRef[]): void {
    this.store.write(() => this.store.arrivals.refill(posts, items));
  }

  rebuildProgress(): RebuildProgress | null {
    return this.store.rebuild.value;
  }

  /** Storage may have been damaged or lost while the object was awake, so it is read afresh. */
  startRebuild(progress: RebuildProgress): void {
    this.store.sql.reread();
    this.store.write(() => {
      this.store.sql.run("DELETE FROM facts WHERE NOT json_valid(value)");
      this.store.sql.run("DELETE FROM journal WHERE NOT json_valid('[0' || moves || totals || ']')");
      this.store.rebuild.save(progress);
    });
  }

  /** Returns false, and stores nothing, if another step has been taken since `from` was read. */
  advanceRebuild(from: RebuildProgress, to: RebuildProgress): boolean {
    const stored = JSON.stringify(this.store.rebuild.value);
    if (stored !== JSON.stringify(from)) return stored === JSON.stringify(to);
    this.store.write(() => this.store.rebuild.save(to));
    return true;
  }

  /** Only the first backup to ask gets the site, and its progress never goes back. */
  noteRestore(restoring: Restoring): Restoring {
    const { site } = this.store;
    const stored = site.value.restoring;
    const isBehind = stored && !restoring.loaded && (stored.loaded || stored.pages >= restoring.pages);
    if (stored && (stored.backup !== restoring.backup || isBehind)) return stored;
    this.store.write(() => site.save({ ...site.value, restoring }));
    return restoring;
  }

  endRestore(backup: string): void {
    const { restoring, ...rest } = this.store.site.value;
    if (restoring?.backup === backup) this.store.write(() => this.store.site.save(rest));
  }
}
