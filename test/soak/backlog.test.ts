import { expect, test } from "vitest";
import { SECOND } from "../../src/domain/time.ts";
import { castVote, draft } from "../faults/community.ts";
import { recover } from "../faults/schedule.ts";
import { useStage } from "../faults/stage.ts";

const stage = useStage({ ACCOUNT_SHARDS: "1", LIMIT_VOTES: "1000000, 1000/s" });

const depth = async () => (await stage.site.ok("GET", "/admin/status", stage.site.admin)).outbox_depth;

/** Changes one vote a hundred times, ending on a downvote. Returns each change's outcome. */
async function churn({ id }) {
  const votes = Array.from({ length: 100 }, (_, i) => ({ item_id: id, item_type: "post", value: i % 2 ? -1 : 1 }));
  return (await stage.site.ok("POST", "/votes", stage.members[1], { votes })).results;
}

const REFUSED = { status: 503, retry_after: 10 };

test("a post that is stuck has its own writes pushed back, long before it could fill the outbox", async () => {
  const { rig, site, model, members } = stage;
  const [stuck, healthy] = model.posts;
  await rig.inject([{ hop: `> Post:${stuck.id}\\.receive`, faults: ["fail"] }]);
  for (let i = 0; i < 100; i++) await churn(stuck);
  await rig.advance(SECOND);

  expect((await churn(stuck))[0]).toMatchObject(REFUSED);
  expect((await draft(site, model, members[2], stuck.subreddit, stuck)()).status).toBe(503);
  expect(await depth()).toBe(10_000);
  expect((await castVote(site, members[1], healthy, 1)).status).toBe(202);

  await recover(rig);
  expect(await rig.sql(`Post:${stuck.id}`, "SELECT count(*) AS entries FROM votes")).toEqual([{ entries: 10_001 }]);
  expect((await castVote(site, members[2], stuck, 1)).status).toBe(202);
});

test("a shard that cannot relay pushes back at 200,000 tasks, and then delivers every one", async () => {
  const { rig, site, model, members } = stage;
  const [post, other] = model.posts;
  // No time passes, so no relay runs.
  for (let i = 0; i < 2000; i++) await churn(post);
  expect((await churn(other))[0]).toMatchObject(REFUSED);
  expect((await draft(site, model, members[2], other.subreddit)()).status).toBe(503);
  await rig.crash(["AccountShard:0"]);
  expect(await depth()).toBe(200_000);

  await recover(rig);
  expect(await depth()).toBe(0);
  expect(await rig.sql(`Post:${post.id}`, "SELECT count(*) AS entries FROM votes")).toEqual([{ entries: 200_001 }]);
  expect(await site.tally(post.id)).toMatchObject({ ups: 1, downs: 1 });
});
