import { beforeAll, expect, test } from "vitest";
import { childrenOf, get } from "../support/reddit.ts";
import { send, settle, site, stopClock } from "../support/site.ts";

stopClock();

let name, founder, author, commenter, stranger, post, comment;
beforeAll(async () => {
  ({ name, founder } = await site.subreddit());
  [author, commenter, stranger] = await site.regulars(name, 3);
  ({ post_id: post } = await site.post(author, name, { title: "Hidden title", body: "Hidden post" }));
  ({ comment_id: comment } = await site.comment(commenter, post, null, "Hidden comment"));
  await site.ok("POST", `/items/${comment}/remove`, founder);
  await site.ok("POST", `/items/${post}/remove`, founder);
  await settle();
});

const web = async (path, who) => (await send(path, { headers: { cookie: `upwell=${who.token}` } })).text();

/** Everything that could show the two items. */
async function textsFor(who) {
  const paths = [
    `/api/v1/posts/${post}`,
    `/api/v1/comments/${comment}`,
    `/api/v1/users/${author.username}/posts`,
    `/api/v1/users/${commenter.username}/comments`,
    `/api/info?id=t3_${post},t1_${comment}`,
    `/comments/${post}`,
    `/user/${author.username}/overview`,
    `/user/${commenter.username}/overview?sort=top`,
  ];
  const pages = [
    `/r/${name}/comments/${post}/_/${comment}`,
    `/u/${author.username}`,
    `/u/${commenter.username}?show=comments`,
  ];
  const texts = [];
  for (const path of paths) texts.push((await site.call("GET", path, who)).text);
  for (const path of pages) texts.push(await web(path, who));
  return texts.map(
    (text) => (/Hidden (title|post)|hidden.title/.test(text) ? "P" : "") + (text.includes("Hidden comment") ? "C" : ""),
  );
}

test("each author reads their own removed item, and nobody else's", async () => {
  expect(await textsFor(author)).toEqual(["P", "", "P", "", "P", "P", "P", "", "P", "P", ""]);
  expect(await textsFor(commenter)).toEqual(["", "C", "", "C", "C", "", "", "C", "C", "", "C"]);
  expect(await textsFor(founder)).toEqual(["P", "C", "", "", "", "P", "", "", "PC", "", ""]);
  expect((await textsFor(stranger)).join("")).toBe("");
});

test("it is marked removed, and its page offers to delete it", async () => {
  expect(await site.ok("GET", `/posts/${post}`, author)).toMatchObject({
    state: "removed",
    author_id: author.account_id,
  });
  expect(childrenOf((await get("/api/info", commenter, { id: `t1_${comment}` })).json)[0].removed).toBe(true);
  const page = await web(`/r/${name}/comments/${post}`, author);
  expect(page).toContain(">Removed<");
  expect(page).toContain(`/app/delete/${post}`);
});
