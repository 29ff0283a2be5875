import { beforeEach, describe, expect, test } from "vitest";
import { SECOND } from "../../src/domain/time.ts";
import { postIds, unique } from "../support/api.ts";
import { pass, settle, settleFully, site, stopClock } from "../support/site.ts";

stopClock();

let name, founder, member, about;
beforeEach(async () => {
  ({ name, founder } = await site.subreddit());
  member = await site.account();
  about = `/subreddits/${name}`;
  await site.ok("POST", `${about}/subscribe`, member);
});

const tryPost = (who) => site.attempt("POST", "/posts", who, { subreddit_id: name, title: "Hello", kind: "text" });
const tryComment = (who, post_id, parent_id = null) =>
  site.attempt("POST", "/comments", who, { post_id, parent_id, body: "Hello" });
const tryVote = (who, item_id, item_type = "post") =>
  site.attempt("POST", "/vote", who, { item_id, item_type, value: 1 });
const moderate = (id, action) => site.attempt("POST", `/items/${id}/${action}`, founder);

describe("a subreddit", () => {
  test("has one name in any case, shown as first typed", async () => {
    const created = await site.call("POST", "/api/v1/subreddits", member, { name: "Rust", description: "Crabs" });
    const shown = { subreddit_id: "Rust", description: "Crabs", subscribers: 1, moderators: [member.username] };
    expect(created).toMatchObject({ status: 201, json: { ...shown, subscribed: true } });
    for (const name of ["rust", "all", "ALL"])
      expect(await site.attempt("POST", "/subreddits", founder, { name })).toBe("409 taken");
    for (const name of ["r", "r".repeat(22), "a-b"])
      expect(await site.attempt("POST", "/subreddits", founder, { name })).toBe("400 invalid");
    expect(await site.ok("GET", "/subreddits/RUST")).toMatchObject({ ...shown, subscribed: false });
    const post = await site.post(member, "rUsT");
    expect(post.subreddit_id).toBe("Rust");
    expect(postIds((await site.ok("GET", "/r/RUST")).posts)).toEqual([post.post_id]);
  });

  test("can be read as soon as it exists, though it was just asked for in vain", async () => {
    const name = unique("soon");
    for (const path of [`/r/${name}`, `/subreddits/${name}`])
      expect(await site.attempt("GET", path)).toBe("404 no_such_subreddit");
    await site.ok("POST", "/subreddits", member, { name });
    expect(await site.ok("GET", `/r/${name}`)).toEqual({ posts: [], next_cursor: null });
  });

  test("counts each subscriber once", async () => {
    const seen = [];
    for (const method of ["POST", "DELETE", "DELETE", "POST"]) {
      expect(await site.attempt(method, `${about}/subscribe`, member)).toBe("202");
      const { subscribers, subscribed } = await site.ok("GET", about, member);
      seen.push(`${subscribers} ${subscribed}`);
    }
    expect(seen).toEqual(["2 true", "1 false", "1 false", "2 true"]);
  });

  test("is listed once, largest first, and among its members' subscriptions by name", async () => {
    const others = [await site.subreddit(), await site.subreddit()].map(({ name }) => name);
    for (const other of others) await site.ok("POST", `/subreddits/${other}/subscribe`, member);
    await site.regulars(name, 5);
    await settleFully();
    const listed = (await site.pages("/subreddits?limit=2")).flatMap(({ subreddits }) => subreddits);
    expect(listed).toEqual((await site.ok("GET", "/subreddits?limit=100")).subreddits);
    expect(listed[0]).toMatchObject({ name, subscribers: 7 });
    const joined = (await site.pages("/me/subscriptions?limit=2", member)).flatMap(
      ({ subscriptions }) => subscriptions,
    );
    expect(joined.map(({ name }) => name)).toEqual([name, ...others].sort((a, b) => a.localeCompare(b)));
  });

  test("takes posts from members until it is opened, and comments and votes from anyone", async () => {
    const [outsider, { post_id }] = [await site.account(), await site.post(member, name)];
    expect([await tryPost(outsider), await tryComment(outsider, post_id), await tryVote(outsider, post_id)]).toEqual([
      "403 not_a_member",
      "201",
      "202",
    ]);
    await site.ok("PATCH", about, founder, { posting: "anyone" });
    expect(await tryPost(outsider)).toBe("201");
  });

  test("changes only the settings that are sent", async () => {
    const rules = [
      { title: "Be kind", text: "Q&A <welcome>" },
      { title: "No text" },
      { title: "Null text", text: null },
    ];
    await site.ok("PATCH", about, founder, { description: "First", rules, packs: "enforce" });
    const changed = await site.ok("PATCH", about, founder, {
      description: "Second",
      rules: null,
      name: "ignored",
      version: 0,
    });
    expect(changed).toMatchObject({ name, description: "Second", packs: "enforce", posting: "members" });
    expect(changed.rules).toEqual(rules.map(({ title, text }) => ({ title, text: text ?? "" })));
    expect(await site.attempt("PATCH", about, founder, {})).toBe("200");
  });
});

describe("moderators", () => {
  const role = (method, by, { username }) => site.attempt(method, `${about}/moderators/${username}`, by);

  test("gain and lose their power at once, and cannot remove those who came before them", async () => {
    const third = await site.account();
    expect([
      await role("PUT", founder, member),
      await role("PUT", member, third),
      await role("PUT", third, member),
    ]).toEqual(["204", "204", "204"]);
    expect((await site.ok("GET", about, member)).moderators).toEqual(
      [founder, member, third].map(({ username }) => username),
    );
    expect(await role("DELETE", member, founder)).toBe("403 forbidden");
    expect(await site.attempt("PUT", `${about}/bans/${founder.username}`, member)).toBe("403 forbidden");
    expect([await role("DELETE", third, third), await role("DELETE", founder, member)]).toEqual(["204", "204"]);
    expect(await site.attempt("PATCH", about, member, { description: "Mine" })).toBe("403 forbidden");
    expect(await role("PUT", founder, { username: "nobody" })).toBe("404 not_found");
  });

  test("can be replaced by the operator", async () => {
    expect([await role("PUT", site.admin, member), await role("DELETE", site.admin, founder)]).toEqual(["204", "204"]);
    expect((await site.ok("GET", about, member)).moderators).toEqual([member.username]);
  });

  test("ban an account from posting, commenting and voting, there alone, until they lift it", async () => {
    const { post_id } = await site.post(founder, name);
    const elsewhere = await site.subreddit();
    const ban = `${about}/bans/${member.username.toUpperCase()}`;
    const attempts = async () => [
      await tryPost(member),
      await tryComment(member, post_id),
      await tryVote(member, post_id),
    ];
    await site.ok("PUT", ban, founder);
    for (const method of ["DELETE", "POST"]) await site.ok(method, `${about}/subscribe`, member);
    expect(await attempts()).toEqual(Array(3).fill("403 banned"));
    expect(await tryVote(member, (await site.post(elsewhere.founder, elsewhere.name)).post_id)).toBe("202");
    await site.ok("DELETE", ban, founder);
    expect(await attempts()).toEqual(["201", "201", "202"]);
  });

  test("list the bans that stand", async () => {
    const names = (await site.accounts(5)).map(({ username }) => username);
    for (const username of names) await site.ok("PUT", `${about}/bans/${username}`, founder);
    await site.ok("DELETE", `${about}/bans/${names[2]}`, founder);
    const bans = (await site.pages(`${about}/bans?limit=3`, founder)).flatMap(({ bans }) => bans);
    expect(bans.map(({ username }) => username)).toEqual(names.toSpliced(2, 1));
  });

  test("remove a post, still read it, and restore it with its votes", async () => {
    const { post_id, title, permalink } = await site.post(member, name);
    await site.comment(member, post_id);
    await site.vote(founder, post_id, 1);
    await moderate(post_id, "remove");
    expect(await site.ok("GET", `/posts/${post_id}`, founder)).toMatchObject({ state: "removed", title, body: "Text" });
    await settle();
    for (const who of [null, await site.account()]) {
      const hidden = {
        state: "removed",
        title: null,
        body: null,
        author: null,
        author_id: null,
        permalink: `/r/${name}/comments/${post_id}`,
      };
      expect(await site.ok("GET", `/posts/${post_id}`, who)).toMatchObject(hidden);
    }
    expect((await site.ok("GET", `/r/${name}`, founder)).posts).toEqual([]);
    expect((await site.ok("GET", `/posts/${post_id}/comments`)).comments).toHaveLength(1);
    const edit = await site.attempt("PATCH", `/posts/${post_id}`, member, { body: "Sneaky" });
    expect([await tryVote(member, post_id), await tryComment(member, post_id), edit]).toEqual(
      Array(3).fill("404 item_gone"),
    );

    await moderate(post_id, "restore");
    await settle();
    expect((await site.ok("GET", `/r/${name}`)).posts).toMatchObject([{ title, permalink, score: 2, state: "live" }]);
    expect(await tryComment(member, post_id)).toBe("201");
  });

  test("count a comment out once, however often it is removed or deleted, and cannot bring back what was deleted", async () => {
    const { post_id } = await site.post(founder, name);
    const [{ comment_id, body }] = [await site.comment(member, post_id), await site.comment(member, post_id)];
    const counts = [];
    const count = async () => {
      await settle();
      counts.push((await site.ok("GET", `/r/${name}`)).posts[0].num_comments);
    };
    for (const action of ["remove", "remove", "restore", "restore", "remove"])
      await moderate(comment_id, action).then(count);
    expect((await site.ok("GET", `/comments/${comment_id}`, founder)).body).toBe(body);
    for (let again = 0; again < 2; again++) await site.ok("DELETE", `/comments/${comment_id}`, member).then(count);
    expect(counts).toEqual([1, 1, 2, 2, 1, 1, 1]);
    expect([await moderate(comment_id, "remove"), await moderate(comment_id, "restore")]).toEqual([
      "204",
      "409 conflict",
    ]);
    expect(await site.ok("GET", `/comments/${comment_id}`, founder)).toMatchObject({ state: "deleted", body: null });
  });

  test("lock a whole thread or one comment, and that bites within five seconds", async () => {
    const { post_id } = await site.post(member, name);
    const { comment_id } = await site.comment(member, post_id);
    const after = async (id, action) => {
      await moderate(id, action);
      await pass(5 * SECOND);
      return [
        await tryVote(member, post_id),
        await tryComment(member, post_id),
        await tryVote(member, comment_id, "comment"),
        await tryComment(member, post_id, comment_id),
      ];
    };
    expect(await after(post_id, "lock")).toEqual(Array(4).fill("403 locked"));
    expect((await site.ok("GET", `/r/${name}`)).posts[0].locked).toBe(true);
    expect(await after(post_id, "unlock")).toEqual(["202", "201", "202", "201"]);
    expect(await after(comment_id, "lock")).toEqual(["202", "201", "403 locked", "403 locked"]);
    expect(await after(comment_id, "unlock")).toEqual(["202", "201", "202", "201"]);
  });
});
