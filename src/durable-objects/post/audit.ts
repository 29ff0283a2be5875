import { isDeepStrictEqual } from "node:util";
import { nameKey } from "../../domain/community.ts";
import { formatRef, THE_POST } from "../../domain/ids.ts";
import { earnedKarma, QUIET, scoreOf } from "../../domain/integrity/score.ts";
import { faceValue, type Tally } from "../../domain/integrity/tally.ts";
import type { Audit, AuditCursor, Finding, LoggedVote, VerifyOptions } from "../../domain/repair.ts";
import { diff, firstFailure, pageSize } from "../../domain/repair.ts";
import { SHOULD_HIDE, sortKeys } from "./comments/table.ts";
import { recount, saveRecount } from "./cases/review.ts";
import { ruledItems, rulingsOf, rulingsOn } from "./cases/rulings.ts";
import type { Votable } from "./state.ts";
import type { PostStore } from "./store.ts";
import { karmaOf, scoreAt } from "./votes/tallies.ts";

// A post's counters come from its own rows, so it checks and recounts them itself.

/** A first page is small, since one step reads the first pages of many posts. */
const [FIRST_PAGE, LATER_PAGE] = [
  { items: 50, votes: 200 },
  { items: 500, votes: 5000 },
];
const END = Number.MAX_SAFE_INTEGER;

function storedKeys(store: PostStore, item: number): { top: number; shown: number } {
  if (item === THE_POST) return { ...store.score, ...sortKeys(store.score) };
  return store.sql.first("SELECT shown, top, best, controversial FROM comments WHERE item = ?", item) as never;
}

/** A stored score depends on when it was worked out, on the traffic then and on noise. It is checked only if none matters. */
function settledKeys(item: number, tally: Tally, now: number): object {
  const [quiet, busy] = [scoreOf(tally, QUIET, now, () => 0), scoreOf(tally, { peak: 1e9 }, now, () => 0.99)];
  if (quiet.changesAt !== null || !isDeepStrictEqual(quiet, busy)) return {};
  return { shown: quiet.shown, ...sortKeys(quiet), ...(item === THE_POST && { siteUps: quiet.siteUps }) };
}

/** Replays the item's log, and compares the result with its tally and its stored score. */
function checkTally(store: PostStore, item: number, isRuled: boolean, repair: boolean): Promise<Finding[]> {
  const subject = formatRef({ post: store.content.id, item });
  const { authorId, summary: before } = store.votable(item) as Votable;
  // Counting relies on these two fields, so they are checked against their sources first.
  const marks = { ...(authorId !== null && { author: authorId }), ...(isRuled && { ruled: true as const }) };
  return recount(
    store,
    item,
    rulingsOf(store, { item, summary: { ...before, ...marks } }),
    (votable, replayed, now) => {
      const { summary } = votable;
      const totals = (tally: Tally): object => {
        const { ups, downs } = scoreAt(store, item, tally, now);
        const trust = [tally.up?.vouches, tally.up?.untrusted, tally.down?.untrusted].map((count = 0) => count);
        return { ...faceValue(tally), effective: Math.round((ups - downs) * 1e6) / 1e6, trust };
      };
      const keys = item in store.state.value.settling ? {} : settledKeys(item, summary.tally, now);
      const findings = firstFailure(
        diff("tally", subject, summary, marks),
        diff("tally", subject, totals(summary.tally), totals(replayed)),
        diff("tally", subject, storedKeys(store, item), keys),
      );
      if (repair && findings.length > 0)
        saveRecount(store, { ...votable, summary: { ...summary, ...marks } }, replayed, now);
      return findings;
    },
  );
}

/** The post counts its live comments, and a comment its replies and whether any of them is shown. */
function checkCount(store: PostStore, item: number, repair: boolean): Finding[] {
  const subject = formatRef({ post: store.content.id, item });
  if (item === THE_POST) {
    const counted = { ...store.sql.first<object>("SELECT count(*) AS numComments FROM comments WHERE state = 'live'") };
    const findings = diff("thread", subject, store.state.value, counted);
    if (repair) Object.assign(store.state.value, counted);
    return findings;
  }
  const read = (columns: string): { replies: number; hidden: number } =>
    store.sql.first(`SELECT ${columns} FROM comments WHERE item = ?1`, item) as { replies: number; hidden: number };
  const held = read("replies, hidden");
  const counted = read(`(SELECT count(*) FROM comments WHERE parent = ?1) AS replies, ${SHOULD_HIDE} AS hidden`);
  const findings = diff("thread", subject, held, counted);
  // Counting replies also settles whether the comment is hidden.
  if (repair && findings.length > 0) store.comments.countReplies(item, counted.replies - held.replies);
  return findings;
}

/** One page of the post's items and one of its votes. Call in turn. */
export async function audit(store: PostStore, from: AuditCursor, options: VerifyOptions): Promise<Audit> {
  const { repair } = options;
  const [post, subreddit] = [store.content.id, nameKey(store.content.subreddit)];
  const isFirst = from.item < THE_POST;
  const size = isFirst ? FIRST_PAGE : LATER_PAGE;
  const [itemLimit, voteLimit] = [pageSize(size.items, options), pageSize(size.votes, options)];
  const comments = store.sql
    .all<{ item: number }>("SELECT item FROM comments WHERE item > ? ORDER BY item LIMIT ?", from.item, itemLimit)
    .map(({ item }) => item);
  const items = isFirst ? [THE_POST, ...comments] : comments;
  const ruled = ruledItems(store);
  const isRuled = new Set(ruled.map(({ item }) => item));
  const findings = store.sql.transaction(() => {
    const miscounts = items.flatMap((item) => checkCount(store, item, repair));
    if (repair && miscounts.length > 0) store.advance();
    return miscounts;
  });
  for (const item of items) findings.push(...(await checkTally(store, item, isRuled.has(item), repair)));

  // SQLite takes the other columns from the row that has the highest `seq`.
  const query = `SELECT ? AS post, ? AS subreddit, item, account, max(seq) AS seq, value, at, voter FROM votes
    WHERE (item, account) > (?, ?) GROUP BY item, account ORDER BY item, account LIMIT ?`;
  const votes = store.sql.all<LoggedVote>(query, post, subreddit, from.voteItem, from.voter, voteLimit);
  const [upTo = END, lastVote] = [comments[itemLimit - 1], votes[voteLimit - 1]];
  const next =
    upTo < END || lastVote ? { item: upTo, voteItem: lastVote?.item ?? END, voter: lastVote?.account ?? END } : null;
  const writings = items.flatMap((item) => {
    const votable = store.votable(item) as Votable;
    const { baseline, summary } = votable;
    const net = storedKeys(store, item).top - (baseline.ups - baseline.downs) - (summary.tally.own ?? 0);
    return karmaOf(store, votable, earnedKarma(summary.tally, net)).map((update) => ({ ...update, subreddit }));
  });
  const { version } = store.state.value;
  return {
    post,
    subreddit,
    version,
    isFirst,
    held: store.content.hold === "waiting",
    findings,
    votes,
    writings,
    ruled: rulingsOn(store, isFirst ? ruled : []),
    next,
  };
}
