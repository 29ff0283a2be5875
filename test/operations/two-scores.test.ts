import { beforeAll, expect, test } from "vitest";
import { baselineScore } from "../../src/domain/integrity/score.ts";
import { HOUR, SECOND } from "../../src/domain/time.ts";
import { rankingMaintenance } from "../../src/durable-objects/ranking/client.ts";
import { rebuildStep } from "../../src/services/repair/rebuild.ts";
import { verifyPart } from "../../src/services/repair/walks.ts";
import { naiveFeed, naiveSiteFeed, plant } from "../api/naive-feed.ts";
import { unique } from "../support/api.ts";
import { allIds, ids } from "../support/reddit.ts";
import { pass, send, settleFully, site, stopClock } from "../support/site.ts";
import { post, ranking, tamper } from "./damage.ts";

// Real posts whose stored site-wide score has been set lower, so that a repair has to bring it to the rankings.

stopClock();

const name = unique("scores");
let posts, member, stranger, empty;

const findingsIn = async (where) =>
  (await verifyPart({ of: "cards", name: where }, { repair: false, again: false })).findings;

async function rebuild(where) {
  const start = { startedAt: Date.now(), finishedAt: null, before: Number.MAX_SAFE_INTEGER };
  await rankingMaintenance(where).startRebuild({ ...start, posts: 0, mended: 0, unreachable: 0, failures: 0 });
  while ((await rebuildStep(where)).length > 0);
  await pass(2 * SECOND);
}

beforeAll(async () => {
  const shape = (_, i) => ({ name, age: HOUR, ups: 400 - 10 * i, downs: 5 + (i % 3), siteShare: (i + 1) / 16 });
  posts = await plant(Array.from({ length: 12 }, shape));
  [[member], stranger, empty] = [await site.regulars(name, 1), await site.account(), await site.subreddit()];
  await settleFully();
  for (const { id, ups, downs, siteShare } of posts) {
    const score = JSON.stringify({ ...baselineScore({ ups, downs }), siteUps: ups * siteShare });
    await tamper(
      post(id),
      `UPDATE facts SET value = json_set(value, '$.score', json('${score}')) WHERE name = 'state'`,
    );
  }
});

test.each(["all", name])(
  "verify finds a card whose site-wide score is wrong, and a rebuild mends it",
  async (where) => {
    expect(await findingsIn(where)).toHaveLength(posts.length);
    await rebuild(where);
    expect(await findingsIn(where)).toEqual([]);
  },
);

test("a rebuild brings lost site-wide orderings back", async () => {
  await tamper(ranking("all"), "DELETE FROM cards");
  await rebuild("all");
  expect(await ids("/r/all/top")).toEqual(naiveSiteFeed(posts, "top"));
});

test.each(["hot", "top", "controversial", "rising"])(
  "%s pages from an anchor by the feed's own score",
  async (sort) => {
    // Of posts of one age, the highest rises fastest.
    const by = sort === "rising" ? "top" : sort;
    const [siteWide, home] = [naiveSiteFeed(posts, by), naiveFeed(posts, by)];
    expect(siteWide).not.toEqual(home);
    for (const [path, who, whole] of [
      [`/r/all/${sort}`, member, siteWide],
      [`/r/${name}+all/${sort}`, null, siteWide],
      [`/${sort}`, stranger, siteWide],
      [`/${sort}`, member, home],
      [`/r/${name}/${sort}`, null, home],
      [`/r/${name}+${empty.name}/${sort}`, null, home],
    ]) {
      expect(await allIds(path, who, { limit: "5" }), path).toEqual(whole);
      expect(await ids(path, who, { limit: "4", after: `t3_${whole[3]}` }), path).toEqual(whole.slice(4, 8));
      expect(await ids(path, who, { limit: "4", before: `t3_${whole[9]}` }), path).toEqual(whole.slice(5, 9));
    }
  },
);

test("the web page of r/all lists posts by the site-wide score", async () => {
  const text = await (await send("/r/all?sort=top", { headers: { accept: "text/html" } })).text();
  const shown = posts.map(({ id }) => id).sort((a, b) => text.indexOf(a) - text.indexOf(b));
  expect(shown).toEqual(naiveSiteFeed(posts, "top"));
});
