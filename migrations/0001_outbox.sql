CREATE TABLE `outbox` (
	`id` text PRIMARY KEY NOT NULL,
	`job` text NOT NULL,
	`due_at` integer NOT NULL,
	`sent_at` integer NOT NULL,
	`died_at` integer
);
--> statement-breakpoint
CREATE TABLE `watched_objects` (
	`kind` text NOT NULL,
	`name` text NOT NULL,
	`at` integer NOT NULL,
	PRIMARY KEY(`kind`, `name`)
);
--> statement-breakpoint
INSERT INTO `outbox` SELECT id, json_object('kind', 'checks', 'checks', json(checks)), due_at, due_at, died_at FROM `checks_due`;
--> statement-breakpoint
INSERT INTO `outbox` SELECT id, json_object('kind', replace(kind, 'charter', 'settings'), 'subreddit', subreddit, 'account', account_id), unixepoch() * 1000, 0, NULL FROM `copies_due`;
--> statement-breakpoint
ALTER TABLE `usernames` ADD `deleted_at` integer;--> statement-breakpoint
DROP TABLE `checks_due`;--> statement-breakpoint
DROP TABLE `copies_due`;
