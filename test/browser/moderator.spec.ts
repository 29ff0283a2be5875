import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { packagePath } from "../../cli/package-path.ts";
import { expect, expectUsable, follow, item, press, test } from "./fixtures.ts";

test("a moderator sets rules, removes and restores a comment, and bans its author", async ({ visit, site }) => {
  const { name, founder } = await site.subreddit();
  const [troll, { post_id, permalink }] = [await site.account(), await site.post(founder, name)];
  const { comment_id } = await site.comment(troll, post_id, null, "Something rude");
  const page = await visit(`/r/${name}`, founder);
  await follow(page, "Moderate");
  await expect(page.getByText("No cases")).toBeVisible();
  await follow(page, "Settings");
  await page.getByLabel("Rule 1", { exact: true }).fill("Be kind");
  await page.getByLabel("Details of rule 1", { exact: true }).fill("Argue with the point.");
  await press(page, "Save");
  await expect(page.getByText("The settings are saved.")).toBeVisible();
  await expectUsable(page);

  await page.goto(permalink);
  await expect(page.locator(".rules")).toContainText("Be kind");
  await press(item(page, comment_id), "Remove");
  await expect(item(page, comment_id)).toContainText("Removed");
  await expect(item(page, comment_id)).toContainText("Something rude");
  await expectUsable(page);
  const commentPage = page.url();
  const outsider = await visit(commentPage, await site.account());
  expect(await outsider.content()).not.toContain("Something rude");
  await press(page, "Restore");
  await expect(outsider.getByText("Something rude")).toBeVisible();

  await page.goto(`/app/r/${name}/bans`);
  await page.getByLabel("Username").fill(`u/${troll.username}`);
  await press(page, "Ban");
  await expect(page.getByRole("link", { name: troll.username })).toBeVisible();
  await expectUsable(page);
  const banned = await visit(commentPage, troll);
  await follow(banned, "Reply");
  await banned.getByLabel("Your reply").fill("One more thing");
  await press(banned, "Reply");
  await expect(banned.getByRole("alert")).toHaveText(`You are banned from r/${name}.`);
  await press(page, `Lift the ban: ${troll.username}`);
  await expect(page.getByText("Nobody is banned")).toBeVisible();

  await follow(page, "Moderators");
  await page.getByLabel("Username").fill(troll.username);
  await press(page, "Appoint");
  await expect(page.getByRole("link", { name: troll.username })).toBeVisible();
  await expectUsable(page);
  await press(page, `Step down: ${founder.username}`);
  await expect(page).toHaveURL(`/r/${name}`);
});

test("the demo brigade fails, and its moderator judges the case", async ({ visit, site, server }) => {
  const args = [packagePath("cli/upwell.js"), "brigade", "--url", server.url, "--accounts=200", "--seconds=4"];
  const { stdout } = await promisify(execFile)(process.execPath, args, {
    env: { ...process.env, ADMIN_TOKEN: server.adminToken },
  });
  const [, name, username, password] = /\/r\/(\w+)\n.* is (\w+), with the password (\w+)/.exec(stdout);
  const [, caseId, advert] = /\/app\/cases\/((\d+)-\d+)/.exec(stdout);

  const page = await visit(`/r/${name}`);
  await expect(page.locator(".post h2")).toHaveText([/radio/, /Miracle socks/]);
  await page.goto(`/app/r/${name}/cases`);
  await page.getByLabel("Username").fill(username);
  await page.getByLabel("Password").fill(password);
  await press(page, "Log in");
  await expect(page.getByText("A rush of strangers")).toBeVisible();
  await expectUsable(page);
  await page.getByRole("link", { name: /Miracle socks/ }).click();
  await expect(page.locator(".chart canvas")).toBeVisible();
  await expect(page.locator(".reasons")).toContainText("came from one network");
  await expect(page.getByText("These 200 votes count as one")).toBeVisible();
  expect(await page.content()).not.toMatch(/demo_sock|203\.0\.113/);
  await expectUsable(page);

  const effective = async () => Math.round((await site.tally(advert)).effective);
  for (const [button, said, counts] of [
    ["Confirm", "are void", 5],
    ["Undo", "count as one", 6],
    ["Dismiss", "200 votes count in full", 205],
    ["Undo", "count as one", 6],
    ["Approve the post", "because the item is approved", 205],
    ["Withdraw approval", "count as one", 6],
  ]) {
    await press(page, button);
    await expect(page.locator(".notice")).toContainText(said);
    expect(await effective()).toBe(counts);
  }

  const stranger = await visit(`/app/cases/${caseId}`, await site.account());
  await expect(stranger.getByRole("heading", { name: "That is not allowed" })).toBeVisible();
});
