import { OUTBOX_TABLE } from "../shared/outbox-rows.ts";
import { FACTS_TABLE } from "../shared/sql.ts";

const SORT_INDEXES = `CREATE INDEX comments_new ON comments (parent, hidden);
  CREATE INDEX comments_best ON comments (parent, hidden, best);
  CREATE INDEX comments_top ON comments (parent, hidden, top);
  CREATE INDEX comments_controversial ON comments (parent, hidden, controversial);`;

/** One step per version. A released step never changes. */
export const POST_SCHEMA = [
  `CREATE TABLE votes (
    item INTEGER, account INTEGER, seq INTEGER, value INTEGER NOT NULL, at INTEGER NOT NULL, voided INTEGER NOT NULL,
    stamp TEXT NOT NULL, arrival INTEGER NOT NULL, PRIMARY KEY (item, account, seq)
  ) WITHOUT ROWID;
  CREATE TABLE comments (
    item INTEGER PRIMARY KEY, parent INTEGER NOT NULL, depth INTEGER NOT NULL, replies INTEGER NOT NULL DEFAULT 0,
    best REAL NOT NULL, top REAL NOT NULL, controversial REAL NOT NULL, shown INTEGER NOT NULL,
    state TEXT NOT NULL, locked INTEGER NOT NULL, author_id INTEGER, author_name TEXT,
    created_at INTEGER NOT NULL, edited_at INTEGER, source_id TEXT, missing INTEGER NOT NULL,
    base_ups INTEGER NOT NULL, base_downs INTEGER NOT NULL, tally TEXT, body TEXT
  );
  CREATE INDEX comments_new ON comments (parent);
  CREATE INDEX comments_best ON comments (parent, best);
  CREATE INDEX comments_top ON comments (parent, top);
  CREATE INDEX comments_controversial ON comments (parent, controversial);
  CREATE UNIQUE INDEX comments_source ON comments (source_id) WHERE source_id IS NOT NULL;`,
  `-- Hides each deleted or removed comment that has no live reply at any depth.
  DROP INDEX comments_new;
  DROP INDEX comments_best;
  DROP INDEX comments_top;
  DROP INDEX comments_controversial;
  ALTER TABLE comments ADD COLUMN hidden INTEGER NOT NULL DEFAULT 0;
  WITH RECURSIVE ancestors (item) AS (
    SELECT parent FROM comments WHERE state = 'live'
    UNION SELECT c.parent FROM ancestors JOIN comments c ON c.item = ancestors.item
  ) UPDATE comments SET hidden = 1 WHERE state <> 'live' AND item NOT IN ancestors;
  ${SORT_INDEXES}
  -- Moves pending work into an outbox.
  ${OUTBOX_TABLE}
  INSERT INTO outbox SELECT due, row_number() OVER (), 1, 0, due, json_array(json_object('kind', kind, 'item', item)) FROM (
    SELECT 'settled' AS kind, key + 0 AS item, each.value AS due FROM facts, json_each(facts.value, '$.settling') AS each WHERE name = 'progress'
    UNION ALL SELECT 'recounted', key + 0, coalesce(facts.value ->> 'alarmAt', 0) FROM facts, json_each(facts.value, '$.owed') WHERE name = 'progress'
    UNION ALL SELECT 'edited', 0, value ->> 'alarmAt' FROM facts WHERE name = 'progress' AND value ->> 'alarmAt'
  );
  -- Renames a column, the state and three of its keys, and counts the post's own entries.
  ALTER TABLE votes RENAME COLUMN stamp TO voter;
  UPDATE facts SET name = 'state', value = json_set(json_remove(value, '$.owed', '$.alarmAt', '$.guard', '$.climate', '$.ledger'),
    '$.moderationVersion', value -> 'guard', '$.context', value -> 'climate', '$.summary', value -> 'ledger',
    '$.postEntries', (SELECT count(*) FROM votes WHERE item = 0))
    WHERE name = 'progress';
  -- A stored score ranks site-wide as it does at home.
  UPDATE facts SET value = json_set(value, '$.score.siteUps', value -> '$.score.ups')
    WHERE name = 'state' AND json_type(value, '$.score') = 'object';`,
];

/** What the steps lead to. Every post is a database, and running the steps would double the cost of creating one. */
export const NEW_POST_TABLES = `${FACTS_TABLE};
  CREATE TABLE votes (
    item INTEGER, account INTEGER, seq INTEGER, value INTEGER NOT NULL, at INTEGER NOT NULL, voided INTEGER NOT NULL,
    voter TEXT NOT NULL, arrival INTEGER NOT NULL, PRIMARY KEY (item, account, seq)
  ) WITHOUT ROWID;
  CREATE TABLE comments (
    item INTEGER PRIMARY KEY, parent INTEGER NOT NULL, depth INTEGER NOT NULL, replies INTEGER NOT NULL DEFAULT 0,
    best REAL NOT NULL, top REAL NOT NULL, controversial REAL NOT NULL, shown INTEGER NOT NULL,
    state TEXT NOT NULL, locked INTEGER NOT NULL, author_id INTEGER, author_name TEXT,
    created_at INTEGER NOT NULL, edited_at INTEGER, source_id TEXT, missing INTEGER NOT NULL,
    base_ups INTEGER NOT NULL, base_downs INTEGER NOT NULL, tally TEXT, body TEXT, hidden INTEGER NOT NULL DEFAULT 0
  );
  CREATE UNIQUE INDEX comments_source ON comments (source_id) WHERE source_id IS NOT NULL;
  ${SORT_INDEXES}
  ${OUTBOX_TABLE}
  INSERT INTO facts VALUES ('schema', '${POST_SCHEMA.length}');`;
