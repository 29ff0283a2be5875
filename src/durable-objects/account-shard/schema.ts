import { OUTBOX_TABLE } from "../shared/outbox-rows.ts";

/** One step per version. A released step never changes. No table has a second index, so each write is one row. */
export const SHARD_SCHEMA = [
  `CREATE TABLE accounts (id INTEGER PRIMARY KEY, record TEXT NOT NULL);
  CREATE TABLE sessions (account INTEGER, hash TEXT, at INTEGER NOT NULL, PRIMARY KEY (account, hash)) WITHOUT ROWID;
  CREATE TABLE memberships (
    account INTEGER, subreddit TEXT, since INTEGER, vouched INTEGER NOT NULL, regular INTEGER NOT NULL,
    days INTEGER NOT NULL, last_day INTEGER NOT NULL, banned INTEGER NOT NULL, ban_version INTEGER NOT NULL,
    PRIMARY KEY (account, subreddit)
  ) WITHOUT ROWID;
  CREATE TABLE member_counts (
    subreddit TEXT PRIMARY KEY, subscribers INTEGER NOT NULL, regulars INTEGER NOT NULL, version INTEGER NOT NULL
  ) WITHOUT ROWID;
  CREATE TABLE votes (
    account INTEGER, post INTEGER, item INTEGER, value INTEGER NOT NULL, seq INTEGER NOT NULL, at INTEGER NOT NULL,
    subreddit TEXT NOT NULL, stamp TEXT NOT NULL, PRIMARY KEY (account, post, item)
  ) WITHOUT ROWID;
  CREATE TABLE writings (
    account INTEGER, is_comment INTEGER, id INTEGER, post INTEGER NOT NULL, subreddit TEXT NOT NULL,
    karma INTEGER NOT NULL DEFAULT 0, version INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (account, is_comment, id)
  ) WITHOUT ROWID;
  CREATE TABLE receipts (
    account INTEGER, key TEXT, fingerprint TEXT NOT NULL, post INTEGER NOT NULL, item INTEGER NOT NULL,
    expires INTEGER NOT NULL, PRIMARY KEY (account, key)
  ) WITHOUT ROWID;
  CREATE TABLE throttles (key TEXT PRIMARY KEY, full_at INTEGER NOT NULL) WITHOUT ROWID;
  ${OUTBOX_TABLE}`,
  // Renames columns, a table, and keys in the outbox. Quotes in users' text are escaped, so it cannot match.
  // Adds trust, which the accounts that are already at home on the site start with, and has `purge` take networks off votes.
  `ALTER TABLE votes RENAME COLUMN stamp TO voter;
  ALTER TABLE receipts RENAME TO idempotency_keys;
  ALTER TABLE writings ADD COLUMN vouches INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE member_counts ADD COLUMN since INTEGER;
  ALTER TABLE member_counts ADD COLUMN day INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE member_counts ADD COLUMN admitted INTEGER NOT NULL DEFAULT 0;
  UPDATE accounts SET record = json_set(record, '$.trusted', json('true'))
    WHERE record ->> 'votingDays' >= 2 OR id IN (SELECT account FROM memberships WHERE regular OR vouched);
  DELETE FROM facts WHERE name = 'site_since';
  INSERT OR REPLACE INTO facts SELECT 'tidied', '{"networks":0}' FROM votes LIMIT 1;
  UPDATE outbox SET tasks = replace(replace(tasks, ',"stamp":{', ',"voter":{'), '"kind":"flush"', '"kind":"refresh"');`,
];
