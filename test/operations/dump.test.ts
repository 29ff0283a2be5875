import { expect, test } from "vitest";
import { databaseSchema, loadDatabase, migrateTo, readDatabase } from "../../src/db/backup.ts";
import { postMaintenance } from "../../src/durable-objects/post/client.ts";
import { dumpPage, finishLoading, loadPage } from "../../src/durable-objects/shared/dump.ts";
import { Sql } from "../../src/durable-objects/shared/sql.ts";
import { env, evictDurableObject, runInDurableObject } from "../support/runtime.ts";
import { site } from "../support/site.ts";
import { allAgree, look, post, rowsOf } from "./damage.ts";

const OLD = ['CREATE TABLE notes (id INTEGER PRIMARY KEY, "order" TEXT); CREATE TABLE heap (weight REAL)'];
const NEW = [...OLD, 'ALTER TABLE notes RENAME COLUMN "order" TO body; UPDATE notes SET id = id + 100'];

const withSql = (name, steps, work) =>
  runInDurableObject(post(name), (_, state) => work(new Sql(state.storage, steps)));

test("any tables round-trip in bounded pages, load in their own schema, and are then migrated", async () => {
  const texts = ["\0\n\u2028 '\"", "é".repeat(950_000), null, "x".repeat(400_000), "y".repeat(400_000), "007"];
  const pages = await withSql("old", OLD, async (sql) => {
    sql.create();
    for (const [id, text] of texts.entries()) sql.run("INSERT INTO notes VALUES (?, ?)", id, text);
    for (const weight of [0.1 + 0.2, 0.1 + 0.2, 5e-324]) sql.run("INSERT INTO heap VALUES (?)", weight);
    const read = [await dumpPage(sql, null, [])];
    while (read.at(-1).next) read.push(await dumpPage(sql, read.at(-1).next, []));
    return JSON.parse(JSON.stringify(read));
  });
  expect(pages.length).toBeGreaterThanOrEqual(2);
  await withSql("new", NEW, (sql) => {
    for (const page of [...pages, ...pages]) sql.transaction(() => loadPage(sql, NEW, page));
  });
  await withSql("new", NEW, (sql) => {
    expect(() => sql.exists, "it stays closed, and unmigrated, across a restart").toThrow("being restored");
    sql.transaction(() => finishLoading(sql));
    expect(sql.all("SELECT * FROM notes")).toEqual(texts.map((body, i) => ({ id: 100 + i, body })));
    expect(sql.all("SELECT weight FROM heap").map(({ weight }) => weight)).toEqual([0.1 + 0.2, 0.1 + 0.2, 5e-324]);
  });
});

test("a post that changes between its pages is restored whole", async () => {
  const { name, founder } = await site.subreddit();
  const [voter, late] = await site.accounts(2);
  const { post_id } = await site.post(founder, name);
  const comments = [];
  for (let i = 0; i < 20; i++) comments.push(await site.comment(founder, post_id, null, "🌊".repeat(9000)));
  await allAgree();
  const id = Number(post_id);
  const first = await postMaintenance(id).dump(null);
  await site.vote(voter, comments[0].comment_id, 1);
  await site.comment(voter, post_id, comments[0].comment_id);
  await site.ok("DELETE", `/comments/${comments[1].comment_id}`, founder);
  await allAgree();
  const second = await postMaintenance(id).dump(first.next);
  expect(second.next).toBeNull();
  // The log is read after the comments, so it can hold a vote on one that they lack.
  const log = second.tables.find((table) => table.name === "votes");
  log.rows.push(log.rows[0].with(0, id + 9e9).with(1, Number(late.account_id)));

  await runInDurableObject(post(post_id), (_, state) => state.storage.deleteAll());
  await evictDurableObject(post(post_id));
  await postMaintenance(id).load({ ...first, more: true });
  await postMaintenance(id).load(second);
  await look(true);
  await allAgree();
  expect(await site.tally(comments[0].comment_id)).toMatchObject({ net: 2 });
  expect(await rowsOf(post(post_id), `SELECT 1 FROM votes WHERE account = ${late.account_id}`)).toEqual([]);
  expect((await site.ok("GET", `/posts/${post_id}`)).num_comments).toBe(21);
});

test("D1 goes back to a backup's version for the load, and is migrated after it", async () => {
  const ours = env.TEST_MIGRATIONS.map(({ name, queries }) => ({ name, statements: queries }));
  const later = { name: "9999_later.sql", statements: ["ALTER TABLE subreddits RENAME COLUMN description TO about"] };
  const { name } = await site.subreddit();
  const long = "\u0001".repeat(1_900_000);
  await env.DB.prepare("UPDATE subreddits SET description = ? WHERE key = ?").bind(long, name).run();
  const pages = [await readDatabase(0, null)];
  while (pages.at(-1).next) pages.push(await readDatabase(0, pages.at(-1).next));
  await migrateTo(0, [...ours, later]);

  await migrateTo(0, ours);
  expect(await env.DB.prepare("SELECT count(*) AS left FROM subreddits").first("left")).toBe(0);
  for (const { tables } of [...pages, ...pages]) await loadDatabase(0, tables);
  await migrateTo(0, [...ours, later]);
  expect(await databaseSchema(0)).toBe(ours.length + 1);
  const about = await env.DB.prepare("SELECT about FROM subreddits WHERE key = ?").bind(name).first("about");
  expect(about === long).toBe(true);
});
