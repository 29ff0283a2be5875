import { sql } from "drizzle-orm";
import { index, integer, primaryKey, real, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { Rule } from "../domain/community.ts";
import { CASE_STATES } from "../domain/integrity/cases.ts";
import type { Job } from "../domain/jobs.ts";

// Every database gets every table. Only `posts` and `network_expiry` are used outside the first. No table holds a post's or a comment's text.

/** A deleted account keeps its row, so that nobody can take its name and pass for it. */
export const usernames = sqliteTable("usernames", {
  accountId: integer("account_id").primaryKey(),
  key: text().notNull().unique(),
  username: text().notNull(),
  /** When its owner asked to delete it. */
  deletedAt: integer("deleted_at"),
});

/** Every shard that has ever been given an account, since objects cannot be listed. */
export const shards = sqliteTable("shards", {
  shard: integer().primaryKey(),
  /** Its first few provisioned members, and whether it has its share of the site's first voters. */
  members: integer().notNull().default(0),
  founded: integer({ mode: "boolean" }).notNull().default(false),
});

export const subreddits = sqliteTable(
  "subreddits",
  {
    id: integer().primaryKey(),
    key: text().notNull().unique(),
    name: text().notNull(),
    description: text().notNull(),
    rules: text({ mode: "json" }).$type<Rule[]>().notNull().default([]),
    posting: text({ enum: ["members", "anyone"] })
      .notNull()
      .default("members"),
    packs: text({ enum: ["report", "enforce"] })
      .notNull()
      .default("report"),
    database: integer().notNull(),
    createdAt: integer("created_at").notNull(),
    version: integer().notNull().default(1),
    // These two are copies from the subreddit's ranking, which read them at `totalsAt`.
    subscribers: integer().notNull().default(0),
    pruneAt: integer("prune_at"),
    totalsAt: integer("totals_at").notNull().default(0),
  },
  (table) => [
    index("subreddits_by_size").on(table.subscribers),
    index("subreddits_to_prune")
      .on(table.pruneAt)
      .where(sql`prune_at IS NOT NULL`),
  ],
);

export const moderators = sqliteTable(
  "moderators",
  {
    subreddit: text().notNull(),
    accountId: integer("account_id").notNull(),
    since: integer().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.subreddit, table.accountId] }),
    index("moderators_by_account").on(table.accountId),
  ],
);

/** A lifted ban keeps its row, because its version orders the copies sent to the account's shard. */
export const bans = sqliteTable(
  "bans",
  {
    subreddit: text().notNull(),
    accountId: integer("account_id").notNull(),
    active: integer({ mode: "boolean" }).notNull(),
    since: integer().notNull(),
    version: integer().notNull().default(1),
  },
  (table) => [primaryKey({ columns: [table.subreddit, table.accountId] })],
);

export const posts = sqliteTable(
  "posts",
  {
    id: integer().primaryKey(),
    subreddit: text().notNull(),
    version: integer().notNull().default(0),
    live: integer({ mode: "boolean" }).notNull().default(true),
    ups: real().notNull().default(0),
    downs: real().notNull().default(0),
    score: integer().notNull().default(0),
    numComments: integer("num_comments").notNull().default(0),
  },
  (table) => [index("posts_by_subreddit").on(table.subreddit)],
);

/** One row: the posts of this database up to this id have been queued to lose their networks' hashes. */
export const networkExpiry = sqliteTable("network_expiry", {
  id: integer().primaryKey(),
  lastPost: integer("last_post").notNull(),
});

export const imports = sqliteTable("imports", {
  postId: integer("post_id").primaryKey(),
  sourceId: text("source_id").notNull().unique(),
  subreddit: text().notNull(),
});

/** Says where the cases are. Each one's post owns it. */
export const cases = sqliteTable(
  "cases",
  {
    id: integer().primaryKey(),
    post: integer().notNull(),
    item: integer().notNull(),
    number: integer().notNull(),
    subreddit: text().notNull(),
    kind: text({ enum: ["burst", "lockstep"] }).notNull(),
    state: text({ enum: CASE_STATES }).notNull(),
    enforced: integer({ mode: "boolean" }).notNull(),
    version: integer().notNull(),
  },
  (table) => [
    uniqueIndex("cases_by_item").on(table.post, table.item, table.number),
    index("cases_by_subreddit").on(table.subreddit),
  ],
);

/** Says which posts wait for a moderator. One that no longer does keeps its row, whose version turns away late copies. */
export const holds = sqliteTable(
  "holds",
  {
    post: integer().primaryKey(),
    subreddit: text().notNull(),
    held: integer({ mode: "boolean" }).notNull(),
    version: integer().notNull(),
  },
  (table) => [
    index("holds_by_subreddit")
      .on(table.subreddit)
      .where(sql`held = 1`),
  ],
);

/** The times of each link's latest uses, three at most. Links and uses are named by keyed hashes. */
export const linkCounts = sqliteTable(
  "link_counts",
  {
    link: integer().primaryKey(),
    uses: text({ mode: "json" }).$type<Record<string, number>>().notNull(),
    usedAt: integer("used_at").notNull(),
  },
  (table) => [index("link_counts_by_time").on(table.usedAt)],
);

export const outbox = sqliteTable("outbox", {
  id: text().primaryKey(),
  job: text({ mode: "json" }).$type<Job>().notNull(),
  dueAt: integer("due_at").notNull(),
  /** When its latest message was to arrive. */
  sentAt: integer("sent_at").notNull(),
  /** When it was given up on, and left for the operator. */
  diedAt: integer("died_at"),
});

/** Objects whose outboxes hold work that has failed or must wait. Cron wakes them, and the status asks them. */
export const watchedObjects = sqliteTable(
  "watched_objects",
  {
    kind: text({ enum: ["post", "ranking"] }).notNull(),
    name: text().notNull(),
    at: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.kind, table.name] })],
);
