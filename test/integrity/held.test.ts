import { expect, test } from "vitest";
import { SECOND } from "../../src/domain/time.ts";
import { look } from "../operations/damage.ts";
import { open } from "../pages/browser.ts";
import { postIds, unique } from "../support/api.ts";
import { linkTo, newLink } from "../support/links.ts";
import { env } from "../support/runtime.ts";
import { pass, runAlarms, settle, settleFully, site, stopClock } from "../support/site.ts";

stopClock();

async function catchUp() {
  await pass(2 * SECOND);
  await runAlarms(env.POST);
  await settle();
}

/** A subreddit in which a member has posted one link three times, and then `count` times more. Newest first. */
async function withHeld(count, title = unique("Bargain")) {
  const [{ name, founder }, author, link] = [await site.subreddit(), await site.account(), newLink()];
  await site.ok("POST", `/subreddits/${name}/subscribe`, author);
  const posts = [];
  for (let i = -3; i < count; i++)
    posts.unshift(await site.post(author, name, { ...linkTo(link), ...(i >= 0 && { title }) }));
  await catchUp();
  const queue = `/subreddits/${name}/queue?show=held`;
  const queued = async (query = "") =>
    (await site.pages(queue + query, founder)).flatMap(({ items }) => items.map(({ item_id }) => item_id));
  const act = (action, id, who = founder) => site.attempt("POST", `/items/${id}/${action}`, who);
  return { name, founder, author, link, title, queue, queued, act, held: postIds(posts.slice(0, count)) };
}

test("a held post is in no public list or read, takes nothing from others, and its author is told", async () => {
  const { name, author, link, title, held } = await withHeld(1);
  const [[id], other] = [held, await site.account()];
  const lists = [
    ...[name, "all"].flatMap((feed) => [`/api/v1/r/${feed}`, `/r/${feed}`, `/r/${feed}/new`, `/r/${feed}/feed.xml`]),
    "/api/v1/front",
    `/api/v1/users/${author.username}/posts`,
    `/u/${author.username}`,
    `/user/${author.username}/submitted`,
  ];
  const reads = [`/api/v1/posts/${id}`, `/r/${name}/comments/${id}`, `/comments/${id}`, `/api/info?id=t3_${id}`];
  for (const who of [null, other]) {
    for (const path of [...lists, ...reads]) {
      const { status, text } = await site.call("GET", path, who);
      const secrets = lists.includes(path) ? [id, title] : [title, link, author.username];
      expect([status, secrets.filter((secret) => text.includes(secret))], path).toEqual([200, []]);
    }
  }
  expect(await site.attempt("POST", "/vote", other, { item_id: id, item_type: "post", value: 1 })).toBe(
    "404 item_gone",
  );
  expect(await site.attempt("POST", "/comments", other, { post_id: id, body: "Nice" })).toBe("404 item_gone");

  const told = { state: "removed", held: true, url: link };
  expect(await site.post(author, name, linkTo(link))).toMatchObject(told);
  expect(await site.ok("GET", `/posts/${id}`, author)).toMatchObject(told);
  expect((await site.ok("GET", `/users/${author.username}/posts`, author)).posts[0]).toMatchObject(told);
  const { location } = await open("/app/submit", author, { community: name, kind: "link", title, url: link });
  expect((await open(location, author)).html).toContain("This post waits for a moderator");
});

test("moderators and the operator page through the queue, and nobody else reads it", async () => {
  const { name, founder, author, link, title, queue, queued, held } = await withHeld(5);
  expect(await queued("&limit=2")).toEqual(held);
  expect((await site.ok("GET", queue, site.admin)).items[0]).toMatchObject({
    item_id: held[0],
    item_type: "post",
    title,
    body: null,
    url: link,
    author: { username: author.username },
    reports: [],
  });
  const stranger = (await site.subreddit()).founder;
  for (const who of [author, stranger]) expect(await site.attempt("GET", queue, who)).toBe("403 forbidden");
  expect(await site.attempt("GET", queue)).toBe("401 unauthenticated");
  expect((await open(`/app/r/${name}/queue`, author)).status).toBe(403);
  expect(await site.attempt("GET", `/subreddits/${name}/queue?show=removed`, founder)).toBe("400 invalid");
});

test("a post leaves the queue when it is released, removed or deleted, and a released one is like any other", async () => {
  const { name, founder, author, queued, act, held } = await withHeld(4);
  const [locked, deleted, removed, released] = held;
  expect(await act("restore", released, author)).toBe("403 forbidden");
  expect([await act("restore", released), await act("remove", removed), await act("lock", locked)]).toEqual([
    "204",
    "204",
    "204",
  ]);
  await site.ok("DELETE", `/posts/${deleted}`, author);
  expect(await queued()).toEqual([locked]);
  await catchUp();
  expect(await queued("&limit=1")).toEqual([locked]);
  for (const id of [deleted, removed, released])
    expect(await site.ok("GET", `/posts/${id}`, author)).not.toHaveProperty("held");
  for (const feed of [name, "all"]) {
    expect(postIds(await site.walk(`/r/${feed}?sort=new`))[0]).toBe(released);
    expect((await site.call("GET", `/r/${feed}/new`)).json.data.children[0].data.id).toBe(released);
  }
  await site.vote(founder, released, 1);
  await site.comment(author, released);
});

test("a post that an edit holds leaves the feeds for the queue, and can be edited once it is released", async () => {
  const { name, author, link, queued, act } = await withHeld(0);
  const { post_id } = await site.post(author, name);
  await site.ok("PATCH", `/posts/${post_id}`, author, { body: link });
  await catchUp();
  expect(postIds(await site.walk(`/r/${name}?sort=new`))).not.toContain(post_id);
  expect(await queued()).toEqual([post_id]);
  await act("restore", post_id);
  expect(await site.ok("PATCH", `/posts/${post_id}`, author, { body: `${link} again` })).toMatchObject({
    state: "live",
  });
});

test("a link is released three times a day, unless by a regular or the operator", async () => {
  const { name, founder, act, held } = await withHeld(6);
  for (const id of [...held.slice(0, 3), held[0]]) expect(await act("restore", id)).toBe("204");
  expect(await act("restore", held[3])).toBe("403 forbidden");
  await act("remove", held[3]);
  expect(await act("restore", held[3])).toBe("403 forbidden");
  const [regular] = await site.regulars(name, 1);
  await site.ok("PUT", `/subreddits/${name}/moderators/${regular.username}`, founder);
  expect([await act("restore", held[4], regular), await act("restore", held[5], site.admin)]).toEqual(["204", "204"]);
});

test("the queue's page shows users' text as text, and its buttons work without script", async () => {
  const { name, founder, queued, held } = await withHeld(2, "<script>alert(1)</script>");
  const { html } = await open(`/app/r/${name}/queue`, founder);
  expect(html).toContain("&lt;script&gt;alert(1)");
  expect(html).not.toContain("<script>alert");
  for (const path of [`/app/items/${held[0]}/restore`, `/app/items/${held[1]}/remove`]) {
    expect(html).toContain(`formaction="${path}"`);
    expect((await open(path, founder, {})).status).toBe(303);
  }
  expect(await queued()).toEqual([]);
});

test.each([
  "DELETE FROM holds",
  "UPDATE holds SET held = 1 - held, version = 1e12",
  "UPDATE holds SET subreddit = 'elsewhere'",
])("verify finds and repairs the index after %s", async (damage) => {
  const { queued, act, held } = await withHeld(2);
  await act("remove", held[1]);
  await catchUp();
  await settleFully();
  const faults = async () => (await look()).filter(({ kind }) => kind === "hold").map(({ subject }) => subject);
  expect(await faults()).toEqual([]);
  await env.DB.prepare(`${damage} WHERE post IN (${held.join()})`).run();
  expect(await faults()).toContain(held[0]);
  await look(true);
  expect(await faults()).toEqual([]);
  expect(await queued()).toEqual([held[0]]);
});
