import { linkTo, newLink } from "../support/links.ts";
import { expect, expectUsable, follow, item, press, test } from "./fixtures.ts";

test("a moderator releases one held post and removes another", async ({ visit, site }) => {
  const [{ name, founder }, author, link] = [await site.subreddit(), await site.account(), newLink()];
  await site.ok("POST", `/subreddits/${name}/subscribe`, author);
  for (let i = 0; i < 3; i++) await site.post(author, name, linkTo(link));
  const wanted = await site.post(author, name, { title: "Has anyone tried this?", body: `I found ${link} today.` });
  const spam = await site.post(author, name, { title: "Unbeatable prices", ...linkTo(link) });
  const queued = async () => (await site.ok("GET", `/subreddits/${name}/queue?show=held`, founder)).items;
  await expect.poll(queued).toHaveLength(2);
  const own = await visit(wanted.permalink, author);
  await expect(own.getByText("This post waits for a moderator")).toBeVisible();

  const page = await visit(`/r/${name}`, founder);
  await follow(page, "Moderate");
  await follow(page, "Queue");
  await expectUsable(page);
  await press(item(page, spam.post_id), "Remove");
  await expect(item(page, spam.post_id)).toHaveCount(0);
  await press(item(page, wanted.post_id), "Release");
  await expect(page.getByText("Nothing is waiting")).toBeVisible();
  await follow(page, "Back to the community");
  await expect(item(page, wanted.post_id)).toBeVisible();
  await expect(item(page, spam.post_id)).toHaveCount(0);
});
