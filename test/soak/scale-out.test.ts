import { globSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { connect as openSocket } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { DatabaseSync } from "node:sqlite";
import { afterAll, beforeAll, expect, test } from "vitest";
import { shardOf } from "../../src/domain/ids.ts";
import { mapBounded } from "../../src/platform/concurrency.ts";
import { clientOf, postIds, sleep, unique } from "../support/api.ts";
import { expectSoon } from "../support/expect-soon.ts";
import { startServer } from "../support/server.ts";

// One site, which starts on the defaults and is then grown by its settings alone.

const GROWN = `
[vars]
ACCOUNT_SHARDS = "3"
SHARD_REGIONS = "wnam, weur"

[[d1_databases]]
binding = "DB"
[[d1_databases]]
binding = "DB_1"
[[d1_databases]]
binding = "DB_2"
`;
const NEW_SHARDS = [100, 101, 102, 400, 401, 402];
const PASSWORD = "from the early days";

const folder = mkdtempSync(path.join(tmpdir(), "upwell-"));
let server, site, name, veteran, oldPost;

beforeAll(async () => {
  server = await startServer();
  site = clientOf(server);
  ({ name } = await site.subreddit());
  const [author] = await site.regulars(name, 1);
  oldPost = (await site.post(author, name)).post_id;
  veteran = await site.ok("POST", "/accounts", null, { username: "veteran", password: PASSWORD });
  await site.vote(veteran, oldPost, 1);

  const config = path.join(folder, "wrangler.toml");
  writeFileSync(config, GROWN);
  await server.restart({ config });
});

afterAll(async () => {
  await server?.stop();
  rmSync(folder, { recursive: true });
});

const shardsOf = (accounts) =>
  [...new Set(accounts.map(({ account_id }) => shardOf(Number(account_id))))].sort((a, b) => a - b);

/** The posts' rows in each D1 database, read from the local runtime's files. */
function postRows() {
  return globSync("**/d1/*/*.sqlite", { cwd: server.state })
    .filter((file) => !file.endsWith("metadata.sqlite"))
    .map((file) => {
      const database = new DatabaseSync(path.join(server.state, file), { readOnly: true, timeout: 5000 });
      const rows = database.prepare("SELECT CAST(id AS TEXT) AS post_id, subreddit, score FROM posts").all();
      database.close();
      return rows;
    });
}

async function newPost() {
  const [author] = await site.regulars(name, 1);
  return (await site.post(author, name)).post_id;
}

test("an account from before the site grew keeps its token, its password and its vote", async () => {
  expect(shardsOf([veteran])).toEqual([0]);
  const session = await site.ok("POST", "/sessions", null, { username: "veteran", password: PASSWORD });
  for (const who of [veteran, session]) expect((await site.ok("GET", `/posts/${oldPost}`, who)).your_vote).toBe(1);
  expect(await site.attempt("POST", "/accounts", null, { username: "Veteran", password: PASSWORD })).toBe("409 taken");
});

test("new accounts spread over each region's shards, and their votes and subscriptions add up with the old", async () => {
  const crowd = await site.regulars(name, 150);
  expect(shardsOf(crowd)).toEqual(NEW_SHARDS);
  await mapBounded([...crowd, veteran], 16, (voter) => site.vote(voter, oldPost, voter === veteran ? -1 : 1));
  await expectSoon(() => site.tally(oldPost)).toMatchObject({ ups: 151, downs: 1 });
  await expectSoon(async () => (await site.ok("GET", `/subreddits/${name}`)).subscribers).toBe(152);
  const { shards } = await site.ok("GET", "/admin/status", site.admin);
  expect(shards.map(({ shard }) => shard)).toEqual([0, ...NEW_SHARDS]);
});

test("new subreddits spread over the databases, each with all of its posts' rows in one", async () => {
  const names = Array.from({ length: 40 }, () => unique("spread"));
  const threads = await site.importThreads(
    null,
    [...names, ...names].map((subreddit_id) => ({ subreddit_id, ups: 7 })),
  );
  const spread = () =>
    postRows().map((rows) => rows.filter(({ subreddit, score }) => names.includes(subreddit) && score === 7));
  await expectSoon(() => postIds(spread().flat()).sort()).toEqual(postIds(threads).sort());
  const perDatabase = spread().map((rows) => new Set(rows.map(({ subreddit }) => subreddit)).size);
  expect(perDatabase.map((count) => count > 0)).toEqual([true, true, true]);
  expect(perDatabase.reduce((sum, count) => sum + count)).toBe(names.length);
  expect(
    postRows()
      .flat()
      .filter(({ post_id }) => post_id === oldPost),
  ).toHaveLength(1);
});

/** Sends a whole request, then resets the connection without waiting for the reply. */
function hangUp(method, path, { token }, body, delay) {
  const head = [
    `${method} /api/v1${path} HTTP/1.1`,
    "Host: 127.0.0.1",
    `Authorization: Bearer ${token}`,
    `Content-Length: ${body.length}`,
  ];
  return new Promise((resolve, reject) => {
    const socket = openSocket(server.port, "127.0.0.1").on("error", reject).on("close", resolve);
    socket.write(`${head.join("\r\n")}\r\n\r\n${body}`, () => void sleep(delay).then(() => socket.resetAndDestroy()));
  });
}

test("requests that share a call are answered when those who lead it hang up", async () => {
  const [post, crowd] = [await newPost(), await site.regulars(name, 600)];
  const vote = JSON.stringify({ item_id: post, item_type: "post", value: 1 });
  for (let wave = 0; wave < 10; wave++) {
    // A page that no one has read yet, so that its load is shared too. Those who hang up go first, and so lead.
    const feed = `/r/${name}?limit=${50 + wave}`;
    const group = crowd.slice(60 * wave, 60 * (wave + 1));
    const leaving = group
      .slice(0, 40)
      .flatMap((who, i) => [hangUp("POST", "/vote", who, vote, i % 4), hangUp("GET", feed, who, "", i % 4)]);
    await sleep(wave % 3);
    const staying = group
      .slice(40)
      .flatMap((who) => [site.attempt("POST", "/vote", who, vote), site.attempt("GET", feed, who)]);
    expect(await Promise.all(staying)).toEqual(group.slice(40).flatMap(() => ["202", "200"]));
    await Promise.all(leaving);
  }

  // A vote that was abandoned may or may not have been taken, but its shard and its post agree on which.
  const disagreement = async () => {
    const held = await mapBounded(crowd, 32, async (who) => (await site.ok("GET", `/posts/${post}`, who)).your_vote);
    expect(held.filter((value, i) => i % 60 >= 40 && value !== 1)).toEqual([]);
    return (await site.tally(post)).ups - 1 - held.filter((value) => value === 1).length;
  };
  await expectSoon(disagreement).toBe(0);
});
