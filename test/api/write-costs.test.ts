import { describe, expect, onTestFinished, test, vi } from "vitest";
import { shardOf } from "../../src/domain/ids.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../../src/domain/time.ts";
import { usage } from "../../src/platform/usage.ts";
import { holdQueue } from "../integrity/queue.ts";
import { env } from "../support/runtime.ts";
import { pass, rowsIn, runAlarms, settle, settleFully, site, stopClock } from "../support/site.ts";

stopClock();
const { sent, deliver, relay } = holdQueue();

/** The methods of objects that are called during `work`, in order. `around` may stand between caller and object. */
async function callsIn(work, around = (_method, call) => call()) {
  const calls = [];
  const spies = [env.ACCOUNT_SHARD, env.POST, env.RANKING].map((namespace) => {
    const getByName = namespace.getByName.bind(namespace);
    return vi.spyOn(namespace, "getByName").mockImplementation((...key) => {
      const get =
        (_, method) =>
        (...args) => {
          calls.push(method);
          return around(method, () => getByName(...key)[method](...args));
        };
      return new Proxy({}, { get });
    });
  });
  await work().finally(() => spies.forEach((spy) => spy.mockRestore()));
  return calls;
}

async function rowsOf(work) {
  const before = usage.rowsWritten;
  await work();
  return usage.rowsWritten - before;
}

function useShards(count) {
  const before = env.ACCOUNT_SHARDS;
  env.ACCOUNT_SHARDS = `${count}`;
  onTestFinished(() => void (env.ACCOUNT_SHARDS = before));
}

/** A post that nothing has been cached about, with nothing waiting in any outbox. */
async function scene(regulars = 2) {
  const { name, founder } = await site.subreddit();
  const [author, voter] = await site.regulars(name, regulars);
  const { post_id: post } = await site.post(author, name);
  await pass(HOUR);
  await settleFully();
  return { name, founder, author, voter, post };
}

const karmaOf = async (who) => (await site.ok("GET", "/me", who)).post_karma;

describe("a vote with nothing cached", () => {
  test("asks only its post, and a regular's is delivered without asking the ranking", async () => {
    const { voter, post } = await scene();
    expect(await callsIn(() => site.vote(voter, post, 1))).toEqual(["cast", "statuses"]);
    expect(await callsIn(settle)).not.toContain("community");
    expect(await site.tally(post)).toMatchObject({ ups: 2 });
  });

  test("asks the ranking too on a site of several shards, until this one has enough regulars of its own", async () => {
    const [small, large] = [await scene(), await scene(5)];
    useShards(2);
    expect(await callsIn(() => site.vote(small.voter, small.post, 1))).toEqual(["cast", "statuses", "community"]);
    expect(await callsIn(() => site.vote(large.voter, large.post, 1))).toEqual(["cast", "statuses"]);
  });

  test("is refused by a lock, which still lets a moderator through", async () => {
    const { founder, voter, post } = await scene();
    await site.ok("POST", `/items/${post}/lock`, founder);
    await pass(2 * MINUTE);
    const reply = { post_id: post, body: "Late" };
    expect(await site.attempt("POST", "/comments", founder, reply)).toBe("201");
    await pass(2 * MINUTE);
    expect(await site.attempt("POST", "/vote", voter, { item_id: post, item_type: "post", value: 1 })).toBe(
      "403 locked",
    );
  });
});

describe("days of taking part", () => {
  test("cost a provisioned member no row", async () => {
    const { voter, post } = await scene();
    const days = () =>
      rowsIn(env.ACCOUNT_SHARD.getByName("0"), `SELECT days FROM memberships WHERE account = ${voter.account_id}`);
    await site.vote(voter, post, 1);
    expect(await days()).toEqual([{ days: 0 }]);
  });

  test("cost a member no row once they have made them a regular", async () => {
    const { name, author } = await scene();
    const [member] = await site.accounts(1, () => ({ created_at: new Date(Date.now() - 30 * DAY), karma: 100 }));
    await site.ok("POST", `/subreddits/${name}/subscribe`, member);
    await pass(3 * DAY);
    const rows = [];
    for (let day = 0; day < 6; day++) {
      const { post_id } = await site.post(author, name);
      rows.push(await rowsOf(() => site.vote(member, post_id, 1)));
      await pass(DAY);
    }
    // The vote and its outbox entry, and at first the account, the membership and the count of regulars.
    expect(rows).toEqual([4, 4, 3, 3, 4, 2]);
  });
});

test("a new comment is delivered to its post once, and still reaches the ranking", async () => {
  const { name, voter, post } = await scene();
  expect(await callsIn(() => site.comment(voter, post))).toEqual(["submit", "statuses", "receive"]);
  expect(await callsIn(settle)).not.toContain("receive");
  expect((await site.ok("GET", `/r/${name}`)).posts).toMatchObject([{ num_comments: 1 }]);
});

describe("a comment on a distant post", () => {
  /** Comments while the delivery is held, and lets that go only after `next` has reached the shard. */
  async function commentThen(next) {
    const { voter, post } = await scene();
    const held = Promise.withResolvers();
    let comment, outcome;
    await callsIn(
      async () => {
        comment = (await site.comment(voter, post)).comment_id;
        outcome = await next({ author: voter, post, comment });
      },
      async (method, call) => {
        if (method === "statuses") await pass(100);
        if (method === "receive") await held.promise;
        const reply = call();
        // The shard answers calls in order, so it has the author's by the time it answers this one.
        if (comment && ["getViewers", "cast", "submit"].includes(method))
          void env.ACCOUNT_SHARD.getByName("0").profile(1).then(held.resolve);
        return reply;
      },
    );
    return outcome;
  }

  test("is acknowledged before its delivery, and its author reads it at once", async () => {
    const thread = await commentThen(({ author, post }) => site.ok("GET", `/posts/${post}/comments`, author));
    expect(thread.comments).toHaveLength(1);
  });

  test.for([
    ["read", "200", ({ author, comment }) => site.attempt("GET", `/comments/${comment}`, author)],
    ["edited", "200", ({ author, comment }) => site.attempt("PATCH", `/comments/${comment}`, author, { body: "New" })],
    [
      "answered",
      "201",
      ({ author, post, comment }) =>
        site.attempt("POST", "/comments", author, { post_id: post, parent_id: comment, body: "Also" }),
    ],
    [
      "voted on",
      "202",
      ({ author, comment }) =>
        site.attempt("POST", "/vote", author, { item_id: comment, item_type: "comment", value: 0 }),
    ],
  ])("can be %s by its author at once", async ([, status, next]) => {
    expect(await commentThen(next)).toBe(status);
  });
});

describe("karma", () => {
  test("on the voter's own shard costs no call, and on a quiet one no second alarm", async () => {
    const { author, voter, post } = await scene();
    await site.vote(voter, post, 1);
    expect(await callsIn(settle)).not.toContain("creditKarma");
    expect([await karmaOf(author), sent]).toEqual([1, []]);
  });

  test("on another shard goes by a job, so that no object calls a shard", async () => {
    const { name, author, post } = await scene();
    useShards(2);
    const voter = (await site.regulars(name, 40)).find(({ account_id }) => shardOf(Number(account_id)) === 1);
    const calls = await callsIn(async () => {
      for (const value of [1, -1]) await site.vote(voter, post, value).then(relay);
      await runAlarms(env.POST);
    });
    expect(calls).not.toContain("creditKarma");
    expect(sent.map(({ body }) => body.kind)).toEqual(["karma", "karma"]);
    await deliver(sent.toReversed());
    await deliver(sent);
    expect(await karmaOf(author)).toBe(-1);
  });
});

test("changing a settled vote does not ask the post for the score without it", async () => {
  const { voter, post } = await scene();
  const vote = async (direction) => (await site.call("POST", `/posts/${post}/vote`, voter, { direction })).json;
  await vote("up");
  await settleFully();
  expect(await callsIn(async () => expect(await vote("down")).toEqual({ new_score: 0 }))).not.toContain("scoreWithout");
  await pass(2 * SECOND);
  expect(await callsIn(async () => expect(await vote("up")).toEqual({ new_score: 2 }))).toContain("scoreWithout");
});

test("a vote that is held up within one alarm stays in its voter's score while an older one is cached", async () => {
  const { name, voter, post } = await scene();
  await site.vote(voter, post, 1);
  await callsIn(
    () => runAlarms(env.ACCOUNT_SHARD),
    async (method, call) => {
      if (method === "apply") await pass(MINUTE);
      return call();
    },
  );
  const [viewer] = await env.ACCOUNT_SHARD.getByName("0").getViewers([{ token: voter.token, posts: [Number(post)] }]);
  expect(viewer.unsettled).toMatchObject([{ value: 1 }]);
  expect((await site.ok("GET", `/r/${name}`, voter)).posts).toMatchObject([{ score: 2 }]);
});
