import type { Page, Place } from "../../domain/backup.ts";
import type { Manner } from "../../domain/findings.ts";
import { type ItemRef, THE_POST } from "../../domain/ids.ts";
import type { Flush } from "../../domain/letters.ts";
import { dumpPage, finishLoading, loadPage } from "../shared/dump.ts";
import { audit, type Audit, type AuditPlace } from "./audit.ts";
import { findCounted } from "./ledger.ts";
import { flushOf } from "./receive.ts";
import { ruledItems, rulingsOf } from "./rulings.ts";
import { POST_SCHEMA } from "./schema.ts";
import type { PostStore } from "./store.ts";

/** The log is read after the comments, so that it has every comment's first vote, and the counters after the log. */
const READ_LAST = ["comments", "votes", "facts"];

/** A post that took several pages may have changed between them. This drops what arrived without its comment. */
function dropOrphans({ sql }: PostStore): void {
  const isLost = (column: string): string =>
    `${column} <> ${THE_POST} AND ${column} NOT IN (SELECT item FROM comments)`;
  while (sql.all(`DELETE FROM comments WHERE ${isLost("parent")} RETURNING 1`).length > 0);
  sql.run(`DELETE FROM votes WHERE ${isLost("item")}`);
}

export interface Portrait {
  flush: Flush;
  /** Newest first. */
  comments: number[];
}

/** What backups, checks and rebuilds ask of a post. */
export class PostUpkeep {
  readonly #store: PostStore;

  constructor(store: PostStore) {
    this.#store = store;
  }

  dump(from: Place | null): ReturnType<typeof dumpPage> {
    return dumpPage(this.#store.sql, from, READ_LAST);
  }

  /** A post that is open already has had all of its pages. */
  load(page: Page): void {
    const { sql } = this.#store;
    if (sql.version > 0) return;
    const isPaged = sql.version < 0;
    sql.transaction(() => {
      loadPage(sql, POST_SCHEMA, page);
      if (page.more) return;
      finishLoading(sql);
      if (isPaged) dropOrphans(this.#store);
    });
  }

  /** What the rankings should hold, with up to `comments` of the newest comments. */
  portrait(comments: number): Portrait | null {
    const store = this.#store;
    if (!store.exists) return null;
    const newest = store.sql.all<{ item: number }>("SELECT item FROM comments ORDER BY item DESC LIMIT ?", comments);
    return { flush: flushOf(store), comments: newest.map(({ item }) => item) };
  }

  async audit(from: AuditPlace | null, manner: Manner): Promise<Audit | null> {
    const store = this.#store;
    if (!store.exists) return null;
    const result = store.sql.transaction(() => audit(store, from, manner));
    await store.outbox.resume();
    return result;
  }

  /** The rulings on the items above the first, up to the second. */
  ruled([above, last]: [number, number]): Pick<Audit, "version" | "ruled"> {
    const store = this.#store;
    const ruled = ruledItems(store)
      .filter((item) => item > above && item <= last)
      .flatMap((item) => findCounted(store, item) ?? [])
      .map((counted) => ({ item: counted.item, rulings: rulingsOf(store, counted) }));
    return { version: store.progress.value.version, ruled };
  }

  /** For each vote, the sequence number that stands in the log: 0 if none does, and null if there is no such item. */
  standing(votes: (Pick<ItemRef, "item"> & { account: number })[]): (number | null)[] {
    const store = this.#store;
    return votes.map(({ item, account }) =>
      store.exists && (item === THE_POST || store.comments.has(item))
        ? (store.log.standing(item, account)?.seq ?? 0)
        : null,
    );
  }
}
