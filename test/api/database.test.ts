import { eq, sql } from "drizzle-orm";
import { expect, onTestFinished, test } from "vitest";
import { claimNames, findAccount } from "../../src/db/accounts.ts";
import { loadDatabase } from "../../src/db/backup.ts";
import { indexCases } from "../../src/db/cases.ts";
import { db, execute, idempotentQuery, query } from "../../src/db/connect.ts";
import { bans, moderators, shards, usernames } from "../../src/db/schema.ts";
import { saveSubredditTotals, saveSubscribers } from "../../src/db/subreddits.ts";
import { usage } from "../../src/platform/usage.ts";
import { unique } from "../support/api.ts";
import { env } from "../support/runtime.ts";
import { site, stopClock } from "../support/site.ts";

stopClock();

const ONE_CASE = { enforcePacks: false, cases: [{ number: 1, finding: { kind: "burst" }, state: "open" }] };

async function used(work) {
  const before = { ...usage };
  await work();
  return ["databaseQueries", "rowsRead", "rowsWritten"].map((name) => usage[name] - before[name]);
}

/** The next statements that match are run, and their replies are lost. */
function loseReplies(pattern, times, message = "D1_ERROR: Network connection lost.") {
  const prototype = Object.getPrototypeOf(env.DB.prepare("SELECT 1"));
  const { all } = prototype;
  const seen = { sent: 0 };
  prototype.all = async function () {
    const reply = await all.call(this);
    if (pattern.test(this.statement) && ++seen.sent <= times) throw new Error(message);
    return reply;
  };
  onTestFinished(() => void (prototype.all = all));
  return seen;
}

test("every way of asking D1 counts its queries and rows", async () => {
  const rows = [901, 902, 903].map((shard) => ({ shard, oldestAccountAt: 1 }));
  expect(await used(() => query(db.insert(shards).values(rows)))).toEqual([1, expect.any(Number), 3]);
  expect(await used(() => query(db.select().from(shards)))).toEqual([1, 3, 0]);
  expect(await used(() => execute([{ sql: "SELECT * FROM shards", params: [] }]))).toEqual([1, 3, 0]);
  const twice = () => db.batch([db.select().from(shards), db.select().from(shards)]);
  expect(await used(twice)).toEqual([2, 6, 0]);
  expect(await used(() => idempotentQuery(sql`DELETE FROM shards WHERE shard > 900`))).toEqual([1, 3, 3]);
});

test("a join keeps two columns of one name apart, and keeps its order", async () => {
  await idempotentQuery(sql`INSERT INTO moderators VALUES ('a', 1, 10), ('a', 2, 11)`);
  await idempotentQuery(sql`INSERT INTO bans VALUES ('a', 1, 1, 20, 1), ('a', 2, 1, 21, 1)`);
  const rows = await query(
    db
      .select({ appointed: moderators.since, banned: bans.since })
      .from(moderators)
      .innerJoin(bans, eq(bans.accountId, moderators.accountId))
      .orderBy(sql`${bans.since} DESC`),
  );
  expect(rows).toEqual([
    { appointed: 11, banned: 21 },
    { appointed: 10, banned: 20 },
  ]);
});

test.for([
  ["Network connection lost.", 2],
  ["D1 DB reset because its code was updated.", 2],
  ["Internal error in D1 DB storage caused object to be reset.", 2],
  ["Cannot resolve D1 DB due to transient issue on remote node.", 2],
  ["D1 DB is overloaded. Too many requests queued.", 1],
  ["D1 DB storage operation exceeded timeout which caused object to be reset.", 1],
])("a read that meets %j is sent %i times", async ([message, times]) => {
  const seen = loseReplies(/usernames/, 1, `D1_ERROR: ${message}`);
  const answered = await findAccount("nobody").then(
    () => true,
    () => false,
  );
  expect([seen.sent, answered]).toEqual([times, times === 2]);
});

test("a write is sent once unless it is declared idempotent, and then three times at most", async () => {
  const seen = loseReplies(/DELETE/i, Infinity);
  await expect(query(db.delete(shards).where(sql`shard = 999`))).rejects.toThrow("unavailable");
  expect(seen.sent).toBe(1);
  await expect(idempotentQuery(sql`DELETE FROM shards WHERE shard = 999`)).rejects.toThrow("unavailable");
  expect(seen.sent).toBe(4);
});

test.for([/^select/, /insert into "shards"/i, /insert into "usernames"/i])(
  "a sign-up succeeds though the reply to %s is lost",
  async (pattern) => {
    const seen = loseReplies(pattern, 1);
    const username = unique("newcomer");
    const account = await site.ok("POST", "/accounts", undefined, { username, password: "a long password" });
    expect(seen.sent).toBeGreaterThan(1);
    expect(await findAccount(username)).toEqual({ id: Number(account.account_id), username });
    expect(await site.attempt("GET", "/me", account)).toBe("200");
  },
);

test("a claim can be repeated, and one that holds another account's name claims nothing", async () => {
  const first = [{ id: 1, username: "First" }];
  expect([await claimNames(first), await claimNames(first)]).toEqual([true, true]);
  const rivals = [
    { id: 2, username: "second" },
    { id: 3, username: "FIRST" },
  ];
  expect(await claimNames(rivals)).toBe(false);
  expect(
    await query(
      db
        .select()
        .from(usernames)
        .where(sql`account_id <= 3`),
    ),
  ).toHaveLength(1);
});

test.for([
  ["loadDatabase", () => loadDatabase(0, [{ name: "shards", columns: ["shard", "members"], rows: [[950, 1]] }])],
  ["indexCases", () => indexCases({ post: 1, subreddit: "a", version: 1 }, [{ item: 0, rulings: ONE_CASE }])],
  ["saveSubredditTotals", () => saveSubredditTotals("a", 1, null)],
  ["saveSubscribers", () => saveSubscribers("a", 1)],
])("%s is sent again when its reply is lost", async ([, write]) => {
  const seen = loseReplies(/^(INSERT|UPDATE)/, 1);
  await write();
  expect(seen.sent).toBe(2);
});
