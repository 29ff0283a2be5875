import { ago } from "../support/api.ts";
import { commentSaying, expect, expectUsable, follow, item, press, score, test } from "./fixtures.ts";

test("a member signs up, founds a community, writes, edits, deletes and comes back", async ({ visit }) => {
  const page = await visit("/");
  await expectUsable(page);
  await follow(page, "Sign up");
  await page.getByLabel("Username").fill("gardener");
  await page.getByLabel("Password").fill("short");
  await press(page, "Sign up");
  await expect(page.getByRole("alert")).toHaveText("The password must be at least 8 characters.");
  await expect(page.getByLabel("Username")).toHaveValue("gardener");
  await expectUsable(page);
  await page.getByLabel("Password").fill("a long enough password");
  await press(page, "Sign up");
  await expect(page.getByRole("link", { name: "New post" })).toBeVisible();
  expect(await page.evaluate(() => document.cookie)).toBe("");

  await follow(page, "Create a community");
  await page.getByLabel("Name").fill("r/Gardening");
  await page.getByLabel("Description").fill("Things that grow");
  await expectUsable(page);
  await press(page, "Create");
  await expect(page.getByText("No posts here yet")).toBeVisible();
  await follow(page, "Write the first post");
  await page.getByLabel("Title").fill("My first tomato");
  await page.getByRole("textbox", { name: "Text" }).fill("It was **green**.");
  await expectUsable(page);
  await press(page, "Post");
  await expect(page).toHaveURL(/\/r\/Gardening\/comments\/\d+\/my_first_tomato$/);
  await expect(page.locator(".post strong")).toHaveText("green");
  const address = page.url();

  await page.getByLabel("Add a comment").fill("Any advice?");
  await page.keyboard.press("Control+Enter");
  const question = commentSaying(page, "Any advice?");
  await follow(question, "Reply");
  await expect(page.getByLabel("Your reply")).toBeFocused();
  await expectUsable(page);
  await page.keyboard.type("Wait a week");
  await press(question, "Reply");
  await follow(commentSaying(page, "Wait a week"), "Edit");
  await page.locator(".edit textarea").fill("Wait two weeks");
  await press(page, "Save");
  await expect(question.locator(".comment")).toContainText("Wait two weeks");
  await expect(question.locator(".comment")).toContainText("edited");
  await expect(page.locator(".comment")).toHaveCount(2);

  await question.locator("summary").first().press("Enter");
  await expect(page.getByText("Wait two weeks")).toBeHidden();
  await page.keyboard.press("Enter");
  await follow(question, "Delete");
  await press(page, "Delete");
  await expect(commentSaying(page, "Deleted by its author.")).toContainText("Wait two weeks");
  await follow(page.locator(".post"), "Edit");
  await page.locator(".edit textarea").fill("It is red now.");
  await press(page, "Save");
  await expect(page.locator(".post .prose")).toHaveText("It is red now.");
  expect(page.url()).toBe(address);

  await press(page, "Account of gardener");
  await follow(page, "Profile");
  await expect(page.getByRole("link", { name: "My first tomato" })).toBeVisible();
  await follow(page, "Comments");
  await expect(page.getByText("Wait two weeks")).toBeVisible();
  await expectUsable(page);

  await press(page, "Account of gardener");
  await press(page, "Log out");
  await expect(page.getByRole("link", { name: "Sign up" })).toBeVisible();
  await page.goto(address);
  await press(page, "Upvote");
  await page.getByLabel("Username").fill("gardener");
  await page.getByLabel("Password").fill("a long enough password");
  await press(page, "Log in");
  await expect(page).toHaveURL(address);
  await expect(page.getByRole("button", { name: "Upvote" }).first()).toHaveAttribute("aria-pressed", "true");
});

test("a vote shows at once, and rolls back with the reason if it is refused", async ({ visit, site }) => {
  const { name, founder } = await site.subreddit();
  const [voter, { post_id: id }] = [await site.account(), await site.post(founder, name)];
  const page = await visit(`/r/${name}`, voter);
  const held = Promise.withResolvers();
  await page.route("**/app/vote", (route) => held.promise.then(() => route.continue()));
  for (const [button, shown] of [
    ["Upvote", "2"],
    ["Upvote", "1"],
    ["Downvote", "0"],
  ]) {
    await press(page, button);
    await expect(score(page, id)).toHaveText(shown);
  }
  held.resolve();
  await expect.poll(async () => (await site.tally(id)).downs).toBe(1);

  await site.ok("PUT", `/subreddits/${name}/bans/${voter.username}`, founder);
  await press(page, "Upvote");
  await expect(page.getByRole("status")).toHaveText(`Your vote was not counted. You are banned from r/${name}.`);
  await expect(score(page, id)).toHaveText("0");
  await expect(page.getByRole("button", { name: "Downvote" })).toHaveAttribute("aria-pressed", "true");
});

test("a comment that cannot be sent stays in its form", async ({ visit, site }) => {
  const { name, founder } = await site.subreddit();
  const page = await visit((await site.post(founder, name)).permalink, founder);
  await page.getByLabel("Add a comment").fill("Worth keeping");
  await page.context().setOffline(true);
  await press(page, "Comment");
  await expect(page.getByRole("alert")).toContainText("cannot be reached");
  await page.context().setOffline(false);
  await press(page, "Comment");
  await expect(commentSaying(page, "Worth keeping")).toHaveCount(1);
  await expect(page.getByRole("alert")).toHaveCount(0);
});

const imported = (source_id, parent_source_id, ups = 1) => ({
  source_id,
  parent_source_id,
  author: "archived",
  body: `Comment ${source_id}.`,
  created_at: ago(1000),
  ups,
  downs: 0,
});

for (const javaScriptEnabled of [true, false]) {
  test(`long lists and a 40-deep thread can be read to the end, script ${javaScriptEnabled ? "on" : "off"}`, async ({
    visit,
    site,
  }) => {
    const { name } = await site.subreddit();
    const deep = Array.from({ length: 40 }, (_, i) => imported(`d${i}`, i ? `d${i - 1}` : null));
    const wide = [
      imported("top", null, 500),
      ...Array.from({ length: 220 }, (_, i) => imported(`w${i}`, "top", 300 - i)),
      imported("last", null),
    ];
    const [long, broad] = await site.importThreads(name, [
      { title: "W".repeat(300), comments: deep },
      { comments: wide },
      ...Array.from({ length: 28 }, () => ({})),
    ]);
    const page = await visit(`/r/${name}`, null, { javaScriptEnabled });
    await follow(page, "Load more");
    await expect(page.locator(".post")).toHaveCount(javaScriptEnabled ? 30 : 5);

    await page.goto(`/r/${name}/comments/${long.post_id}`);
    if (javaScriptEnabled) await expectUsable(page);
    for (const reached of [19, 29, 39]) {
      await follow(page, "Continue this thread");
      await expect(page.getByText(`Comment d${reached}.`)).toBeVisible();
    }
    if (javaScriptEnabled) await expectUsable(page);

    for (const [link, text] of [
      ["Load more replies", "Comment w219."],
      ["Load more comments", "Comment last."],
    ]) {
      await page.goto(`/r/${name}/comments/${broad.post_id}`);
      await follow(page, link);
      await expect(page.getByText(text)).toHaveCount(1);
      await expect(page.getByText("Comment w0.")).toHaveCount(Number(javaScriptEnabled));
    }
  });
}

test("without script a member can still join, vote, reply and collapse", async ({ visit, site }) => {
  const { name, founder } = await site.subreddit();
  const { post_id, permalink } = await site.post(founder, name);
  const { comment_id } = await site.comment(founder, post_id, null, "Opening");
  const page = await visit(`/r/${name}`, await site.account(), { javaScriptEnabled: false });
  await press(page, `Join r/${name}`);
  await expect(page.getByRole("button", { name: `Leave r/${name}` })).toBeVisible();
  await page.goto(permalink);
  await press(item(page, comment_id), "Upvote");
  await expect(item(page, comment_id).getByRole("button", { name: "Upvote" })).toHaveAttribute("aria-pressed", "true");
  await follow(page, "Reply");
  await page.getByLabel("Your reply").fill("Answering");
  await press(page, "Reply");
  await follow(page, "Show the parent");
  await expect(commentSaying(page, "Opening")).toContainText("Answering");
  await page.locator("summary").first().click();
  await expect(page.getByText("Answering")).toBeHidden();
});

test("the remaining pages are usable", async ({ visit, site, server }) => {
  const page = await visit(null, await site.account());
  for (const path of [
    "/r/all?sort=top",
    "/app/communities",
    "/app/settings",
    "/app/settings/delete",
    "/app/login",
    "/r/nowhere",
    "/app/operator",
  ]) {
    await page.goto(path);
    await expectUsable(page);
  }
  await page.getByLabel("Admin token").fill(server.adminToken);
  await press(page, "Show the status");
  await expect(page.getByText("The site is working.")).toBeVisible();
  await expectUsable(page);
});
