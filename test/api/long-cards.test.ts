import { expect, test } from "vitest";
import { MAX_REPLY_BYTES } from "../../src/domain/content.ts";
import { IMPORT_LIMITS } from "../../src/domain/text.ts";
import { postIds } from "../support/api.ts";
import { allIds } from "../support/reddit.ts";
import { settle, site, stopClock } from "../support/site.ts";

stopClock();

test("feeds of the longest links come in shorter pages, which still hold every post once", async () => {
  const reader = await site.account();
  const link = { kind: "link", url: `https://example.com/${"😀".repeat(IMPORT_LIMITS.url - 20)}` };
  const imported = [];
  for (const name of ["first", "second"]) {
    imported.push(
      ...(await site.importThreads(
        name,
        Array.from({ length: 35 }, (_, i) => ({ ...link, ups: i % 7 })),
      )),
    );
    await site.ok("POST", `/subreddits/${name}/subscribe`, reader);
  }
  await settle();

  const everyPost = postIds(imported).sort();
  for (const path of ["/r/all?sort=top", "/front?sort=new", "/front?sort=balanced"]) {
    const pages = await site.pages(`${path}&limit=100`, reader);
    expect(pages.length, path).toBeGreaterThan(1);
    expect(postIds(pages.flatMap(({ posts }) => posts)).sort(), path).toEqual(everyPost);
  }
  for (const path of ["/r/first+second/hot", "/best"]) {
    expect((await allIds(path, reader, { limit: "100" })).map(String).sort(), path).toEqual(everyPost);
  }
  expect(Buffer.byteLength((await site.call("GET", "/r/all?limit=100")).text)).toBeLessThan(MAX_REPLY_BYTES);
});
