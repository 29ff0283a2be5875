import { beforeEach, expect, test } from "vitest";
import { ago, postIds, unique } from "../support/api.ts";
import { settle, site, stopClock } from "../support/site.ts";

stopClock();

let name, source_id;
beforeEach(() => {
  [name, source_id] = [unique("Archive"), unique("thread")];
});

const row = (source_id, parent_source_id = null, fields = {}) => ({
  source_id,
  parent_source_id,
  author: "a label",
  body: source_id,
  created_at: ago(1000),
  ups: 1,
  downs: 0,
  ...fields,
});
const send = async (comments, fields = {}) => (await site.importThreads(name, [{ source_id, comments, ...fields }]))[0];

/** The thread as `[body, depth]`, in tree order, and the post's count. */
async function shapeOf({ post_id }) {
  await settle();
  const { comments } = (await site.call("GET", `/posts/${post_id}/comments`)).json;
  return [comments.map(({ body, depth }) => [body, depth]), (await site.ok("GET", `/posts/${post_id}`)).num_comments];
}

test("an import creates its subreddit, and keeps times, labels and a baseline that votes add to", async () => {
  const account = await site.account();
  const fields = { author: account.username, created_at: "2005-06-23T13:43:53+02:00", ups: 70, downs: 20 };
  const { post_id, comments } = await send([row("a", null, { ups: 5, downs: 2 })], fields);
  expect((await site.ok("GET", `/r/${name}`)).posts).toMatchObject([
    {
      post_id,
      subreddit_id: name,
      score: 50,
      num_comments: 1,
      created_at: "2005-06-23T11:43:53.000Z",
      author_id: null,
      author: { id: null, username: account.username },
    },
  ]);
  expect(await site.attempt("DELETE", `/posts/${post_id}`, account)).toBe("403 forbidden");
  expect((await site.ok("GET", `/users/${account.username}/posts`)).posts).toEqual([]);

  const [voter] = await site.regulars(name, 1);
  await site.vote(voter, post_id, -1);
  await site.vote(voter, comments.a, 1);
  await settle();
  expect(await site.tally(post_id)).toEqual({ ups: 70, downs: 21, net: 49, effective: 49 });
  expect(await site.tally(comments.a)).toEqual({ ups: 6, downs: 2, net: 4, effective: 4 });
});

test("ids follow creation time, whatever the order of arrival", async () => {
  const years = [2020, 2005, 2012];
  const ids = postIds(
    await site.importThreads(
      name,
      years.map((year) => ({ created_at: `${year}-01-01T00:00:00Z` })),
    ),
  );
  expect(ids.toSorted()).toEqual([ids[1], ids[2], ids[0]]);
});

test("sending a thread again adds its new comments, and undoes nothing that happened since", async () => {
  const first = await send([row("a"), row("b", "a")]);
  await site.ok("POST", `/items/${first.comments.b}/remove`, site.admin);
  const again = await send([row("a"), row("b", "a"), row("c", "b"), row("c", "b")], { title: "Changed", ups: 99 });
  expect(again).toMatchObject({ post_id: first.post_id, created: false, new_comments: 1, comments: first.comments });
  expect(await shapeOf(first)).toEqual([
    [
      ["a", 0],
      [null, 1],
      ["c", 2],
    ],
    2,
  ]);
  expect((await site.ok("GET", `/r/${name}`)).posts).toMatchObject([{ title: "Imported", score: 1, num_comments: 2 }]);
});

test("imports that race agree on each source's id, and never share one", async () => {
  const threads = (prefix) =>
    ["shared", `${prefix}1`, `${prefix}2`].map((id) => ({ source_id: source_id + id, comments: [row("a")] }));
  const results = await Promise.all(["x", "y", "z"].map((prefix) => site.importThreads(name, threads(prefix))));
  expect(new Set(results.map(([shared]) => `${shared.post_id} ${shared.comments.a}`)).size).toBe(1);
  expect(new Set(postIds(results.flat())).size).toBe(7);
  expect(await site.walk(`/r/${name}?sort=new`)).toHaveLength(7);
});

test("a stand-in parent is a placeholder until the real comment comes, and then moves to its place", async () => {
  const thread = await send([row("top"), row("gap", null, { missing: true, ups: 0 }), row("leaf", "gap")]);
  expect(await shapeOf(thread)).toEqual([
    [
      ["top", 0],
      [null, 0],
      ["leaf", 1],
    ],
    2,
  ]);
  const filled = await send([row("gap", "top", { ups: 8 })]);
  expect(filled.comments.gap).toBe(thread.comments.gap);
  await send([row("gap", null, { missing: true })]);
  expect(await shapeOf(thread)).toEqual([
    [
      ["top", 0],
      ["gap", 1],
      ["leaf", 2],
    ],
    3,
  ]);
  expect((await site.tally(thread.comments.gap)).net).toBe(8);
  expect((await site.ok("GET", `/posts/${thread.post_id}/comments`)).comments).toMatchObject([
    { replies: [{ replies: [{ body: "leaf" }] }] },
  ]);
});

test("a stand-in whose real parent is its own reply stays where it is", async () => {
  const thread = await send([row("gap", null, { missing: true }), row("leaf", "gap")]);
  await send([row("gap", "leaf")]);
  expect(await shapeOf(thread)).toEqual([
    [
      ["gap", 0],
      ["leaf", 1],
    ],
    2,
  ]);
});

test("what was deleted or removed at the source is hidden here too", async () => {
  const thread = await send(
    [row("a", null, { state: "deleted" }), row("b", "a", { state: "removed" }), row("c", "b")],
    {
      state: "removed",
    },
  );
  expect(await shapeOf(thread)).toEqual([
    [
      [null, 0],
      [null, 1],
      ["c", 2],
    ],
    1,
  ]);
  expect((await site.ok("GET", `/r/${name}`)).posts).toEqual([]);
});

test("a comment before its parent is refused by name, and the mended thread can be sent again", async () => {
  await expect(send([row("a"), row("child", "later"), row("later")])).rejects.toThrow(/400.*child.*later/);
  const thread = await send([row("a"), row("later"), row("child", "later")]);
  expect([thread.created, thread.new_comments]).toEqual([true, 3]);
});

test("comments for a post that was never imported are refused, and leave no trace on the post when it comes", async () => {
  await expect(send([row("a")], { missing: true, subreddit_id: "guessed" })).rejects.toThrow(
    /400.*before its comments/,
  );
  expect(await site.ok("POST", "/admin/import/find", site.admin, { source_ids: [source_id] })).toEqual({ threads: [] });
  const { post_id } = await send([], { created_at: "2010-01-01T00:00:00Z" });
  expect((await site.ok("GET", `/posts/${post_id}`)).subreddit_id).toBe(name);
  expect((await site.ok("GET", `/r/${name}?sort=top&t=year`)).posts).toEqual([]);
  expect((await send([row("a")], { missing: true })).new_comments).toBe(1);
});

test.each([
  ["subreddit_id", { subreddit_id: "all" }],
  ["subreddit_id", { subreddit_id: "reddit.com" }],
  ["source_id", { source_id: "" }],
  ["title", { title: null }],
  ["url", { kind: "link" }],
  ["url", { kind: "link", url: "javascript:alert(1)" }],
  ["created_at", { created_at: "2020-01-01" }],
  ["created_at", { created_at: "2999-01-01T00:00:00Z" }],
  ["created_at", { created_at: "1970-01-01T00:00:00Z" }],
  ["ups", { ups: -1 }],
  ["comments.0.body", { comments: [{ source_id: "a", created_at: "2020-01-01T00:00:00Z" }] }],
])("a bad %s refuses the whole request: %j", async (field, fields) => {
  await expect(site.importThreads(name, [{}, fields])).rejects.toThrow(`"field":"threads.1.${field}"`);
  expect(await site.attempt("GET", `/r/${name}`)).toBe("404 no_such_subreddit");
});

test("a request holds 1,000 posts and comments in all, with texts past the usual limits", async () => {
  const comments = Array.from({ length: 1000 }, (_, i) => row(`c${i}`));
  await expect(send(comments)).rejects.toThrow(/400.*1000/);
  const { post_id, new_comments } = await send(comments.slice(1), {
    title: "t".repeat(1000),
    body: "b".repeat(200_000),
  });
  expect([new_comments, (await site.ok("GET", `/posts/${post_id}`)).body.length]).toEqual([999, 200_000]);
});
