import { expect, test } from "vitest";
import { MINUTE } from "../../src/domain/time.ts";
import { NEW_POST_TABLES, POST_SCHEMA } from "../../src/durable-objects/post/schema.ts";
import { PostStore } from "../../src/durable-objects/post/store.ts";
import { Sql } from "../../src/durable-objects/shared/sql.ts";
import { seeded } from "../support/api.ts";
import { abortAllDurableObjects, env, runInDurableObject } from "../support/runtime.ts";
import { site, pass, stopClock } from "../support/site.ts";
import { costOf, plant, voteOf } from "../support/threads.ts";

stopClock();

const lockstepOf = ({ checks }) => checks.filter(({ kind }) => kind === "lockstep");

/** The snapshot and the counters that a restart would find. */
const afterRestart = (stub) =>
  runInDurableObject(stub, (_, { storage }) => {
    const store = new PostStore(storage);
    return { snapshot: store.snapshot(), tally: store.votable(0).summary.tally };
  });

/** Unlike an imported post, it has an author, and so gets lockstep checks. */
async function authoredPost() {
  const { name, founder } = await site.subreddit();
  const { post_id: post } = await site.post(founder, name);
  const stub = env.POST.getByName(post);
  const address = { kind: "vote", post: Number(post), subreddit: name };
  return {
    name,
    post,
    stub,
    vote: (votes) =>
      stub.receive(
        votes.map(([item, vote]) => ({ ...address, item, vote })),
        null,
      ),
  };
}

test("an imported post asks for no lockstep check", async () => {
  const { vote } = await plant([]);
  expect(lockstepOf(await vote(Array.from({ length: 30 }, () => [0, voteOf(1)])))).toEqual([]);
});

test("lone votes on a post write 1.15 rows each, the post's part of their checks included", async () => {
  const { stub, vote } = await authoredPost();
  const { written } = await costOf(async () => {
    for (let i = 0; i < 200; i++) {
      if (lockstepOf(await vote([[0, voteOf(1)]])).length > 0) await stub.sampleVoters(0);
    }
  });
  expect(written).toBeLessThanOrEqual(230);
});

test("a repeat writes nothing, on a post or on a comment, and gets the same answer", async () => {
  const { items, vote } = await plant([{}]);
  const votes = [0, items[0]].flatMap((item) => [2, 1].map((seq) => [item, voteOf(1, 7, seq)]));
  const first = await vote(votes);
  expect(await costOf(() => vote([...votes, ...votes]))).toMatchObject({ written: 0, result: first });
});

test.each([1, 2, 3])("a restart finds the version and the snapshot that were last sent (seed %i)", async (seed) => {
  const random = seeded(seed);
  const { post, name, stub, items, change } = await plant([{}]);
  let last = await stub.receive([], null);
  for (let step = 0; step < 70; step++) {
    const messages = Array.from({ length: 1 + random(4) }, () => {
      const vote = voteOf(random(3) - 1, 1 + random(60), 1 + random(5), random(seed + 1) ? "visitor" : "regular");
      Object.assign(vote.voter, { network: `n${random(2)}` });
      return { kind: "vote", post: Number(post), subreddit: name, item: random(15) ? 0 : items[0], vote };
    });
    const usual = { peak: random(8), network: "n0", shares: { network: 50 * random(2) } };
    if (random(25) === 0) await change(0, "unlock");
    const result = await stub.receive(messages, { usual, siteSince: 0, regulars: 0, packs: "report" });
    expect((await afterRestart(stub)).snapshot).toEqual(result.snapshot);
    expect(result.snapshot.version).toBeGreaterThanOrEqual(last.snapshot.version);
    expect(result.snapshot).toEqual((result.snapshot.version === last.snapshot.version ? last : result).snapshot);
    last = result;
    if (random(10) === 0) await pass(MINUTE);
  }
  const { tally } = await afterRestart(stub);
  await stub.review(0, { action: "recount" });
  expect((await afterRestart(stub)).tally).toEqual(tally);
});

test("a check is asked for once across a restart, and again if its answer was lost", async () => {
  const { post, name, vote } = await authoredPost();
  const votes = Array.from({ length: 6 }, () => [0, voteOf(1)]);
  expect(await costOf(async () => lockstepOf(await vote(votes)).length)).toMatchObject({ written: 6, result: 1 });
  await abortAllDurableObjects();
  const send = (one) =>
    env.POST.getByName(post).receive([{ kind: "vote", post: Number(post), subreddit: name, item: 0, vote: one }], null);
  expect(lockstepOf(await send(voteOf(1)))).toHaveLength(0);
  expect(lockstepOf(await send(votes[0][1]))).toHaveLength(1);
});

test("waking for a read writes nothing, and reads a bounded number of rows however long the log is", async () => {
  const { post, name } = await plant([]);
  let total = 0;
  for (const count of [440, 64, 8, 1, 3000, 1]) {
    const message = () => ({ kind: "vote", post: Number(post), subreddit: name, item: 0, vote: voteOf(1) });
    await env.POST.getByName(post).receive(Array.from({ length: count }, message), null);
    total += count;
    await abortAllDurableObjects();
    const { read, written, result } = await costOf(() => env.POST.getByName(post).crowd(0));
    expect([written, result.ups]).toEqual([0, total]);
    expect(read).toBeLessThan(total > 512 ? 10 : 800);
  }
});

const schemaAfter = (name, create) =>
  runInDurableObject(env.POST.getByName(name), (_, { storage }) => {
    create(storage);
    const rows = storage.sql.exec("SELECT sql FROM sqlite_master ORDER BY name").toArray();
    return [rows.map(({ sql }) => sql?.replace(/\s/g, "")), storage.sql.exec("SELECT * FROM facts").toArray()];
  });

test("a new post has the tables that the steps lead to", async () => {
  expect(await schemaAfter("at once", ({ sql }) => sql.exec(NEW_POST_TABLES))).toEqual(
    await schemaAfter("by steps", (storage) => new Sql(storage, POST_SCHEMA).create()),
  );
});
