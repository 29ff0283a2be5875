import type { Page, TableCursor } from "../../domain/backup.ts";
import { THE_POST } from "../../domain/ids.ts";
import type { PostSnapshot } from "../../domain/messages.ts";
import type { Audit, AuditCursor, VerifyOptions } from "../../domain/repair.ts";
import { dumpPage, finishLoading, loadPage } from "../shared/dump.ts";
import { Maintenance } from "../shared/maintenance.ts";
import { audit } from "./audit.ts";
import type { PostMaintenanceMethods } from "./messages.ts";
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

export class PostMaintenance extends Maintenance<PostStore> implements PostMaintenanceMethods {
  dump(from: TableCursor | null): ReturnType<typeof dumpPage> {
    return dumpPage(this.store.sql, from, READ_LAST);
  }

  /** Does nothing once the last page has been loaded, so a repeat is harmless. */
  load(page: Page): void {
    const { sql } = this.store;
    if (sql.version > 0) return;
    const isPaged = sql.version < 0;
    sql.transaction(() => {
      loadPage(sql, POST_SCHEMA, page);
      if (page.more) return;
      finishLoading(sql);
      if (isPaged) dropOrphans(this.store);
    });
  }

  snapshot(comments: number): PostSnapshot | null {
    if (!this.store.exists) return null;
    const newest = this.store.sql.all<{ item: number }>(
      "SELECT item FROM comments ORDER BY item DESC LIMIT ?",
      comments,
    );
    return this.store.snapshot([THE_POST, ...newest.map(({ item }) => item)]);
  }

  async audit(from: AuditCursor, options: VerifyOptions): Promise<Audit | null> {
    // A restored post has its outbox, but no alarm.
    await this.store.outbox.resume();
    return this.store.exists ? this.store.inTurn(() => audit(this.store, from, options)) : null;
  }
}
