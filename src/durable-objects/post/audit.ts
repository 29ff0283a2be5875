import { isDeepStrictEqual } from "node:util";
import { nameKey } from "../../domain/community.ts";
import { formatRef, THE_POST } from "../../domain/ids.ts";
import { replay } from "../../domain/integrity/replay.ts";
import { type Score, scoreOf } from "../../domain/integrity/score.ts";
import { faceValue, type Tally } from "../../domain/integrity/tally.ts";
import { best, controversy } from "../../domain/ranking.ts";
import type { Audit, AuditCursor, Finding, LoggedVote, VerifyOptions } from "../../domain/repair.ts";
import { diff, firstFailure, pageSize } from "../../domain/repair.ts";
import { SHOULD_HIDE } from "./comments.ts";
import { type Counted, findCounted, postScore, saveLedger, scoreAt } from "./ledger.ts";
import { recountNow } from "./review.ts";
import { ruledItems, rulingsOf } from "./rulings.ts";
import type { PostStore } from "./store.ts";

// A post's counters come from its own rows, so it checks and recounts them itself, in one transaction.

/** A first page is small, since one step reads the first pages of many posts. */
const [FIRST_PAGE, LATER_PAGE] = [
  { items: 50, votes: 200 },
  { items: 500, votes: 5000 },
];
const END = Number.MAX_SAFE_INTEGER;

type SortKeys = Record<"shown" | "top" | "best" | "controversial", number>;

function keysOf({ ups, downs, shown }: Score): SortKeys {
  return { shown, top: ups - downs, best: best(ups, downs), controversial: controversy(ups, downs) };
}

function storedKeys(store: PostStore, item: number): SortKeys {
  if (item === THE_POST) return keysOf(postScore(store));
  return store.sql.first("SELECT shown, top, best, controversial FROM comments WHERE item = ?", item) as SortKeys;
}

/** A stored score depends on when it was worked out, on the traffic then and on noise. It is checked only if none matters. */
function settledKeys(tally: Tally, now: number): Partial<SortKeys> {
  const [quiet, busy] = [scoreOf(tally, { peak: 0 }, now, () => 0), scoreOf(tally, { peak: 1e9 }, now, () => 0.99)];
  return quiet.changesAt === null && isDeepStrictEqual(quiet, busy) ? keysOf(quiet) : {};
}

/** Replays the item's log, and compares the result with its tally and its stored score. */
function checkTally(store: PostStore, item: number, isRuled: boolean, repair: boolean): Finding[] {
  const [subject, now] = [formatRef({ post: store.content.id, item }), Date.now()];
  const counted = findCounted(store, item) as Counted;
  const { authorId, baseline, ledger } = counted;
  // A replay trusts the ledger for whose vote is the author's and for whether there are rulings.
  const marks = { ...(authorId !== null && { author: authorId }), ...(isRuled && { ruled: true as const }) };
  const totals = (tally: Tally): object => {
    const { ups, downs } = scoreAt(store, item, tally, now);
    return { ...faceValue(tally), effective: Math.round((ups - downs) * 1e6) / 1e6 };
  };
  const replayed = replay(baseline, rulingsOf(store, counted), store.log.entries(item));
  const keys = item in store.state.value.settling ? {} : settledKeys(ledger.tally, now);
  const findings = firstFailure(
    diff("tally", subject, ledger, marks),
    diff("tally", subject, totals(ledger.tally), totals(replayed)),
    diff("tally", subject, storedKeys(store, item), keys),
  );
  if (repair && findings.length > 0) {
    saveLedger(store, { ...counted, ledger: { ...ledger, ...marks } });
    recountNow(store, item, now);
  }
  return findings;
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

/** One page of the post's items and one of its votes. Call inside a transaction. */
export function audit(store: PostStore, from: AuditCursor, options: VerifyOptions): Audit {
  const { repair } = options;
  const [post, subreddit] = [store.content.id, nameKey(store.content.subreddit)];
  const isFirst = from.item < THE_POST;
  const size = isFirst ? FIRST_PAGE : LATER_PAGE;
  const [itemLimit, voteLimit] = [pageSize(size.items, options), pageSize(size.votes, options)];
  const comments = store.sql
    .all<{ item: number }>("SELECT item FROM comments WHERE item > ? ORDER BY item LIMIT ?", from.item, itemLimit)
    .map(({ item }) => item);
  const items = isFirst ? [THE_POST, ...comments] : comments;
  const ruled = new Set(ruledItems(store));
  const findings = items.flatMap((item) => [
    ...checkCount(store, item, repair),
    ...checkTally(store, item, ruled.has(item), repair),
  ]);
  if (repair && findings.length > 0) store.advance();

  // SQLite takes the other columns from the row that has the highest `seq`.
  const query = `SELECT ? AS post, ? AS subreddit, item, account, max(seq) AS seq, value, at, voter FROM votes
    WHERE (item, account) > (?, ?) GROUP BY item, account ORDER BY item, account LIMIT ?`;
  const votes = store.sql.all<LoggedVote>(query, post, subreddit, from.voteItem, from.voter, voteLimit);
  const [upTo = END, lastVote] = [comments[itemLimit - 1], votes[voteLimit - 1]];
  const next = { item: upTo, voteItem: lastVote?.item ?? END, voter: lastVote?.account ?? END };
  const { version } = store.state.value;
  const writings = items.flatMap((item) => {
    const { authorId: account, baseline, ledger } = findCounted(store, item) as Counted;
    const karma = storedKeys(store, item).top - (baseline.ups - baseline.downs) - (ledger.tally.own ?? 0);
    return account === null ? [] : { account, post, item, subreddit, karma, version };
  });
  const cases = [...(isFirst ? ruled : [])]
    .flatMap((item) => findCounted(store, item) ?? [])
    .map((counted) => ({ item: counted.item, rulings: rulingsOf(store, counted) }));
  return {
    post,
    subreddit,
    version,
    isFirst,
    findings,
    votes,
    writings,
    ruled: cases,
    next: upTo < END || lastVote ? next : null,
  };
}
