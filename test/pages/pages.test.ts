import { parseAtomFeed } from "feedsmith";
import { expect, test } from "vitest";
import { ago } from "../support/api.ts";
import { settle, site, stopClock } from "../support/site.ts";
import { open } from "./browser.ts";

stopClock();

const pressed = (html) =>
  [...html.matchAll(/name="(\d+)" value="0" aria-label="(\w+)" aria-pressed="true"/g)]
    .map(([, id, label]) => `${label} ${id}`)
    .toSorted();
const linked = (html, verb) => [...html.matchAll(new RegExp(`href="/app/${verb}/(\\d+)"`, "g"))].map(([, id]) => id);

test("viewers share a thread's HTML, and each gets only their own votes and tools", async () => {
  const { name, founder } = await site.subreddit();
  const [writer, voter] = await site.accounts(2);
  const { post_id, permalink } = await site.post(founder, name);
  const first = (await site.comment(writer, post_id, null, "héllo 😀")).comment_id;
  const nested = (await site.comment(founder, post_id, first, "日本語")).comment_id;
  const last = (await site.comment(founder, post_id)).comment_id;
  await site.vote(voter, nested, -1);
  await site.vote(voter, last, 1);
  await settle();
  for (const [who, votes, editable] of [
    [voter, [`Downvote ${nested}`, `Upvote ${last}`], []],
    [writer, [`Upvote ${first}`], [first]],
    [null, [], []],
  ]) {
    const { html } = await open(permalink, who);
    expect([pressed(html), linked(html, "edit")]).toEqual([votes, editable]);
    expect(html).not.toMatch(/\ufffd|<!--|\/app\/items\//);
  }
  expect((await open(permalink, founder)).html).toContain(`/app/items/${nested}/remove`);
});

test("a permalink has a title and a preview, and loses both when the post is removed", async () => {
  const { name, founder } = await site.subreddit();
  const { post_id, permalink } = await site.post(founder, name, { title: "Secret plans", body: "All **about** them" });
  const { html } = await open(`/r/${name}/comments/${post_id}/`);
  expect(html).toContain(`<title>Secret plans · r/${name} · Upwell</title>`);
  expect(html).toContain('<meta property="og:description" content="All about them"/>');
  expect(html).toContain(`<link rel="canonical" href="http://127.0.0.1${permalink}"/>`);
  await site.ok("POST", `/items/${post_id}/remove`, founder);
  await settle();
  for (const path of [`/r/${name}/comments/${post_id}`, `/r/${name}`, `/r/${name}/feed.xml`]) {
    expect((await open(path)).html).not.toMatch(/secret.plans|about them/i);
  }
  expect((await open(`/r/${name}/comments/${post_id}`, founder)).html).toContain("Secret plans");
});

test("an old Reddit permalink leads to the imported post or comment", async () => {
  const comments = [
    { source_id: "c0abc", parent_source_id: null, author: "old", body: "Old", created_at: ago(1000), ups: 1, downs: 0 },
  ];
  const [{ post_id, comments: ids }] = await site.importThreads("archive", [
    { source_id: "6xy9z", title: "Then", comments },
  ]);
  const here = `/r/archive/comments/${post_id}`;
  for (const [old, now] of [
    ["6xy9z", "then"],
    ["6xy9z/slug/", "then"],
    ["6xy9z/slug/c0abc/?context=3", `_/${ids.c0abc}`],
    ["6xy9z/slug/unknown", "then"],
  ]) {
    const { status, location } = await open(`/r/archive/comments/${old}`);
    expect([status, location]).toEqual([301, `${here}/${now}`]);
  }
  expect((await open("/r/archive/comments/zzzzz/slug")).status).toBe(404);
  expect((await open(here)).html).not.toContain('href="/u/old"');
});

test("the Atom feed lists the newest posts, whatever their titles hold", async () => {
  const { name, founder } = await site.subreddit();
  await site.post(founder, name, { title: "a]]>b <i>&amp;\u0001\uffff" });
  const link = await site.post(founder, name, {
    title: "Link",
    kind: "link",
    body: null,
    url: "https://x.test/?a=1&b=2",
  });
  const { html, header } = await open(`/r/${name.toUpperCase()}/feed.xml`);
  expect(header("content-type")).toBe("application/atom+xml; charset=utf-8");
  const { title, entries } = parseAtomFeed(html);
  expect([title.value, entries.length]).toEqual([`r/${name}`, 2]);
  expect(entries[0].links.map(({ href }) => href)).toEqual([`http://127.0.0.1${link.permalink}`, link.url]);
  expect([html.includes("\u0001"), html.includes("\uffff")]).toEqual([false, false]);
  expect((await open("/r/all/feed.xml")).status).toBe(200);
});

test("a refused form comes back with what was typed, and sending one twice writes once", async () => {
  const { name, founder } = await site.subreddit();
  const form = {
    community: name,
    kind: "text",
    title: "x".repeat(301),
    body: "Line one\r\nLine two",
    url: "",
    once: "1",
  };
  const long = await open("/app/submit", founder, form);
  expect([long.status, long.html.includes("The title must be at most 300 characters.")]).toEqual([400, true]);
  form.title = "Short";
  const refusals = [
    await open("/app/submit", null, form),
    await open("/app/submit", founder, { ...form, kind: "link", url: "https://x.test" }),
    await open("/app/reply/1000000000000000", founder, form),
  ];
  expect(refusals.map(({ status }) => status)).toEqual([401, 400, 404]);
  for (const { html } of [long, ...refusals]) expect(html).toContain("Line one\nLine two</textarea>");

  const [once, twice] = [await open("/app/submit", founder, form), await open("/app/submit", founder, form)];
  expect(twice.location).toBe(once.location);
  expect((await site.ok("GET", `/r/${name}`, founder)).posts.map(({ body }) => body)).toEqual(["Line one\nLine two"]);
});

test("a fault in a rule is named by its place on the form", async () => {
  const { name, founder } = await site.subreddit();
  const form = { description: "", posting: "anyone", packs: "report", "rules.2.text": "Details alone" };
  expect((await open(`/app/r/${name}/settings`, founder, form)).html).toContain("The title of rule 3 must have");
  await open(`/app/r/${name}/settings`, founder, { ...form, "rules.2.title": "Third" });
  expect((await site.ok("GET", `/subreddits/${name}`, founder)).rules).toEqual([
    { title: "Third", text: "Details alone" },
  ]);
});

test("only a moderator reaches a moderator's pages and buttons", async () => {
  const { name, founder } = await site.subreddit();
  const [stranger, { post_id }] = [await site.account(), await site.post(founder, name)];
  const base = `/app/r/${name}`;
  for (const tab of ["cases", "settings", "bans", "moderators"]) {
    expect([tab, (await open(`${base}/${tab}`, stranger)).status, (await open(`${base}/${tab}`)).status]).toEqual([
      tab,
      403,
      303,
    ]);
  }
  const fields = { username: stranger.username, description: "", posting: "anyone", packs: "report" };
  for (const path of [
    `${base}/settings`,
    `${base}/bans`,
    `${base}/moderators`,
    `${base}/moderators/${founder.username}/remove`,
    `/app/items/${post_id}/remove`,
    `/app/approval/${post_id}/give`,
    `/app/delete/${post_id}`,
  ]) {
    expect([path, (await open(path, stranger, fields)).status]).toEqual([path, 403]);
  }
});

test("a bad address or form gets a page that says why, never a 500", async () => {
  const { name, founder } = await site.subreddit();
  const { post_id, permalink } = await site.post(founder, name);
  const paths = [
    "/?sort=x",
    `/r/${name}?t=x`,
    `/r/${name}?cursor=x`,
    "/r/a.b",
    "/r/%00/feed.xml",
    "/u/%FF",
    `${permalink}?cursor=x.y`,
    `${permalink}?cursor=best.${post_id}${post_id}`,
    `${permalink}/${post_id}${post_id}`,
    "/app/edit/x",
    "/app/cases/x",
    "/app/arrivals/1",
    "/app/nothing",
  ];
  const posts = [
    ["/app/vote", {}],
    ["/app/vote", { [post_id]: "2" }],
    ["/app/submit", {}],
    ["/app/login", {}],
    [`/app/edit/${post_id}`, {}],
    [`/app/items/${post_id}/x`, {}],
    [`/app/r/${name}/bans`, {}],
  ];
  for (const [path, fields] of [...paths.map((one) => [one]), ...posts]) {
    const { status, html } = await open(path, founder, fields);
    expect([path, [400, 404].includes(status), html.includes("data-problem")]).toEqual([path, true, true]);
  }
  expect((await open("/app/vote", founder, {}, { "content-type": "text/plain" })).status).toBe(400);
});

test.for(["lock", "remove"])("after a %s, only a moderator is offered the reply box", async (action) => {
  const { name, founder } = await site.subreddit();
  const member = await site.account();
  const { post_id, permalink } = await site.post(founder, name);
  const { comment_id } = await site.comment(member, post_id);
  await site.ok("POST", `/items/${post_id}/${action}`, founder);
  await settle();
  const [moderators, members] = [(await open(permalink, founder)).html, (await open(permalink, member)).html];
  expect([moderators.includes(`action="/app/reply/${post_id}"`), linked(moderators, "reply")]).toEqual([
    true,
    [comment_id],
  ]);
  expect(members).not.toContain("/app/reply/");
});
