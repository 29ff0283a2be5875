import { BAD_TOKEN, type Refused } from "../../domain/errors.ts";
import { timeIdOf } from "../../domain/anchors.ts";
import { type ItemRef, THE_POST, timeOf } from "../../domain/ids.ts";
import type { VoteValue } from "../../domain/vote.ts";
import type { ShardStore } from "./store.ts";
import type { FoundVote, OwnVote } from "./votes.ts";

/** How many votes are read for a page whose items are not known yet. */
const LATEST_VOTES = 300;

/** What a signed-in read needs to know about its viewer. */
export interface ViewerRequest {
  token: string;
  /** Votes on these posts, or on the newest posts that have one. */
  posts?: number[] | "latest";
  /** Votes in this thread: on `items`, or else on the newest items that have one. */
  thread?: number;
  items?: number[];
  /** Votes on these items, by index. */
  refs?: ItemRef[];
  /** The subscriptions, unless they are still of this version. */
  subscriptionsVersion?: number;
}

/** A vote so recent, or so long delayed, that a shared score may or may not include it. */
export interface UnsettledVote extends FoundVote {
  /** The last value that is known to have been delivered. */
  delivered: VoteValue;
}

export interface Viewer {
  id: number;
  username: string;
  votes: OwnVote[];
  /** When the latest votes were asked for, any on ids below this were left out. */
  votesFrom: number;
  unsettled: UnsettledVote[];
  recent: string[];
  subscriptions?: { version: number; names: string[] };
}

function findVotes(
  { votes }: ShardStore,
  account: number,
  { posts, thread, items, refs }: ViewerRequest,
): [found: FoundVote[], from: number] {
  if (refs) return [votes.onRefs(account, refs), 0];
  if (thread !== undefined && items) return [votes.onItems(account, thread, items), 0];
  if (thread === undefined && posts !== "latest") return [posts?.length ? votes.onPosts(account, posts) : [], 0];
  const latest =
    thread === undefined ? votes.latest(account, LATEST_VOTES) : votes.latestInThread(account, thread, LATEST_VOTES);
  const from = (latest[LATEST_VOTES - 1]?.id ?? -1) + 1;
  return [thread === undefined ? latest.filter(({ item }) => item === THE_POST) : latest, from];
}

/** An item is created with its author's vote, so no copy of its score lacks that. */
function cameWithItem(store: ShardStore, account: number, vote: FoundVote): boolean {
  const { value, seq, at } = vote;
  return value === 1 && seq === at && at <= timeOf(timeIdOf(vote)) && store.writings.has(account, vote);
}

function unsettledOf(store: ShardStore, account: number, votes: FoundVote[], now: number): UnsettledVote[] {
  if (votes.length === 0) return [];
  const oldestPendingAt = store.outbox.oldestPendingAt ?? Infinity;
  const since = store.recentWrites.unsettledSince(oldestPendingAt, now);
  return votes
    .filter((vote) => vote.at >= since && !cameWithItem(store, account, vote))
    .map((vote) => ({ ...vote, delivered: store.votes.valueBefore(account, vote, oldestPendingAt) }));
}

export function getViewer(store: ShardStore, request: ViewerRequest, now: number): Viewer | Refused {
  const account = store.accounts.authenticate(request.token);
  if (!account) return BAD_TOKEN;
  const { id, username, subscriptionsVersion: version } = account;
  const [found, votesFrom] = findVotes(store, id, request);
  const viewer: Viewer = {
    id,
    username,
    votes: found.map((vote) => [vote.id, vote.value]),
    votesFrom,
    unsettled: unsettledOf(store, id, found, now),
    recent: store.recentWrites.of(id, now),
  };
  if ((request.subscriptionsVersion ?? version) !== version) {
    viewer.subscriptions = { version, names: store.memberships.subscriptions(id).map(({ subreddit }) => subreddit) };
  }
  return viewer;
}
