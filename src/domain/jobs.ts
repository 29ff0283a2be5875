import type { Check } from "./integrity/checks.ts";

export type KarmaRow = [account: number, post: number, item: number, karma: number, version: number, vouches: number];

/** Work that the Worker does in the background, from D1's outbox. Doing a job twice is harmless. */
export type Job =
  /** Copies a subreddit's settings to its ranking. */
  | { kind: "settings"; subreddit: string }
  /** Makes a subreddit's founder a member. */
  | { kind: "founder"; subreddit: string; account: number }
  /** Copies a ban, or its lifting, to the account's shard. */
  | { kind: "ban"; subreddit: string; account: number }
  /** Takes the next step in repairing a ranking. */
  | { kind: "rebuild"; subreddit: string }
  /** Brings what items have earned to their authors' shards. */
  | { kind: "karma"; updates: KarmaRow[] }
  | { kind: "checks"; checks: Check[] };

/** A job as the queue carries it. The id is that of its row in the outbox. */
export type JobMessage = Job & { id: string };

/** The trigger that a local server fires when it starts. Its queue is in memory, so every earlier message is lost. */
export const AT_LOCAL_START = "@reboot";
