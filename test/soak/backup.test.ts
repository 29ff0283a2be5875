import { existsSync, globSync, readFileSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { DatabaseSync } from "node:sqlite";
import { expect, onTestFinished, test, vi } from "vitest";
import { readBackup } from "../../cli/backup/file.ts";
import { ago, clientOf, sleep } from "../support/api.ts";
import { folderWith, upwell } from "../support/command.ts";
import { crowdsOf } from "../support/crowds.ts";
import { expectSoon } from "../support/expect-soon.ts";
import { linkTo, newLink } from "../support/links.ts";
import { startServer } from "../support/server.ts";

const LOG_IN = { username: "returning", password: "a password that survives" };

async function startSite() {
  const unlimited = Object.fromEntries(["VOTES", "COMMENTS", "POSTS"].map((name) => [`LIMIT_${name}`, "9999, 9999/s"]));
  const server = await startServer({ vars: { ACCOUNT_SHARDS: "2", ...unlimited } });
  onTestFinished(() => server.stop());
  const api = clientOf(server);
  const run = (...args) => upwell([...args, "--url", server.url], { env: { ADMIN_TOKEN: server.adminToken } });
  const succeed = async (...args) => {
    const result = await run(...args);
    expect(result).toMatchObject({ failed: false });
    return result.output;
  };
  return { ...api, ...crowdsOf(api), server, run, succeed };
}

/** Everything that a reader, a member and the operator can see. */
async function picture(site, { name, founder, members, post, comment, thread }) {
  const read = (route, who?) => site.ok("GET", route, who);
  const sorts = ["hot", "new", "top&t=all", "controversial&t=all"];
  const feeds = [name, "all"].flatMap((feed) => sorts.map((sort) => `/r/${feed}?limit=100&sort=${sort}`));
  return {
    feeds: await Promise.all(feeds.map((feed) => site.walk(feed, members[0]))),
    trees: await Promise.all(
      [post, thread].map(async (id) =>
        (await read(`/posts/${id}/comments`, members[0])).comments.map(({ more_replies_token: _, ...rest }) => rest),
      ),
    ),
    tallies: [await site.tally(post), await site.tally(comment)],
    cases: await site.casesOn(comment),
    subreddit: await read(`/subreddits/${name}`),
    bans: await read(`/subreddits/${name}/bans`, founder),
    queue: await read(`/subreddits/${name}/queue?show=held`, founder),
    founder: await read("/me", founder),
  };
}

async function populate(site) {
  const town = await site.town();
  const { name, founder, members, post } = town;
  await site.ok("POST", "/accounts", undefined, LOG_IN);
  const old = (_, i) => ({ created_at: ago((i + 0.5) * 36e5 * 9), ups: (i * 7) % 23, downs: i % 5 });
  await site.importThreads(name, Array.from({ length: 120 }, old));
  const long = (_, i) => ({ source_id: `c${i}`, body: "🌊\r\n".repeat(3000), created_at: ago(9000 - i), ups: i % 7 });
  const [{ post_id: thread }] = await site.importThreads(name, [{ comments: Array.from({ length: 70 }, long) }]);
  const { comment_id: comment } = await site.comment(founder, post);
  await site.voteAll(members.slice(0, 9), post);
  await site.voteAll(members.slice(5, 12), post, -1);
  await site.voteAll(await site.throwaways(30), comment);
  await expectSoon(async () => (await site.casesOn(comment))[0]?.votes).toBe(30);
  await site.ok("POST", `/cases/${(await site.casesOn(comment))[0].case_id}/confirm`, founder);
  await site.ok("DELETE", `/posts/${(await site.post(founder, name)).post_id}`, founder);
  await site.ok("PUT", `/subreddits/${name}/bans/${members[23].username}`, founder);
  const link = linkTo(newLink());
  for (let i = 0; i < 4; i++) await site.post(founder, name, link);
  await site.succeed("verify");
  return { ...town, comment, thread };
}

test("a site round-trips, through an interrupted export and an interrupted restore", { timeout: 300_000 }, async () => {
  const [from, to] = [await startSite(), await startSite()];
  const file = path.join(folderWith(), "site.ndjson");
  const made = await populate(from);

  expect(await from.succeed("export", file)).toContain("56 accounts, 1 subreddit, 127 posts, 71 comments");
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect((await from.run("export", file)).output).toContain("exists");
  expect((await from.run("export", "--force", path.dirname(file))).output).toContain("not a regular file");
  const bytes = readFileSync(file);
  writeFileSync(`${file}.partial`, bytes.subarray(0, Math.floor(bytes.length * 0.6)));
  expect(await from.succeed("export", "--force", file)).toMatch(/127 posts, 71 comments[^]*Resuming/);
  expect(existsSync(`${file}.partial`)).toBe(false);

  const text = readFileSync(file, "utf8");
  writeFileSync(`${file}.cut`, text.slice(0, -200));
  expect(await to.run("restore", `${file}.cut`)).toEqual({
    failed: true,
    output: expect.stringMatching(/site.ndjson.cut cannot be restored: it is cut short/),
  });
  expect(await from.run("restore", file)).toEqual({ failed: true, output: expect.stringContaining("not empty") });

  // What a restore that died after its first pages leaves behind.
  const lines = await Array.fromAsync(readBackup(file));
  const backup = lines.at(-1).sum;
  const schemas = Object.fromEntries(
    lines.flatMap(({ record }) => ("owner" in record ? [[record.owner, record.schema]] : [])),
  );
  const plan = { backup, schemas, shards: [0, 1], databases: 1, migrations: [] };
  const refusal = async (changes) =>
    (await to.call("POST", "/api/v1/admin/restore/begin", to.admin, { ...plan, ...changes })).text;
  expect(await refusal({ schemas: { ...plan.schemas, post: 99 } })).toContain("upgrade the site");
  expect(await refusal({ databases: 2 })).toContain("bind DB_1");
  await to.ok("POST", "/admin/restore/begin", to.admin, plan);
  const pages = lines
    .map(({ record }) => record)
    .filter((record) => "owner" in record)
    .slice(0, 9);
  await to.ok("POST", "/admin/restore/pages", to.admin, { backup, first: 0, pages });
  expect(await refusal({ backup: "another" })).toContain("another backup");
  expect((await to.call("POST", "/api/v1/accounts", undefined, LOG_IN)).status).toBe(503);

  writeFileSync(file, `\uFEFF${text.replaceAll("\n", "\r\n")}`);
  expect(await to.succeed("restore", file)).toContain("Resuming");
  // Either site's caches may be a moment behind.
  const before = await vi.waitFor(
    async () => {
      const original = await picture(from, made);
      expect(await picture(to, made)).toEqual(original);
      return original;
    },
    { timeout: 60_000, interval: 500 },
  );
  expect(await to.succeed("verify")).toContain("Every copy agrees");
  expect(before.queue.items).toHaveLength(1);
  const { token } = await to.ok("POST", "/sessions", undefined, LOG_IN);
  await to.vote({ token }, made.thread, 1);
  await to.vote(made.members[0], made.post, 0);
  await expectSoon(async () => (await to.tally(made.post)).ups).toBe(before.tallies[0].ups - 1);
  expect((await to.call("POST", "/api/v1/accounts", undefined, LOG_IN)).status).toBe(409);
  expect((await to.run("restore", file)).output).toContain("not empty");
});

test(
  "under load, verify raises no alarm, and an export loses nothing from before it began",
  { timeout: 300_000 },
  async () => {
    const [from, to] = [await startSite(), await startSite()];
    const file = path.join(folderWith(), "live.ndjson");
    const { name, founder, members } = await from.town();
    const posts = (
      await from.importThreads(
        name,
        Array.from({ length: 150 }, () => ({})),
      )
    ).map(({ post_id }) => post_id);
    const acknowledged = [];
    let running = true;
    const load = members.slice(0, 3).map(async (member, lane) => {
      for (let i = lane; running && i < 6000; i += 3, await sleep(40)) {
        const who = i % 4 === 0 ? await from.account() : member;
        const target = posts[(i * 37) % posts.length];
        if (i % 10 === 0) posts.push((await from.post(founder, name)).post_id);
        const { comment_id } = await from.comment(who, target);
        await from.vote(founder, comment_id, -1);
        if (i % 7 === 0) await from.ok("PATCH", `/comments/${comment_id}`, who, { body: "Edited" });
        if (i % 8 === 0) await from.ok("POST", `/subreddits/${name}/subscribe`, who);
        acknowledged.push({ who, comment_id, edited: i % 7 === 0, at: Date.now() });
      }
    });
    onTestFinished(() => void (running = false));
    expect(await from.succeed("verify")).toContain("Every copy agrees");
    await expectSoon(() => acknowledged.length).toBeGreaterThan(10);

    const exporting = from.succeed("export", "--rate", "100", file);
    await expectSoon(() => existsSync(`${file}.partial`)).toBe(true);
    const during = acknowledged.length;
    await exporting;
    running = false;
    await Promise.all(load);
    expect(acknowledged.length, "writes went on during the export").toBeGreaterThan(during);

    await to.succeed("restore", file);
    expect(await to.succeed("verify")).toContain("Every copy agrees");
    const began = Date.parse(JSON.parse(readFileSync(file, "utf8").split("\n", 1)[0]).started_at);
    const owed = acknowledged.filter(({ at }) => at < began);
    expect(owed.length).toBeGreaterThan(10);
    for (const { who, comment_id, edited } of owed) {
      const comment = await to.ok("GET", `/comments/${comment_id}`, who);
      expect([comment.your_vote, comment.body === "Edited"]).toEqual([1, edited]);
      expect(await to.tally(comment_id)).toMatchObject({ ups: 1, downs: 1 });
    }
  },
);

test("verify reports damage that stays put, mends it when asked, and says what it cannot mend", async () => {
  const site = await startSite();
  const { name, founder } = await site.subreddit();
  const { post_id } = await site.post(founder, name);
  await site.succeed("verify");
  await site.server.kill();
  for (const file of globSync(`${site.server.state}/**/*.sqlite`)) {
    const database = new DatabaseSync(file);
    const has = (table) => database.prepare("SELECT 1 FROM sqlite_master WHERE name = ?").get(table);
    if (has("cards")) database.exec("UPDATE cards SET shown = 99");
    if (has("usernames"))
      database.exec("INSERT INTO usernames (account_id, key, username) VALUES (3000000000000000, 'lost', 'lost')");
    database.close();
  }
  await site.server.restart();
  expect(await site.run("verify", "--patience", "1")).toEqual({
    failed: true,
    output: expect.stringContaining(`${post_id}: found shown 99; expected shown 1`),
  });
  expect(await site.run("verify", "--patience", "1", "--repair")).toEqual({
    failed: true,
    output: expect.stringContaining("1 difference could not be repaired:\nAccounts that their shard lacks"),
  });
  expect((await site.walk(`/r/${name}?sort=new`))[0].score).toBe(1);
});
