import { expect, test } from "vitest";
import { HOUR, tickOf } from "../../src/domain/time.ts";
import { rankingObject } from "../../src/durable-objects/ranking/client.ts";
import { rebuildStep } from "../../src/services/repair/rebuild.ts";
import { ago } from "../support/api.ts";
import { expectSoon } from "../support/expect-soon.ts";
import { env, evictDurableObject, runInDurableObject } from "../support/runtime.ts";
import { site } from "../support/site.ts";
import { allAgree, post, ranking, rowsOf, tamper } from "../operations/damage.ts";

const path = (name) => `/admin/subreddits/${name}/rebuild`;

async function start(name) {
  expect((await site.call("POST", `/api/v1${path(name)}`, site.admin)).status).toBe(202);
}

async function finished(name) {
  await expectSoon(async () => (await site.ok("GET", path(name), site.admin)).finished_at).not.toBeNull();
  return site.ok("GET", path(name), site.admin);
}

const rebuild = (name) => start(name).then(() => finished(name));

async function listings(name) {
  // Pages are cached, and their order is fixed, until the end of each second.
  const tick = tickOf(Date.now());
  await expectSoon(() => tickOf(Date.now())).toBeGreaterThan(tick);
  const sorts = ["hot", "new", "top&t=day", "top&t=all", "controversial&t=week"];
  return Promise.all(sorts.map((sort) => site.walk(`/r/${name}?limit=100&sort=${sort}`)));
}

const stream = (name) => rowsOf(ranking(name), "SELECT post, item FROM arrivals ORDER BY item > 0, at");

/** Imported posts of many ages, and three written here, of which one is deleted and one has comments. */
async function community(imported) {
  const { name, founder } = await site.subreddit();
  const shape = (_, i) => ({ created_at: ago((i + 0.5) * 5 * HOUR), ups: (i * 7) % 23, downs: i % 5 });
  await site.importThreads(name, Array.from({ length: imported }, shape));
  const posts = [];
  for (let i = 0; i < 3; i++) posts.push((await site.post(founder, name)).post_id);
  for (let i = 0; i < 3; i++) await site.comment(founder, posts[0]);
  await site.ok("DELETE", `/posts/${posts[2]}`, founder);
  await allAgree();
  return { name, founder, posts };
}

test.each(["its own", "all"])("wrong and stray cards in %s ranking are mended at any version", async (which) => {
  const [{ name: own, founder, posts }, other] = [await community(8), await community(0)];
  const name = which === "all" ? "all" : own;
  const before = [await listings(name), await stream(name)];
  const strays = [3_000_000_000_000_000, ...(which === "all" ? [] : [other.posts[0]])];
  await tamper(
    ranking(name),
    `UPDATE cards SET top = 500, hot = 1e6, shown = 500, band = 5, version = 1e18 WHERE id = ${posts[0]};
    UPDATE cards SET card = replace(card, 'Text', 'Wrong') WHERE id = ${posts[1]};
    UPDATE cards SET live = 1, card = '{"post_id":"undead"}', moderation_version = 99 WHERE id = ${posts[2]};
    UPDATE cards SET controversial = 77, num_comments = 9 WHERE id = (SELECT min(id) FROM cards);
    DELETE FROM cards WHERE id = (SELECT id FROM cards ORDER BY id LIMIT 1 OFFSET 1);
    DELETE FROM arrivals WHERE post = ${posts[0]} AND item > 0;
    ${strays
      .map(
        (
          id,
        ) => `INSERT INTO cards (id, version, moderation_version, live, band, hot, top, controversial, ups, downs, shown, num_comments, card)
      VALUES (${id}, 7, 0, 1, 0, 1e6, 9, 0, 9, 0, 9, 0, '{"post_id":"stray"}');`,
      )
      .join("")}`,
  );
  expect(await listings(name)).not.toEqual(before[0]);
  expect((await rebuild(name)).mended).toBe(5 + strays.length);
  expect([await listings(name), await stream(name)]).toEqual(before);

  await site.vote(founder, posts[0], -1);
  await expectSoon(
    async () => (await site.walk(`/r/${name}?sort=new`)).find(({ post_id }) => post_id === posts[0]).score,
  ).toBe(-1);
});

test("the site-wide ranking comes back from nothing, with the site's age", async () => {
  await community(5);
  const before = [await listings("all"), await rankingObject("all").site()];
  await runInDurableObject(ranking("all"), (_, state) => state.storage.deleteAll());
  await rebuild("all");
  expect([await listings("all"), await rankingObject("all").site()]).toEqual(before);
});

test("wrong settings and wrong member counts are replaced, even if they are not JSON", async () => {
  const { name } = await community(0);
  const before = { ...(await rankingObject(name).community()), moderationVersions: expect.anything() };
  await tamper(
    ranking(name),
    `UPDATE facts SET value = json_set(value, '$.version', 999, '$.description', 'Wrong') WHERE name = 'settings';
    UPDATE facts SET value = '{"0":' WHERE name = 'members'`,
  );
  await rebuild(name);
  expect(await rankingObject(name).community()).toEqual(before);
});

test("posts that D1 has lost are found through the ranking, and listed again", async () => {
  const { name } = await community(4);
  const rows = async () => (await env.DB.prepare("SELECT * FROM posts WHERE subreddit = ?").bind(name).all()).results;
  const before = await rows();
  await env.DB.prepare("DELETE FROM posts WHERE subreddit = ?").bind(name).run();
  await rebuild(name);
  expect(await rows()).toEqual(before);
});

test("only the operator can rebuild, and only what exists", async () => {
  const { name, founder } = await site.subreddit();
  expect((await site.call("POST", `/api/v1${path(name)}`, founder)).status).toBeOneOf([401, 403]);
  expect((await site.call("POST", `/api/v1${path("nowhere")}`, site.admin)).status).toBe(404);
  expect((await site.call("GET", `/api/v1${path(name)}`, site.admin)).status).toBe(404);
});

test("a ranking that is wholly lost comes back, over several steps and an eviction", async () => {
  const { name } = await community(105);
  const picture = async () => [
    await listings(name),
    await stream(name),
    { ...(await rankingObject(name).community()), moderationVersions: null },
  ];
  const before = await picture();
  await runInDurableObject(ranking(name), (_, state) => state.storage.deleteAll());
  await start(name);
  await expectSoon(async () => (await site.ok("GET", path(name), site.admin)).posts).toBeGreaterThan(0);
  await evictDurableObject(ranking(name));
  expect(await finished(name)).toMatchObject({ posts: 108, unreachable: 0 });
  expect(await picture()).toEqual(before);
  await allAgree();
});

test("a step that two jobs take at once is counted once", async () => {
  const { name } = await community(0);
  const progress = {
    startedAt: 1,
    finishedAt: null,
    before: 9e15,
    posts: 7,
    mended: 0,
    unreachable: 0,
    failures: 0,
  };
  await tamper(ranking(name), `INSERT INTO facts VALUES ('rebuild', '${JSON.stringify(progress)}')`);
  await Promise.all([rebuildStep(name), rebuildStep(name)]);
  expect(await rebuildStep(name)).toEqual([]);
  expect(await finished(name)).toMatchObject({ posts: 10 });
});

test("a post that fails five tries is passed over", async () => {
  const { name, posts } = await community(0);
  await tamper(post(posts[0]), "UPDATE facts SET value = -value WHERE name = 'schema'");
  const progress = {
    startedAt: 1,
    finishedAt: null,
    before: 9e15,
    posts: 0,
    mended: 0,
    unreachable: 0,
    failures: 0,
  };
  await tamper(ranking(name), `INSERT INTO facts VALUES ('rebuild', '${JSON.stringify(progress)}')`);
  for (let i = 0; i < 4; i++) await expect(rebuildStep(name)).rejects.toThrow("do not answer");
  await rebuildStep(name);
  expect(await finished(name)).toMatchObject({ posts: 3, mended: 0, unreachable: 1 });
});
