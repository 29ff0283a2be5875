import { expect, test } from "vitest";
import { KEY_NAMES } from "../../src/domain/ranking.ts";
import { postMaintenance } from "../../src/durable-objects/post/client.ts";
import { rankingMaintenance } from "../../src/durable-objects/ranking/client.ts";
import { usage } from "../../src/platform/usage.ts";
import { cardsIn } from "../../src/services/repair/copies/cards.ts";
import { Step } from "../../src/services/repair/driver.ts";
import { env, evictDurableObject, runInDurableObject } from "../support/runtime.ts";
import { settle, settleFully, site, stopClock } from "../support/site.ts";
import { post, ranking, rowsOf, shard, tamper } from "./damage.ts";

stopClock();

const check = async (part, repair = false) =>
  (await site.ok("POST", "/admin/verify", site.admin, { part, repair })).findings;
const kindsIn = (findings) => findings.map(({ kind }) => kind);

async function onePost() {
  const { name, founder } = await site.subreddit();
  const { post_id: id } = await site.post(founder, name);
  await settleFully();
  return { name, founder, id };
}

/** Cards for no post, which come first in every ordering. */
const addCards = (name, count) =>
  tamper(
    ranking(name),
    `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${count})
    INSERT INTO cards (id, version, moderation_version, live, band, hot, top, controversial, ups, downs, shown, num_comments)
    SELECT 9e15 + i, 1, 0, 1, 0, 1e9, 1e9, 1e9, 0, 0, 0, 0 FROM n`,
  );

test.each([1, 2])("a vote that lands just after a repair's read number %i is kept", async (racedRead) => {
  const { name, id } = await onePost();
  const voter = await site.account();
  await tamper(ranking(name), "UPDATE cards SET ups = 99");
  let reads = 0;
  await new Step({ of: "cards" }, { repair: true, again: false }).check([cardsIn(name)], async () => {
    const snapshot = await postMaintenance(Number(id)).snapshot(0);
    if (++reads === racedRead) await site.vote(voter, id, 1).then(settle);
    return new Map([[Number(id), snapshot]]);
  });
  await settleFully();
  expect(reads).toBe(2);
  expect(await check({ of: "posts", name })).toEqual([]);
});

test("a repair reads rows by their keys, however large the table", async () => {
  const { name, id } = await onePost();
  await addCards(name, 2000);
  const [cards, key, before] = [rankingMaintenance(name), { id: Number(id) }, usage.rowsRead];
  expect(await cards.keys("cards", key, 3, "DESC")).toEqual([key]);
  await cards.update("cards", [{ key, set: { version: 0 } }]);
  expect(await cards.find("cards", [{ id: 1 }, key])).toMatchObject([[], [{ version: 0 }]]);
  await cards.deleteReset("cards", [key, { id: 9e15 + 1 }]);
  expect(usage.rowsRead - before).toSatisfy((rows) => rows > 0 && rows < 40);
  expect(await rowsOf(ranking(name), "SELECT count(*) AS cards FROM cards")).toEqual([{ cards: 2000 }]);
});

test("the site-wide ranking may lack a post under its floors, and a repair adds any other", async () => {
  const { name, id } = await onePost();
  await tamper(ranking("all"), `DELETE FROM cards WHERE id = ${id}`);
  expect(kindsIn(await check({ of: "posts", name }))).toEqual(["site_card"]);
  const floor = [{ key: 9e15, id: 0, before: 9e15 }];
  const setFloors = (floors) =>
    tamper(ranking("all"), `INSERT OR REPLACE INTO facts VALUES ('site', '${JSON.stringify({ floors })}')`);
  await setFloors(Object.fromEntries(["new", ...KEY_NAMES].map((ordering) => [ordering, floor])));
  expect(await check({ of: "posts", name })).toEqual([]);
  await setFloors(null);
  await check({ of: "posts", name }, true);
  expect(await rowsOf(ranking("all"), `SELECT 1 FROM cards WHERE id = ${id}`)).toHaveLength(1);
});

test("a deleted account's name is taken off what it wrote", async () => {
  const { name, founder, id } = await onePost();
  const deleted = "json_set(record, '$.deleted', json('true'))";
  await tamper(shard(), `UPDATE accounts SET record = ${deleted} WHERE id = ${founder.account_id}`);
  expect(kindsIn(await check({ of: "posts", name }, true))).toEqual(["writing"]);
  await settleFully();
  expect((await site.ok("GET", `/posts/${id}`)).author).toBeNull();
});

test("a vote on a lost post is reported and not sent again", async () => {
  const { id } = await onePost();
  await runInDurableObject(post(id), (_, state) => state.storage.deleteAll());
  await evictDurableObject(post(id));
  expect(kindsIn(await check({ of: "votes", shard: 0 }, true))).toEqual(["logged_vote"]);
  expect(await rowsOf(shard(), `SELECT 1 FROM outbox WHERE tasks LIKE '%"vote"%'`)).toEqual([]);
});

test("a post that does not answer is reported, and its copies are left alone", async () => {
  const { name, id } = await onePost();
  await tamper(post(id), "UPDATE facts SET value = '-1' WHERE name = 'schema'");
  const unreachable = expect.objectContaining({ kind: "unreachable", subject: id });
  expect(await check({ of: "posts", name }, true)).toEqual([unreachable]);
  expect(await check({ of: "votes", shard: 0 })).toContainEqual(unreachable);
  expect(await rowsOf(ranking(name), "SELECT 1 FROM cards WHERE version > 0")).toHaveLength(1);
  expect(await env.DB.prepare("SELECT id FROM posts WHERE subreddit = ?").bind(name).first("id")).toBe(Number(id));
});

test.each([
  [{ of: "toString" }, "part.of must be one of site"],
  [{ of: "accounts", account_id: "1" }, "account_id must be a number"],
])("the part %j is refused", async (part, message) => {
  const { status, text } = await site.call("POST", "/api/v1/admin/verify", site.admin, { part });
  expect([status, text]).toEqual([400, expect.stringContaining(message)]);
});
