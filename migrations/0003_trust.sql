CREATE TABLE `network_expiry` (
	`id` integer PRIMARY KEY NOT NULL,
	`last_post` integer NOT NULL
);
--> statement-breakpoint
ALTER TABLE `shards` ADD `members` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `shards` ADD `founded` integer DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE `shards` DROP COLUMN `oldest_account_at`;--> statement-breakpoint
UPDATE `shards` SET `founded` = EXISTS (SELECT 1 FROM `usernames` LIMIT 1 OFFSET 100);
