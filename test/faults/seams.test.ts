import { expect, test } from "vitest";
import { KEY_NAMES } from "../../src/domain/ranking.ts";
import { SECOND } from "../../src/domain/time.ts";
import { castVote, draft, shardOfPerson } from "./community.ts";
import { expectToCatchUp, useStage } from "./stage.ts";

// Orders of events that are too narrow to leave to the random schedules.

const stage = useStage();

test("a vote that was acknowledged on a cached head applies, though the post was locked meanwhile", async () => {
  const { rig, site, model, members, founder } = stage;
  const [post] = model.posts;
  await castVote(site, members[1], post, 1);
  await rig.inject([{ hop: " change > Ranking", faults: ["fail"] }]);
  await site.ok("POST", `/items/${post.id}/lock`, founder);
  await rig.crash([`Post:${post.id}`]);
  expect((await castVote(site, members[2], post, -1)).status).toBe(202);
  await rig.advance(5 * SECOND);
  expect((await castVote(site, members[3], post, 1)).json.error.code).toBe("locked");
  await expectToCatchUp(stage);
});

test("a post that is acknowledged but not yet delivered is not remembered as missing, and a repeat is told to wait", async () => {
  const { rig, site, model, members } = stage;
  const fields = { subreddit_id: model.subreddits[0].name, title: "Held up", kind: "text", body: "" };
  const send = () => site.call("POST", "/api/v1/posts", members[0], fields, { "idempotency-key": "once" });
  await rig.inject([{ hop: "submit > Post", faults: ["fail"] }]);
  const { post_id: id } = (await send()).json;
  expect((await send()).status).toBe(503);
  expect((await castVote(site, members[1], { id, post: id }, 1)).status).toBe(404);

  await rig.advance(300);
  expect((await send()).json.post_id).toBe(id);
  await site.vote(members[1], id, 1);
});

test("a new post reaches D1 even if its ranking never hears of it", async () => {
  const { rig, site, model, members } = stage;
  await rig.inject([
    { hop: "> Ranking:\\w+\\.apply", faults: ["fail"] },
    { hop: "> D1", faults: ["crash-before"], times: 1 },
  ]);
  const { json } = await draft(site, model, members[0], model.subreddits[0].name)();
  await rig.advance(20 * SECOND);
  expect(await rig.sql("D1", "SELECT version FROM posts WHERE id = ?", Number(json.post_id))).toEqual([{ version: 0 }]);
  await expectToCatchUp(stage);
});

test("a comment that lands after its author's account is deleted loses its author", async () => {
  const { rig, site, model, members } = stage;
  const [post] = model.posts;
  await rig.inject([
    { hop: "submit > Post:\\d+\\.receive", faults: ["delay"] },
    { hop: "alarm > Post", faults: ["overload"], times: 4 },
  ]);
  await draft(site, model, members[1], post.subreddit, post)();
  await rig.advance(4500);
  await site.ok("DELETE", "/me", members[1]);
  members[1].deleted = true;
  // The order to forget the author arrives first, then the first copy of the comment, and then its retry.
  await rig.advance(1500);
  await expectToCatchUp(stage);
});

test("a late write of a subscriber count does not replace a newer one in D1", async () => {
  const { rig } = stage;
  await rig.inject([{ hop: "> D1.update subreddits", faults: ["repeat"] }]);
  await stage.enrol(1);
  await rig.advance(10 * SECOND);
  await rig.inject([]);
  await stage.enrol(1);
  await rig.advance(10 * SECOND);
  await expectToCatchUp(stage);
});

test("new_score counts a vote once, though the shard restarts before it is relayed", async () => {
  const { rig, site, model, members } = stage;
  const vote = async (direction) =>
    (await site.call("POST", `/posts/${model.posts[0].id}/vote`, members[1], { direction })).json.new_score;
  expect(await vote("up")).toBe(2);
  await rig.crash([shardOfPerson(members[1])]);
  expect(await vote("up")).toBe(2);
  await rig.advance(10 * SECOND);
  expect([await vote("up"), await vote("down")]).toEqual([2, 0]);
});

test("an author sees their edit at once, though their shard has restarted since", async () => {
  const { rig, site, model, members } = stage;
  const [{ id, subreddit, body }] = model.posts;
  const bodyFor = async (who?) => (await site.ok("GET", `/r/${subreddit}`, who)).posts[0].body;
  await bodyFor();
  await site.ok("PATCH", `/posts/${id}`, members[0], { body: "Edited" });
  await rig.crash([shardOfPerson(members[0])], 0);
  expect([await bodyFor(), await bodyFor(members[0])]).toEqual([body, "Edited"]);
});

test("a post that falls below r/all's floor falls there too, though the relay dies on the way", async () => {
  const { rig, site, model, members } = stage;
  const [post] = model.posts;
  const from = (key) => [{ before: 9e15, key, id: 0 }];
  const floors = {
    ...Object.fromEntries(KEY_NAMES.map((name) => [name, from(1e9)])),
    new: from(9e15),
    site_top: from(1),
  };
  const setSite = async (state) => {
    await rig.sql("Ranking:all", "INSERT OR REPLACE INTO facts VALUES ('site', ?)", JSON.stringify(state));
    await rig.crash(["Ranking:all"]);
  };
  await setSite({ floors });
  await rig.inject([{ hop: "alarm > Ranking:all\\.apply", faults: ["crash-before"], times: 1 }]);
  await castVote(site, members[1], post, -1);
  await rig.advance(SECOND);
  await expectToCatchUp(stage);
  await setSite({ floors: null });
});
