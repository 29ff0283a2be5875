import { listShards } from "../../db/accounts.ts";
import { everyDatabase } from "../../db/backup.ts";
import { databaseRows } from "../../db/rows.ts";
import { requireSettings } from "../../db/subreddits.ts";
import type { Row } from "../../domain/backup.ts";
import { ALL, type SubredditSettings, nameKey } from "../../domain/community.ts";
import { Refusal } from "../../domain/errors.ts";
import { shardOf } from "../../domain/ids.ts";
import { diff, FIRST_AUDIT, FIRST_VOTES, STREAM_LENGTH } from "../../domain/repair.ts";
import type { Part, StepResult, VerifyOptions } from "../../domain/repair.ts";
import { SHARDS_AT_ONCE, shardMaintenance } from "../../durable-objects/account-shard/client.ts";
import { postMaintenance } from "../../durable-objects/post/client.ts";
import { rankingMaintenance } from "../../durable-objects/ranking/client.ts";
import { mapBounded } from "../../platform/concurrency.ts";
import { type Ban, bans } from "./copies/bans.ts";
import { cardsIn, postRowsIn, refillStream } from "./copies/cards.ts";
import { cases } from "./copies/cases.ts";
import { holds } from "./copies/holds.ts";
import { memberCountsOf, readMemberCounts, settingsOf, subscribersOf } from "./copies/subreddits.ts";
import { loggedVotesOf, shardVotes } from "./copies/votes.ts";
import { writings } from "./copies/writings.ts";
import { type Cursor, Step } from "./driver.ts";

// A walk pages through one kind of owner, and names the copies that are checked against each page.

const POSTS_PER_STEP = 100;
const ROWS_PER_STEP = 1000;

const pageTable = <Key extends Cursor>(step: Step, table: string, start: Key, size: number): Promise<Key[]> =>
  step.page(size, start, (from, limit) => databaseRows().keys(table, from, limit));

/** The newest posts that the ranking or any of `databases` has, so that each makes up for what another has lost. */
async function pagePosts(step: Step, name: string, databases: number[]): Promise<number[]> {
  const where: Row = name === ALL ? {} : { subreddit: nameKey(name) };
  const keys = await step.page(POSTS_PER_STEP, { id: Number.MAX_SAFE_INTEGER }, async (from, limit) => {
    const lists = await Promise.all([
      rankingMaintenance(name).keys("cards", from, limit, "DESC"),
      ...databases.map((database) => databaseRows(database).keys("posts", from, limit, "DESC", where)),
    ]);
    return [...new Set(lists.flat().map(({ id }) => Number(id)))].sort((a, b) => b - a).map((id) => ({ id }));
  });
  return keys.map(({ id }) => id);
}

/** Whether each account is deleted. One that its shard has lost is reported and left out. */
async function readDeleted(step: Step, accounts: number[]): Promise<Map<number, boolean>> {
  const byShard = Map.groupBy(new Set(accounts), shardOf);
  const found = await mapBounded(byShard, SHARDS_AT_ONCE, ([shard, ids]) => shardMaintenance(shard).areDeleted(ids));
  const deleted = new Map(found.flat());
  step.report(accounts.filter((id) => !deleted.has(id)).flatMap((id) => diff("account", `${id}`, null, {})));
  return deleted;
}

async function checkThreads(step: Step, posts: number[]): Promise<void> {
  const from = step.cursor(FIRST_AUDIT);
  const { audits } = await step.check([shardVotes, writings, cases, holds], async () => {
    const replies = await step.askPosts(posts, (id) => postMaintenance(id).audit(from, step.options));
    const audits = [...replies.values()].filter((audit) => audit !== null);
    step.report(audits.flatMap(({ findings }) => findings));
    const accounts = audits.flatMap((audit) => [...audit.votes, ...audit.writings]).map(({ account }) => account);
    return { audits, deleted: await readDeleted(step, accounts) };
  });
  step.result.next.unshift(...audits.flatMap(({ post, next }) => (next ? { of: "thread", post, ...next } : [])));
  step.result.counts.votes = audits.flatMap(({ votes }) => votes).length;
}

/** With no `home`, only the site-wide ranking is checked. */
async function checkCards(step: Step, home: SubredditSettings | null, posts: number[]): Promise<void> {
  const { repair } = step.options;
  const rankings = home ? [home.name, ALL] : [ALL];
  const snapshots = await step.check([...rankings.map(cardsIn), ...(home ? [postRowsIn(home)] : [])], async () => {
    const replies = await step.askPosts(posts, (id) => postMaintenance(id).snapshot(repair ? STREAM_LENGTH : 0));
    await Promise.all(rankings.map((name) => rankingMaintenance(name).flush(posts)));
    return replies;
  });
  if (repair && snapshots.size > 0) await Promise.all(rankings.map((name) => refillStream(name, snapshots)));
  step.result.woken = posts.length;
}

/** Threads go first, so that cards are compared with tallies that a repair has already mended. */
async function checkPosts(step: Step, withThreads: boolean): Promise<void> {
  const { name } = step.cursor({ name: ALL });
  const home = name === ALL ? null : await requireSettings(name);
  const posts = await pagePosts(step, name, home ? [home.database] : everyDatabase());
  if (withThreads) await checkThreads(step, posts);
  await checkCards(step, home, posts);
  step.result.counts.posts = posts.length;
}

const WALKS: Record<string, (step: Step) => Promise<void>> = {
  async site(step) {
    const shards = await listShards();
    step.result.next.push(
      ...shards.map((shard) => ({ of: "members", shard })),
      ...["subreddits", "unlisted_cards", "accounts", "bans"].map((of) => ({ of })),
      ...shards.map((shard) => ({ of: "votes", shard })),
    );
  },

  async members(step) {
    step.report(await shardMaintenance(step.cursor({ shard: 0 }).shard).checkMemberCounts(step.options.repair));
  },

  async subreddits(step) {
    for (const { key } of await pageTable(step, "subreddits", { key: "" }, 1)) {
      await step.check([settingsOf(key)], () => requireSettings(key));
      await step.check([memberCountsOf(key), subscribersOf(key)], () => readMemberCounts(key));
      step.result.next.unshift({ of: "posts", name: key });
      step.result.woken = step.result.counts.subreddits = 1;
    }
  },

  posts: (step) => checkPosts(step, true),
  cards: (step) => checkPosts(step, false),
  thread: (step) => checkThreads(step, [step.cursor({ post: 0 }).post]),

  /** Site-wide cards whose posts have no row in D1. The others are checked with their subreddits. */
  async unlisted_cards(step) {
    const posts = await pagePosts(step, ALL, []);
    const keys = posts.map((id) => ({ id }));
    const found = await Promise.all(everyDatabase().map((database) => databaseRows(database).find("posts", keys)));
    const unlisted = posts.filter((_, i) => found.every((rows) => rows[i]?.length === 0));
    await checkCards(step, null, unlisted);
  },

  async accounts(step) {
    const ids = (await pageTable(step, "usernames", { account_id: 0 }, ROWS_PER_STEP)).map((key) => key.account_id);
    await mapBounded(Map.groupBy(ids, shardOf), SHARDS_AT_ONCE, async ([shard, own]) =>
      step.report(await shardMaintenance(shard).checkAccounts(own, step.options.repair)),
    );
    step.result.counts.accounts = ids.length;
  },

  async bans(step) {
    const keys = await pageTable(step, "bans", { subreddit: "", account_id: 0 }, ROWS_PER_STEP);
    await step.check([bans], async () => {
      const rows = (await databaseRows().find("bans", keys)).flat() as Ban[];
      const accounts = rows.map((ban) => ban.account_id);
      const deleted = await readDeleted(step, accounts);
      return rows.filter((ban) => deleted.get(ban.account_id) === false);
    });
  },

  async votes(step) {
    const { shard, ...from } = step.cursor({ shard: 0, ...FIRST_VOTES });
    const page = await step.check([loggedVotesOf(shard)], () =>
      shardMaintenance(shard).votesByPost(from, step.options),
    );
    if (page.next) step.result.next.push({ of: "votes", shard, ...page.next });
    step.result.woken = new Set(page.votes.map(({ post }) => post)).size;
  },
};

export async function verifyPart(part: Part, options: VerifyOptions): Promise<StepResult> {
  if (!Object.hasOwn(WALKS, part.of))
    throw new Refusal("invalid", `part.of must be one of ${Object.keys(WALKS).join(", ")}`);
  const step = new Step(part, options);
  await WALKS[part.of]!(step);
  return { findings: step.findings, ...step.result };
}
