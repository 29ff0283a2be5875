import { firstIdAt, timeOf } from "../../domain/ids.ts";
import { WINDOW_SPANS, WINDOWS } from "../../domain/ranking.ts";
import { MINUTE } from "../../domain/time.ts";
import { StoredValue } from "../shared/stored-value.ts";
import type { Sql } from "../shared/sql.ts";

const POSTS_PER_STEP = 10_000;
/** Due times are rounded up to this, so that a busy subreddit is visited in batches. */
const PRUNE_EVERY = 10 * MINUTE;
const SPANS = WINDOWS.slice(0, -1).map((window) => WINDOW_SPANS[window]);

/** Moves posts to the next age band as they leave a window. Ids are in time order, so each band needs one bookmark. */
export class Bands {
  readonly #sql: Sql;
  /** For each band, the id up to which posts have left it. */
  readonly #marks: StoredValue<number[]>;

  constructor(sql: Sql) {
    this.#sql = sql;
    this.#marks = new StoredValue<number[]>(sql, "bands", () => []);
  }

  /** A new ranking has nothing older to look at: posts are put in the right band as they arrive. */
  start(now: number): void {
    this.#marks.save(SPANS.map((span) => firstIdAt(now - span + 1) - 1));
  }

  /** One bounded step. `dueAt` says whether more is left. */
  prune(now: number): void {
    const marks = SPANS.map((span, band) => {
      const mark = this.#marks.value[band] ?? 0;
      const expired = firstIdAt(now - span + 1) - 1;
      const end = Math.max(mark, Math.min(expired, this.#idAfter(mark, POSTS_PER_STEP) ?? Infinity));
      this.#sql.run("UPDATE cards SET band = ? WHERE id > ? AND id <= ? AND +band <= ?", band + 1, mark, end, band);
      return end;
    });
    this.#marks.save(marks);
  }

  get dueAt(): number | null {
    const times = SPANS.flatMap((span, band) => {
      const next = this.#idAfter(this.#marks.value[band] ?? 0, 0);
      return next === undefined ? [] : [timeOf(next) + span];
    });
    return times.length === 0 ? null : Math.ceil(Math.min(...times) / PRUNE_EVERY) * PRUNE_EVERY;
  }

  #idAfter(id: number, offset: number): number | undefined {
    return this.#sql.first<{ id: number }>("SELECT id FROM cards WHERE id > ? ORDER BY id LIMIT 1 OFFSET ?", id, offset)
      ?.id;
  }
}
