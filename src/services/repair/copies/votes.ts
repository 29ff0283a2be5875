import { formatRef, shardOf, THE_POST } from "../../../domain/ids.ts";
import { diff, type LoggedVote, type Threads, type VoteKey } from "../../../domain/repair.ts";
import { shardMaintenance } from "../../../durable-objects/account-shard/client.ts";
import { postMaintenance, postObject } from "../../../durable-objects/post/client.ts";
import { voteRetention } from "../../../platform/settings.ts";
import type { Copy } from "../driver.ts";

type CastVote = VoteKey & { seq: number };

const subjectOf = (vote: VoteKey): string => `account ${vote.account} on ${formatRef(vote)}`;

/** A shard stores a vote before its post hears of it, so a shard that is behind the log has lost something. */
export const shardVotes: Copy<Threads, LoggedVote> = {
  table: "votes",
  open: shardMaintenance,
  list: ({ audits, deleted }) =>
    audits
      .flatMap(({ votes }) => votes)
      .filter(({ account }) => deleted.has(account))
      .map((vote) => {
        const { account, post, item } = vote;
        return { ...vote, holder: shardOf(account), key: { account, post, item }, subject: subjectOf(vote) };
      }),
  compare({ subject, seq, value, at }, row) {
    const isSuperseded = row ? Number(row.seq) > seq : at < Date.now() - voteRetention();
    return isSuperseded ? [] : diff("shard_vote", subject, row, { value, seq });
  },
  resend: (votes, shard) => shardMaintenance(shard).restoreVotes(votes),
};

/** Every vote that a shard acknowledged must be in its post's log. */
export const loggedVotesOf = (shard: number): Copy<{ votes: CastVote[] }, CastVote> => ({
  table: "votes",
  open: postMaintenance,
  isInPosts: true,
  list: ({ votes }) =>
    votes.map((vote) => {
      const { item, account, seq } = vote;
      return { ...vote, holder: vote.post, key: { item, account, seq }, subject: subjectOf(vote) };
    }),
  compare: ({ subject, seq }, row) => diff("logged_vote", subject, row, { seq }),

  /** A vote on an item that is lost could never be delivered. */
  async resend(votes, post) {
    const statuses = await postObject(post).statuses([...new Set(votes.map(({ item }) => item))]);
    const items = new Set(statuses && [THE_POST, ...statuses.comments.map(({ item }) => item)]);
    await shardMaintenance(shard).resendVotes(votes.filter(({ item }) => items.has(item)));
  },
});
