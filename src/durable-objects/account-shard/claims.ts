import { differing, type Finding } from "../../domain/findings.ts";
import { formatRef, type ItemRef, kindOf, THE_POST } from "../../domain/ids.ts";
import type { KarmaUpdate } from "../../domain/letters.ts";
import type { Vote } from "../../domain/vote.ts";
import { voteRetention } from "../../platform/settings.ts";
import { noAccount } from "./audit.ts";
import type { ShardStore } from "./store.ts";
import type { ShardEvent } from "./events.ts";

// What posts say about a shard's accounts. A post hears of everything after the shard has stored it, so a shard that
// knows less has lost something, or was backed up first.

export type LoggedVote = ItemRef & { subreddit: string } & Omit<Vote, "voided" | "stamp"> & { stamp: string };
/** The karma is not rounded yet. */
export type Authorship = KarmaUpdate & { subreddit: string };

export interface Claims {
  votes: LoggedVote[];
  writings: Authorship[];
}

/** Null unless the shard is to be mended. */
type Owed = ShardEvent[] | null;

export const voteSubject = (vote: ItemRef & { account: number }): string =>
  `account ${vote.account} on ${formatRef(vote)}`;

function checkVote(store: ShardStore, vote: LoggedVote, owed: Owed, now: number): Finding[] {
  const { account, post, item, value, seq, at, subreddit, stamp } = vote;
  const held = store.votes.find(account, vote);
  if (held ? held.seq > seq || (held.seq === seq && held.value === value) : at < now - voteRetention()) return [];
  const row = [account, post, item, value, seq, at, subreddit, stamp];
  if (owed) store.sql.run("INSERT OR REPLACE INTO votes VALUES (?, ?, ?, ?, ?, ?, ?, ?)", ...row);
  const spell = (entry: { value: number; seq: number }): string => `${entry.value} at seq ${entry.seq}`;
  return differing("shard_vote", voteSubject(vote), held ? spell(held) : "nothing", spell(vote));
}

function checkWriting(store: ShardStore, claim: Authorship, owed: Owed): Finding[] {
  const { post, item, subreddit, version } = claim;
  const subject = formatRef(claim);
  const account = store.accounts.active(claim.account);
  if (!account) {
    owed?.push({ kind: "forget", post, item, subreddit });
    return differing("writing", subject, "a deleted account's name", "no author");
  }
  const where = "WHERE account = ? AND is_comment = ? AND id = ?";
  const key = [account.id, Number(item !== THE_POST), item || post];
  const held = store.sql.first<{ karma: number; version: number }>(
    `SELECT karma, version FROM writings ${where}`,
    ...key,
  );
  const isAhead = held !== undefined && held.version > version;
  if (held && !isAhead && Math.abs(held.karma - claim.karma) <= 0.500_001) return [];
  const karma = Math.round(claim.karma) || 0;
  if (owed && !held) {
    store.writings.add(account.id, claim, subreddit);
    store.noteId(kindOf(claim), item || post);
  }
  // Karma that is ahead of what the post said may be newer. It loses only its version, and the next look settles it.
  if (owed) store.sql.run(`UPDATE writings SET version = 0 ${where}`, ...key);
  if (owed && !isAhead) {
    account[item === THE_POST ? "postKarma" : "commentKarma"] += store.writings.setKarma({ ...claim, karma });
    store.accounts.save(account);
  }
  if (!held) return differing("writing", subject, "nothing", `an entry in account ${account.id}'s history`);
  return differing("karma", subject, `${held.karma} at version ${held.version}`, `${karma} at version ${version}`);
}

export function checkClaims(store: ShardStore, { votes, writings }: Claims, repair: boolean): Finding[] {
  const check = (owed: Owed, now: number): Finding[] => {
    const unknown = new Set(
      [...votes, ...writings].map(({ account }) => account).filter((id) => !store.accounts.find(id)),
    );
    const isKnown = ({ account }: { account: number }): boolean => !unknown.has(account);
    return [
      ...[...unknown].flatMap(noAccount),
      ...votes.filter(isKnown).flatMap((vote) => checkVote(store, vote, owed, now)),
      ...writings.filter(isKnown).flatMap((claim) => checkWriting(store, claim, owed)),
    ];
  };
  return repair ? store.write(check) : check(null, Date.now());
}
