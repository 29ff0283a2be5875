import { expect, test } from "vitest";
import { HOUR, SECOND } from "../../src/domain/time.ts";
import { chunks } from "../../src/platform/concurrency.ts";
import { shardOfPerson } from "../faults/community.ts";
import { useStage } from "../faults/stage.ts";

const stage = useStage({ SHARD_REGIONS: "wnam, weur" });

test("a viral post hears from each shard a few times a second, however many votes there are", async () => {
  const { rig, site, model, enrol } = stage;
  const [[post], crowd] = [model.posts, await enrol(1000)];
  const shards = new Set(crowd.map(shardOfPerson)).size;
  expect(shards).toBe(6);
  await rig.inject([{ hop: `> Post:${post.id}.receive`, faults: ["none"] }]);
  const startedAt = await rig.advance(0);
  for (const value of [-1, 1]) {
    for (const wave of chunks(crowd, 20)) {
      await Promise.all(wave.map((voter) => site.vote(voter, post.id, value)));
      await rig.advance(30);
    }
  }
  const seconds = ((await rig.advance(0)) - startedAt) / SECOND;
  await rig.advance(10 * SECOND);
  expect(await site.tally(post.id)).toMatchObject({ ups: 1001, downs: 0 });

  await rig.advance(HOUR);
  expect(await rig.sql("D1", "SELECT score FROM posts WHERE id = ?", Number(post.id))).toEqual([{ score: 1001 }]);
  const calls = (await rig.trace()).length;
  expect(calls).toBeGreaterThanOrEqual(shards);
  expect(calls).toBeLessThanOrEqual(shards * (2 * seconds + 3));
});
