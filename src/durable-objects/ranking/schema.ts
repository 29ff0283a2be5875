import { OUTBOX_TABLE } from "../shared/outbox-rows.ts";

/**
 * One step per version. A released step never changes.
 *
 * A post is in one age band, so a vote moves one entry per sort however many windows hold the post. A deleted or
 * removed post keeps a row without a card, whose version turns away late flushes.
 */
export const RANKING_SCHEMA = [
  `CREATE TABLE cards (
    id INTEGER PRIMARY KEY, version INTEGER NOT NULL, guard INTEGER NOT NULL, live INTEGER NOT NULL, band INTEGER NOT NULL,
    hot REAL NOT NULL, top REAL NOT NULL, controversial REAL NOT NULL, ups REAL NOT NULL, downs REAL NOT NULL,
    shown INTEGER NOT NULL, num_comments INTEGER NOT NULL, followed INTEGER NOT NULL DEFAULT 0,
    traffic TEXT, card TEXT
  );
  CREATE INDEX cards_new ON cards (id) WHERE live;
  CREATE INDEX cards_hot ON cards (hot) WHERE live;
  CREATE INDEX cards_top ON cards (band, top) WHERE live;
  CREATE INDEX cards_controversial ON cards (band, controversial) WHERE live;
  CREATE TABLE moves (slot INTEGER PRIMARY KEY, tick INTEGER NOT NULL, keys TEXT NOT NULL);
  CREATE TABLE arrivals (slot INTEGER PRIMARY KEY, at INTEGER NOT NULL, post INTEGER NOT NULL, item INTEGER NOT NULL);
  ${OUTBOX_TABLE}`,
  // The ring of moves becomes the journal, and the outbox's post ids, or 0 for the subreddit, become events.
  // The site-wide ranking, which has no settings, learns each post's subreddit.
  // Posts get site-wide keys, equal to those at home. Only rows that have a subreddit are indexed by them.
  // Floors change shape, and a refill brings back what the old ones lost. A rebuild that is running gets a job.
  `ALTER TABLE cards RENAME COLUMN guard TO moderation_version;
  UPDATE facts SET name = iif(name = 'guards', 'moderation_versions', 'settings') WHERE name IN ('guards', 'charter');
  ALTER TABLE cards ADD COLUMN subreddit TEXT;
  UPDATE cards SET subreddit = lower(card ->> 'subreddit_id')
    WHERE json_valid(card) AND NOT EXISTS (SELECT 1 FROM facts WHERE name = 'settings');
  CREATE INDEX cards_subreddit ON cards (subreddit) WHERE subreddit IS NOT NULL;
  ALTER TABLE cards ADD COLUMN site_ups REAL NOT NULL DEFAULT 0;
  ALTER TABLE cards ADD COLUMN site_hot REAL NOT NULL DEFAULT 0;
  ALTER TABLE cards ADD COLUMN site_top REAL NOT NULL DEFAULT 0;
  ALTER TABLE cards ADD COLUMN site_controversial REAL NOT NULL DEFAULT 0;
  UPDATE cards SET site_ups = ups, site_hot = hot, site_top = top, site_controversial = controversial;
  CREATE INDEX cards_site_hot ON cards (site_hot) WHERE live AND subreddit IS NOT NULL;
  CREATE INDEX cards_site_top ON cards (band, site_top) WHERE live AND subreddit IS NOT NULL;
  CREATE INDEX cards_site_controversial ON cards (band, site_controversial) WHERE live AND subreddit IS NOT NULL;
  CREATE TABLE journal (
    id INTEGER PRIMARY KEY, tick INTEGER NOT NULL, size INTEGER NOT NULL, checkpoint INTEGER NOT NULL,
    backlog INTEGER NOT NULL, moves TEXT NOT NULL, totals TEXT NOT NULL
  );
  INSERT INTO journal SELECT tick * 100000, tick, json_array_length(keys), (SELECT max(tick) FROM moves) * 100000, 0,
    ',[' || tick || ',' || keys || ']', '' FROM moves WHERE tick > (SELECT max(tick) FROM moves) - 720 AND json_valid(keys);
  DROP TABLE moves;
  CREATE TABLE snapshots (id INTEGER PRIMARY KEY, hot TEXT NOT NULL, top TEXT NOT NULL, controversial TEXT NOT NULL);
  UPDATE outbox SET tasks = (SELECT json_group_array(json(
    iif(value = 0, '{"kind":"subredditRow"}', json_object('kind', 'postRow', 'post', value)))) FROM json_each(tasks));
  UPDATE facts SET value = json_set(value, '$.floors', NULL) WHERE name = 'site' AND json_valid(value);
  INSERT INTO outbox SELECT unixepoch() * 1000, -1, 1, 0, unixepoch() * 1000, '[{"kind":"refill","after":""}]' FROM facts
    WHERE name = 'site' AND EXISTS (SELECT 1 FROM cards LIMIT 1 OFFSET 1499);
  INSERT INTO outbox SELECT unixepoch() * 1000, -2, 1, 0, unixepoch() * 1000, '[{"kind":"rebuild"}]' FROM facts
    WHERE name = 'rebuild' AND value LIKE '%"finishedAt":null%';`,
];
