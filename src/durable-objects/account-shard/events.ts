import { nameKey } from "../../domain/community.ts";
import type { ItemRef } from "../../domain/ids.ts";
import type { Check } from "../../domain/integrity/checks.ts";
import type { CopyEvent, PostMessage } from "../../domain/messages.ts";
import type { RelayOptions } from "../shared/relay.ts";

/** What a shard's outbox holds. Each kind has a handler in handlers.ts. */
export type ShardEvent =
  | PostMessage
  | CopyEvent
  /** A new post has yet to get its first row in D1. */
  | { kind: "list"; post: number; subreddit: string }
  | { kind: "members"; subreddit: string }
  /** The shard has its share of the site's first voters. */
  | { kind: "founded" }
  | { kind: "check"; check: Check }
  /** Withdraws those of these new accounts whose sign-up died before it claimed their names. */
  | { kind: "unclaimed"; accounts: number[] }
  /** Takes a deleted account's name off what it wrote, a step at a time. */
  | { kind: "erase"; account: number }
  /** Takes a deleted account's networks off its votes, a step at a time. */
  | { kind: "eraseNetworks"; account: number; after: ItemRef }
  /** Sends an account's votes again, a step at a time, each saying whether the account is voided now. */
  | { kind: "restate"; account: number; after: ItemRef };

export type EventOf<Kind extends ShardEvent["kind"]> = Extract<ShardEvent, { kind: Kind }>;

export const SHARD_RELAY: RelayOptions<ShardEvent> = {
  // A subreddit's posts go together, so that their snapshots share one call to its ranking.
  laneOf: (event) => ("subreddit" in event && event.kind !== "siteSnapshot" ? nameKey(event.subreddit) : event.kind),
  defers: (event) => event.kind === "karma" || (event.kind === "check" && event.check.kind !== "burst"),
  mayLinger: (event) => event.kind === "vote" && event.vote.voter.network === undefined,
};
