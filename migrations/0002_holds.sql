CREATE TABLE `holds` (
	`post` integer PRIMARY KEY NOT NULL,
	`subreddit` text NOT NULL,
	`held` integer NOT NULL,
	`version` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `holds_by_subreddit` ON `holds` (`subreddit`) WHERE held = 1;--> statement-breakpoint
CREATE TABLE `link_counts` (
	`link` integer PRIMARY KEY NOT NULL,
	`uses` text NOT NULL,
	`used_at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `link_counts_by_time` ON `link_counts` (`used_at`);