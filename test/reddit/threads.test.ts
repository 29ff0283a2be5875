import { expect, test } from "vitest";
import { ago, unique } from "../support/api.ts";
import { childrenOf, get, post } from "../support/reddit.ts";
import { settle, site, stopClock } from "../support/site.ts";

stopClock();

/** `parentOf` gives the index of each comment's parent, or null. */
async function threadOf(size, parentOf) {
  const { name } = await site.subreddit();
  const source_id = unique("old");
  const comments = Array.from({ length: size }, (_, i) => ({
    source_id: `c${i}`,
    parent_source_id: parentOf(i) === null ? null : `c${parentOf(i)}`,
    author: "someone",
    body: `${i}`,
    created_at: ago(50_000 - i),
    ups: (i * 7) % 3,
  }));
  const ids: string[] = [];
  let post_id;
  for (let from = 0; from < size; from += 999) {
    const [imported] = await site.importThreads(name, [{ source_id, comments: comments.slice(from, from + 999) }]);
    ids.push(...Object.values<string>(imported.comments));
    ({ post_id } = imported);
  }
  return { post_id, source_id, ids };
}

const flatten = (things) => things.flatMap((thing) => [thing, ...flatten(thing.data.replies?.data?.children ?? [])]);

const more = async (post_id, children, sort = "confidence") =>
  (await post("/api/morechildren", null, { link_id: `t3_${post_id}`, children: children.join(), sort })).json.json.data
    .things;

/** Follows every stub as a client does, `atOnce` ids a call, checking the rules that clients rely on. */
async function readAll(post_id, { sort = "confidence", atOnce = Infinity, between = async () => {} } = {}) {
  const seen = new Set([`t3_${post_id}`]);
  const waiting = [];
  const take = (things) => {
    const closed = new Set();
    for (const { kind, data } of things) {
      expect([seen.has(data.parent_id), seen.has(data.name), closed.has(data.parent_id)]).toEqual([true, false, false]);
      if (kind === "t1") seen.add(data.name);
      if (kind !== "more") continue;
      closed.add(data.parent_id);
      expect([data.count > 0, data.id, data.children.join("")]).toEqual([
        true,
        data.children[0],
        expect.stringMatching(/^[a-z\d]+$/),
      ]);
      for (let from = 0; from < data.children.length; from += atOnce)
        waiting.push(data.children.slice(from, from + atOnce));
    }
  };
  take(flatten((await get(`/comments/${post_id}/`, null, { limit: "2048", sort })).json[1].data.children));
  for (const children of waiting) {
    await between();
    take(await more(post_id, children, sort));
  }
  return [...seen].slice(1).map((name) => name.slice(3));
}

test("a thread is the post and then the tree, in the shapes that clients need", async () => {
  const { post_id, ids } = await threadOf(2, (i) => (i ? 0 : null));
  const [posts, tree] = (await get(`/comments/${post_id}`)).json;
  expect(childrenOf(posts)).toMatchObject([{ id: post_id, name: `t3_${post_id}`, num_comments: 2 }]);
  const [top] = tree.data.children;
  expect(Object.keys(top)).toEqual(["kind", "data"]);
  expect(top.data).toMatchObject({ parent_id: `t3_${post_id}`, author: "someone", author_fullname: null, likes: null });
  expect(childrenOf(top.data.replies)).toMatchObject([
    { id: ids[1], parent_id: `t1_${ids[0]}`, link_id: `t3_${post_id}`, replies: "", depth: 1, is_submitter: false },
  ]);
});

test("a subtree has exactly one root, by our ids or by Reddit's", async () => {
  const { post_id, source_id, ids } = await threadOf(4, (i) => [null, 0, 1, 0][i]);
  for (const [path, query] of [
    [`/comments/${post_id}/_/${ids[1]}`, { context: "100" }],
    [`/comments/${post_id}`, { comment: ids[1] }],
    [`/comments/${source_id}/_/c1`, {}],
  ]) {
    const { children } = (await get(path, null, query)).json[1].data;
    expect([children.length, flatten(children).map(({ data }) => data.id)]).toEqual([1, [ids[1], ids[2]]]);
  }
  expect((await get(`/comments/${post_id}/_/unknown`)).status).toBe(404);
  expect(childrenOf((await get("/api/info", null, { id: `t3_${source_id},t3_none,t1_${ids[3]}` })).json)).toMatchObject(
    [{ id: post_id }, { id: ids[3] }],
  );
});

test("a chain far deeper than a page is reached through ordinary stubs", async () => {
  const { post_id, ids } = await threadOf(60, (i) => (i ? i - 1 : null));
  expect(await readAll(post_id)).toEqual(ids);
});

test("every sort gives each comment once, whole lists at a time or twenty ids", async () => {
  const { post_id, ids } = await threadOf(900, (i) => (i % 2 ? Math.floor(i / 3) : null));
  for (const sort of ["confidence", "top", "new", "old", "controversial"]) {
    const atOnce = sort === "top" ? 20 : Infinity;
    expect((await readAll(post_id, { sort, atOnce })).sort()).toEqual(ids.toSorted());
  }
  const oldest = childrenOf((await get(`/comments/${post_id}`, null, { sort: "old", limit: "1" })).json[1]);
  expect(oldest[0].id).toBe(ids[0]);
});

test("more siblings than a stub can list come once each, while votes reorder them", async () => {
  const { post_id, ids } = await threadOf(2100, () => null);
  const voters = await site.accounts(3, () => ({ created_at: ago(4e10), karma: 1000, verified: true }));
  let round = 0;
  const between = async () => {
    const moved = ids.filter((_, i) => i % 211 === round);
    const votes = moved.map((item_id, i) => ({ item_id, item_type: "comment", value: i % 2 ? 1 : -1 }));
    round++;
    for (const voter of voters) await site.ok("POST", "/votes", voter, { votes });
    await settle();
  };
  expect((await readAll(post_id, { sort: "top", between })).sort()).toEqual(ids.toSorted());
  expect(await site.tally(ids[0])).toMatchObject({ downs: 3 });
});

test("ids asked for with their ancestors, twice, or from another post come once or not at all", async () => {
  const { post_id, ids } = await threadOf(3, (i) => (i ? i - 1 : null));
  const other = await threadOf(1, () => null);
  const things = await more(post_id, [ids[2], ids[0], ids[2], other.ids[0], "junk", "x0x1"]);
  expect(things.map(({ data }) => data.id)).toEqual(ids);
});

test("a page finishes its branches, so that few stubs are left to follow", async () => {
  const { post_id } = await threadOf(900, (i) => (i % 3 ? i - 1 : null));
  const things = flatten((await get(`/comments/${post_id}`, null, { limit: "300" })).json[1].data.children);
  expect(things.filter(({ kind }) => kind === "more")).toMatchObject([{ data: { count: 200 } }]);
});
