import { enqueueJobs, outboxRow } from "../../db/outbox.ts";
import type { Restoring } from "../../domain/backup.ts";
import type { ItemRef } from "../../domain/ids.ts";
import type { KeyedPost } from "../../domain/ranking.ts";
import type { RebuildProgress } from "../../domain/repair.ts";
import { StoredValue } from "../shared/stored-value.ts";
import { Maintenance } from "../shared/maintenance.ts";
import { reachesFloor } from "./floors.ts";
import type { RankingStore } from "./store.ts";

export class RankingMaintenance extends Maintenance<RankingStore> {
  readonly #rebuild = new StoredValue<RebuildProgress | null>(this.store.sql, "rebuild", () => null);

  /** Which of these posts the site-wide ranking must hold as they are. A refill has yet to bring some. */
  mustHold(posts: KeyedPost[], repair: boolean): number[] {
    const { site, refill } = this.store;
    if (refill.value && !repair) return [];
    return posts.filter((post) => reachesFloor(site.value.floors, post.id, post)).map(({ id }) => id);
  }

  /** Makes `items` the stream's only entries for `posts`. */
  refillStream(posts: number[], items: ItemRef[]): void {
    this.store.write(() => this.store.arrivals.refill(posts, items));
  }

  resetSite(since: number | null): void {
    this.store.write(() => this.store.site.save({ ...this.store.site.value, since }));
  }

  rebuildProgress(): RebuildProgress | null {
    return this.#rebuild.value;
  }

  /** Storage may have been damaged or lost while the object was awake, so it is read afresh. */
  startRebuild(progress: RebuildProgress): void {
    this.store.sql.reread();
    this.store.write(() => {
      this.store.sql.run("DELETE FROM facts WHERE NOT json_valid(value)");
      this.#rebuild.save(progress);
    });
  }

  /** A rebuild that version 1 of the schema left running was driven by the alarm, and has no job yet. */
  async queueOldRebuild(subreddit: string): Promise<void> {
    const held = this.#rebuild.value;
    if (held?.finishedAt !== null || held.hasJob) return;
    await enqueueJobs([outboxRow({ kind: "rebuild", subreddit })]);
  }

  /** Returns false, and stores nothing, if another step has been taken since `from` was read. */
  advanceRebuild(from: RebuildProgress, to: RebuildProgress): boolean {
    const held = JSON.stringify(this.#rebuild.value);
    if (held !== JSON.stringify(from)) return held === JSON.stringify(to);
    this.store.write(() => this.#rebuild.save(to));
    return true;
  }

  /** Only the first backup to ask gets the site, and its progress never goes back. */
  noteRestore(restoring: Restoring): Restoring {
    const { site } = this.store;
    const held = site.value.restoring;
    const isBehind = held && !restoring.loaded && (held.loaded || held.pages >= restoring.pages);
    if (held && (held.backup !== restoring.backup || isBehind)) return held;
    this.store.write(() => site.save({ ...site.value, restoring }));
    return restoring;
  }

  endRestore(backup: string): void {
    const { restoring, ...rest } = this.store.site.value;
    if (restoring?.backup === backup) this.store.write(() => this.store.site.save(rest));
  }
}
