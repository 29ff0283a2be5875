import { BAD_TOKEN, type Refused } from "../../../domain/errors.ts";
import { timeIdOf } from "../../../domain/anchors.ts";
import { THE_POST, timeOf } from "../../../domain/ids.ts";
import type { FoundVote, UnsettledVote, Viewer, ViewerRequest } from "../messages.ts";
import type { ShardStore } from "../store.ts";

/** How many votes are read for a page whose items are not known yet. */
const LATEST_VOTES = 300;

function findVotes(
  { votes }: ShardStore,
  account: number,
  { posts, thread, items, refs }: ViewerRequest,
): [found: FoundVote[], from: number] {
  if (refs) return [votes.onRefs(account, refs), 0];
  if (thread !== undefined && items) return [votes.onPage(account, items, thread), 0];
  if (thread === undefined && posts !== "latest") return [votes.onPage(account, posts ?? []), 0];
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
  const since = store.unsettledSince(now);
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
