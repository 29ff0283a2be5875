import { afterEach, expect, test, vi } from "vitest";
import { env } from "../support/runtime.ts";
import { settle, site, stopClock } from "../support/site.ts";
import { open } from "./browser.ts";

stopClock();

const down = () => {
  throw new Error("down");
};

afterEach(() => vi.restoreAllMocks());

test("with D1 and the account shards down, feeds and threads load and nobody is logged out", async () => {
  const { name, founder } = await site.subreddit();
  const { post_id, permalink } = await site.post(founder, name, { title: "Still here" });
  await settle();
  const database = vi.spyOn(env.DB, "prepare").mockImplementation(down);
  for (const method of ["get", "getByName"]) vi.spyOn(env.ACCOUNT_SHARD, method).mockImplementation(down);

  for (const path of ["/", `/r/${name}`, permalink]) {
    const { status, html, header } = await open(path, founder);
    expect([path, status, html.includes("Still here"), header("set-cookie")]).toEqual([path, 200, true, null]);
  }
  expect(database).toHaveBeenCalled();
  const reply = await open(`/app/reply/${post_id}`, founder, { body: "Worth keeping" });
  expect([reply.status, reply.html.includes("Worth keeping</textarea>")]).toEqual([503, true]);
  expect((await open("/app/settings", founder)).status).toBe(503);
});
