import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { DAY, SECOND } from "../../src/domain/time.ts";
import { outcome } from "../support/api.ts";
import { env } from "../support/runtime.ts";
import { pass, rowsIn, runCron, settle, settleFully, site, stopClock } from "../support/site.ts";

stopClock();

let name, author;
beforeAll(async () => {
  ({ name } = await site.subreddit());
});

const voters = (count) => site.regulars(name, count);

/** A new item, at score 1. */
async function create(kind) {
  [author] = await voters(1);
  const { post_id } = await site.post(author, name);
  return kind === "post" ? post_id : (await site.comment(author, post_id)).comment_id;
}

const counts = async (id) => {
  const { ups, downs } = await site.tally(id);
  return [ups, downs];
};

const shortVote = async (who, kind, id, direction) =>
  (await site.call("POST", `/${kind}s/${id}/vote`, who, { direction })).json.new_score;

describe.each(["post", "comment"])("a %s", (kind) => {
  const transitions = [null, 1, 0, -1].flatMap((from) => [1, 0, -1].map((to) => [from, to]));

  test.each(transitions)("goes from a vote of %s to %s", async (from, to) => {
    const id = await create(kind);
    const [voter] = await voters(1);
    if (from !== null) await site.vote(voter, id, from);
    await settle();

    const reply = await site.call("POST", "/api/v1/vote", voter, { item_id: id, item_type: kind, value: to });
    expect([reply.status, reply.json]).toEqual([202, { item_id: id, your_vote: to }]);
    expect((await site.ok("GET", `/${kind}s/${id}`, voter)).your_vote).toBe(to);

    await settle();
    const [ups, downs] = [1 + Number(to === 1), Number(to === -1)];
    expect(await site.tally(id)).toEqual({ ups, downs, net: 1 + to, effective: 1 + to });
    expect(await site.ok("GET", `/${kind}s/${id}`)).toMatchObject({ score: 1 + to, your_vote: 0 });
  });

  test("starts with its author's vote, which the author can take back", async () => {
    const id = await create(kind);
    await site.vote(author, id, 1);
    await settle();
    expect(await counts(id)).toEqual([1, 0]);
    await site.vote(author, id, -1);
    await settle();
    expect(await counts(id)).toEqual([0, 1]);
  });

  test("has a new_score that holds the vote once, however it is repeated or changed", async () => {
    const id = await create(kind);
    const [voter] = await voters(1);
    const scores = [];
    for (const wait of [0, 1, 3, 7]) {
      for (const direction of ["up", "up", "down", "none", "up"]) {
        scores.push(await shortVote(voter, kind, id, direction));
        if (wait > 0) await settle();
        await pass(wait * SECOND);
      }
    }
    expect(scores).toEqual([0, 1, 3, 7].flatMap(() => [2, 2, 0, 1, 2]));
  });

  test("has a new_score that knows of a vote just cast on the other route", async () => {
    const id = await create(kind);
    const [delivered, waiting] = await voters(2);
    await site.vote(delivered, id, 1);
    await settle();
    await site.vote(waiting, id, -1);
    expect(await shortVote(delivered, kind, id, "up")).toBe(2);
    expect(await shortVote(waiting, kind, id, "up")).toBe(3);
    expect(await shortVote(author, kind, id, "none")).toBe(1);
  });
});

test("going up, down and back 30 times leaves the tally as it began, and every change in the log", async () => {
  const id = await create("post");
  const [voter] = await voters(1);
  for (let round = 0; round < 30; round++) {
    for (const value of [1, -1, 0]) await site.vote(voter, id, value);
    if (round % 7 === 0) await settle();
  }
  await settle();
  expect(await counts(id)).toEqual([1, 0]);
  const log = await rowsIn(
    env.POST.getByName(id),
    `SELECT value FROM votes WHERE account = ${voter.account_id} ORDER BY seq`,
  );
  expect(log.map(({ value }) => value)).toEqual(Array.from({ length: 30 }, () => [1, -1, 0]).flat());
});

test.each([0, 4, 8])("of 8 ups and a down sent at once, with the down in place %i, one stands", async (place) => {
  const id = await create("post");
  const [voter] = await voters(1);
  await Promise.all(Array.from({ length: 9 }, (_, i) => site.vote(voter, id, i === place ? -1 : 1)));
  await settle();
  const { your_vote } = await site.ok("GET", `/posts/${id}`, voter);
  expect(Math.abs(your_vote)).toBe(1);
  expect(await counts(id)).toEqual(your_vote === 1 ? [2, 0] : [1, 1]);
});

test("a vote needs an item of its type that is there", async () => {
  const [post, comment] = [await create("post"), await create("comment")];
  const cast = (item_id, item_type, value = 1) => site.attempt("POST", "/vote", author, { item_id, item_type, value });
  const nothing = "3000000000000000";
  expect(await cast(post, "comment")).toBe("404 not_found");
  expect(await cast(comment, "post")).toBe("404 not_found");
  expect(await cast(nothing, "post")).toBe("404 not_found");
  expect(await cast(nothing + post, "comment")).toBe("404 not_found");
  expect(await cast("abc", "post")).toBe("404 not_found");
  for (const value of [2, 0.5, "1", null]) expect(await cast(post, "post", value)).toBe("400 invalid");
  expect(outcome(await site.call("POST", `/comments/${post}/vote`, author, { direction: "up" }))).toBe("404 not_found");
});

test("a batch is applied in order, with one outcome for each vote", async () => {
  const [post, comment] = [await create("post"), await create("comment")];
  const [voter] = await voters(1);
  const on = (item_id, item_type, value) => ({ item_id, item_type, value });
  const votes = [
    on(post, "post", 1),
    on("x", "post", 1),
    on(comment, "comment", 1),
    on("3000000000000000", "post", 1),
    on(post, "post", -1),
  ];
  const { results } = await site.ok("POST", "/votes", voter, { votes });
  expect(results.map(({ item_id }) => item_id)).toEqual(votes.map(({ item_id }) => item_id));
  expect(results.map(({ status, your_vote, error }) => [status, your_vote ?? error.code])).toEqual([
    [202, 1],
    [404, "not_found"],
    [202, 1],
    [404, "not_found"],
    [202, -1],
  ]);
  await settle();
  expect([await counts(post), await counts(comment)]).toEqual([
    [1, 1],
    [2, 0],
  ]);
  expect(await site.ok("POST", "/votes", voter, { votes: [] })).toEqual({ results: [] });
  expect(await site.attempt("POST", "/votes", voter, { votes: Array(101).fill(votes[0]) })).toBe("400 invalid");
});

test("voiding an account takes out its votes, past and future, and restoring it brings them back", async () => {
  const [before, after] = [await create("post"), await create("comment")];
  const [voter] = await voters(1);
  await site.vote(voter, before, 1);
  await site.ok("POST", `/admin/accounts/${voter.username}/void`, site.admin);
  await site.vote(voter, after, -1);
  await settleFully();
  expect([(await site.tally(before)).net, (await site.tally(after)).net]).toEqual([1, 1]);
  expect((await site.ok("GET", `/posts/${before}`, voter)).your_vote).toBe(1);

  await site.ok("POST", `/admin/accounts/${voter.username}/restore`, site.admin);
  await settleFully();
  expect([(await site.tally(before)).net, (await site.tally(after)).net]).toEqual([2, 0]);
});

describe("tidying a shard", () => {
  const rows = async (table, where = "true") =>
    (await rowsIn(env.ACCOUNT_SHARD.getByName("0"), `SELECT count(*) AS n FROM ${table} WHERE ${where}`))[0].n;

  test("drops spent idempotency keys and throttles, and by default keeps every vote", async () => {
    const id = await create("post");
    await site.ok("POST", "/comments", author, { post_id: id, body: "Once" }, { "idempotency-key": "k" });
    await site.call("POST", "/api/v1/sessions", { ip: "203.0.113.9" }, { username: author.username, password: "no" });
    await settle();
    const votes = await rows("votes");
    await runCron();
    expect([await rows("idempotency_keys"), await rows("throttles")]).toEqual([1, 2]);
    await pass(400 * DAY);
    await runCron();
    expect([await rows("idempotency_keys"), await rows("throttles"), await rows("votes")]).toEqual([0, 0, votes]);
  });

  test("lets old votes leave, and they still count once", async () => {
    env.VOTE_RETENTION_DAYS = "30";
    onTestFinished(() => void (env.VOTE_RETENTION_DAYS = "0"));
    const id = await create("post");
    const [repeater, changer, remover, late] = await voters(4);
    for (const voter of [repeater, changer, remover]) await site.vote(voter, id, 1);
    await settle();
    await pass(29 * DAY);
    await site.vote(late, id, 1);
    await settle();
    await pass(2 * DAY);
    await runCron();
    expect(await rows("votes", `post = ${id}`)).toBe(1);
    expect(await counts(id)).toEqual([5, 0]);

    expect(await shortVote(repeater, "post", id, "up")).toBe(5);
    await site.vote(changer, id, -1);
    await site.vote(remover, id, 0);
    await settle();
    expect(await counts(id)).toEqual([3, 1]);
  });
});
