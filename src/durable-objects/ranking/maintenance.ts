import { enqueueJobs, outboxRow } from "../../db/outbox.ts";
import type { Restoring } from "../../domain/backup.ts";
import { type ItemRef, timeOf } from "../../domain/ids.ts";
import { bandOf, inOrder, type Position } from "../../domain/ranking.ts";
import type { RebuildProgress } from "../../domain/repair.ts";
import { Fact } from "../shared/fact.ts";
import { Maintenance } from "../shared/maintenance.ts";
import { isFull, KEPT_PER_ORDERING } from "./floors.ts";
import type { Keys } from "./moves.ts";
import type { RankingStore } from "./store.ts";

/** How deep the site-wide ranking is read. */
const SITE_DEPTH = 1000;

export class RankingMaintenance extends Maintenance<RankingStore> {
  readonly #rebuild = new Fact<RebuildProgress | null>(this.store.sql, "rebuild", () => null);

  /** The posts that a page could show with these keys. Null if a repair is to keep them all, since there is room. */
  withinDepth(posts: (Keys & { id: number })[], repair: boolean): number[] | null {
    const { sql } = this.store;
    if (repair && !(sql.exists && isFull(sql))) return null;
    const depth = repair ? KEPT_PER_ORDERING : SITE_DEPTH;
    const lasts = new Map<string, Position | undefined>();
    const ranks = (post: Keys & { id: number }, column: keyof typeof post): boolean => {
      const window = column === "id" || column === "hot" ? "" : `AND band <= ${bandOf(Date.now() - timeOf(post.id))}`;
      const query = `SELECT id, ${column} AS key FROM cards WHERE live ${window} ORDER BY 2 DESC, 1 DESC LIMIT 1 OFFSET ?`;
      if (!lasts.has(query)) lasts.set(query, sql.exists ? sql.first<Position>(query, depth - 1) : undefined);
      const last = lasts.get(query);
      return !last || inOrder({ id: post.id, key: post[column] }, last) <= 0;
    };
    const columns = ["id", "hot", "top", "controversial"] as const;
    return posts.filter((post) => columns.some((column) => ranks(post, column))).map(({ id }) => id);
  }

  /** Makes `items` the stream's only entries for `posts`. */
  refillStream(posts: number[], items: ItemRef[]): void {
    this.store.write(() => this.store.arrivals.refill(posts, items));
  }

  /** Cron sets the floors again. */
  resetSite(since: number | null): void {
    this.store.write(() => this.store.site.save({ ...this.store.site.value, since, floors: null }));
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
