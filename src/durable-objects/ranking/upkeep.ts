import type { Restoring } from "../../domain/backup.ts";
import { ALL, type Charter } from "../../domain/community.ts";
import type { Finding } from "../../domain/findings.ts";
import type { ItemRef } from "../../domain/ids.ts";
import { compareCards, distrustCards, mendCards, type Truth } from "./audit.ts";
import { isFull, KEPT_PER_ORDERING } from "./floors.ts";
import type { Rebuild } from "./rebuild.ts";
import type { MemberCount, RankingStore } from "./store.ts";

/** How deep the site-wide ranking is read. */
const SITE_DEPTH = 1000;

export interface Copied {
  charter: Charter | null;
  members: Record<number, MemberCount>;
}

/** What checks, rebuilds and restores ask of a ranking. */
export class RankingUpkeep {
  readonly #store: RankingStore;
  readonly #isSiteWide: boolean;
  readonly #rebuild: Rebuild;

  constructor(store: RankingStore, name: string, rebuild: Rebuild) {
    this.#store = store;
    this.#isSiteWide = name === ALL;
    this.#rebuild = rebuild;
  }

  startRebuild(): void {
    this.#rebuild.start();
  }

  rebuildProgress(): Rebuild["progress"] {
    return this.#rebuild.progress;
  }

  /** Newest first. */
  idsBefore(before: number, limit: number): number[] {
    const { sql } = this.#store;
    const query = "SELECT id FROM cards WHERE id < ? ORDER BY id DESC LIMIT ?";
    return sql.exists ? sql.all<{ id: number }>(query, before, limit).map(({ id }) => id) : [];
  }

  /** For a repair, cards that differ are distrusted in the same step. */
  compare(truth: Truth, repair: boolean): Finding[] {
    const { sql } = this.#store;
    const kept = (): number | null => (sql.exists && isFull(sql) ? KEPT_PER_ORDERING : null);
    const depth = !this.#isSiteWide ? null : repair ? kept() : SITE_DEPTH;
    const findings = compareCards(sql, truth, { kind: this.#isSiteWide ? "site_card" : "card", depth }, Date.now());
    const ids = findings.map(({ subject }) => Number(subject));
    if (repair && ids.length > 0) this.#store.write(() => distrustCards(sql, ids));
    return findings;
  }

  mend(truth: Truth): void {
    const now = Date.now();
    this.#store.write(() => {
      mendCards(this.#store, truth, now);
      // Cron learns from the subreddit's row when these cards leave their windows.
      if (!this.#isSiteWide) this.#store.outbox.addOnce([{ kind: "subredditRow" }]);
    });
  }

  /** Makes the stream's entries for `posts` agree with `items`, which are all that those posts have for it. */
  mendStream(posts: number[], items: ItemRef[]): void {
    this.#store.write(() => this.#store.arrivals.refill(posts, items));
  }

  copied(): Copied {
    return { charter: this.#store.charter.value, members: this.#store.members.value };
  }

  /** Whatever the versions held. The caller then sends each copy again, in case a newer one arrived meanwhile. */
  overwrite({ charter, members }: Copied): void {
    this.#store.write(() => {
      this.#store.charter.save(charter);
      this.#store.members.save(members);
    });
  }

  /** Cron sets the floors again. */
  resetSite(since: number | null): void {
    const { site } = this.#store;
    this.#store.write(() => site.save({ ...site.value, since, floors: null }));
  }

  /** Only the first backup to ask gets the site, and its progress never goes back. */
  noteRestore(restoring: Restoring): Restoring {
    const { site } = this.#store;
    const held = site.value.restoring;
    if (
      held &&
      (held.backup !== restoring.backup || (!restoring.loaded && (held.loaded || held.pages >= restoring.pages)))
    )
      return held;
    this.#store.write(() => site.save({ ...site.value, restoring }));
    return restoring;
  }

  endRestore(backup: string): void {
    const { site } = this.#store;
    const { restoring, ...rest } = site.value;
    if (restoring?.backup === backup) this.#store.write(() => site.save(rest));
  }
}
