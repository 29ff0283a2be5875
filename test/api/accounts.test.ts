import { describe, expect, test, onTestFinished, vi } from "vitest";
import { MINUTE } from "../../src/domain/time.ts";
import { Writings } from "../../src/durable-objects/account-shard/accounts/writings.ts";
import { postIds, unique } from "../support/api.ts";
import { pass, send, settle, settleFully, site, stopClock } from "../support/site.ts";

stopClock();

const password = "correct horse battery";
const signUp = (username = unique("member")) => site.ok("POST", "/accounts", null, { username, password });
const logIn = (username, password) => site.ok("POST", "/sessions", null, { username, password });
const me = (who) => site.attempt("GET", "/me", who);

describe("signing up and logging in", () => {
  test("a name is unique and found in any case, and shown as first typed", async () => {
    const account = await signUp("Mixed-Case_1");
    expect(await site.attempt("POST", "/accounts", null, { username: "mixed-case_1", password })).toBe("409 taken");
    const shown = { id: account.account_id, name: "Mixed-Case_1", username: "Mixed-Case_1", karma: 0 };
    expect(await site.ok("GET", "/me", await logIn("MIXED-CASE_1", password))).toMatchObject(shown);
    expect(await site.ok("GET", "/users/mixed-case_1")).toMatchObject(shown);
  });

  test("of those who race for a name, one gets it", async () => {
    const racing = ["racer", "Racer", "RACER"].map((username) =>
      site.attempt("POST", "/admin/accounts", site.admin, { accounts: [{ username }] }),
    );
    expect((await Promise.all(racing)).sort()).toEqual(["201", "409 taken", "409 taken"]);
  });

  test.each([
    ["username", "ab"],
    ["username", "a".repeat(21)],
    ["username", "two words"],
    ["username", "naïve"],
    ["username", "name\n"],
    ["password", "short"],
    ["password", "p".repeat(257)],
  ])("a bad %s is refused by name: %j", async (field, value) => {
    const { status, json } = await site.call("POST", "/api/v1/accounts", null, {
      username: "fine",
      password,
      [field]: value,
    });
    expect([status, json.error.field]).toEqual([400, field]);
  });

  test("a wrong password, an unknown name and an account with no password get one answer", async () => {
    const names = [(await signUp()).username, "nobody-at-all", (await site.account()).username];
    const replies = await Promise.all(
      names.map((username) => site.call("POST", "/api/v1/sessions", null, { username, password: "" })),
    );
    expect(replies.map(({ status }) => status)).toEqual([401, 401, 401]);
    expect(new Set(replies.map(({ text }) => text)).size).toBe(1);
  });

  test("logging out ends that session at once, and no other", async () => {
    const first = await signUp();
    const second = await logIn(first.username, password);
    await site.ok("GET", "/front", first);
    expect(await site.attempt("DELETE", "/sessions/current", first)).toBe("204");
    expect([await me(first), await site.attempt("GET", "/front", first), await me(second)]).toEqual([
      "401 unauthenticated",
      "401 unauthenticated",
      "200",
    ]);
  });

  test("the scheme may be in any case, and nothing but a bearer token will do", async () => {
    const { token } = await site.account();
    const sending = (authorization) => site.attempt("GET", "/r/all", null, undefined, { authorization });
    expect([await sending(`bearer ${token}`), await sending(`BEARER ${token}`)]).toEqual(["200", "200"]);
    for (const header of [token, `Basic ${token}`, "Bearer", `Bearer ${token}x`, `Bearer 9${token.slice(1)}`]) {
      expect(await sending(header)).toBe("401 unauthenticated");
    }
  });

  test("changing a password needs the old one, and ends the other sessions", async () => {
    const here = await signUp();
    const there = await logIn(here.username, password);
    const new_password = "another long secret";
    expect(await site.attempt("PATCH", "/me", here, { new_password })).toBe("403 forbidden");
    expect(await site.attempt("PATCH", "/me", here, { current_password: "wrong", new_password })).toBe("403 forbidden");
    expect(await me(there)).toBe("200");
    await site.ok("PATCH", "/me", here, { current_password: password, new_password });
    expect([await me(here), await me(there)]).toEqual(["200", "401 unauthenticated"]);
    expect(await site.attempt("POST", "/sessions", null, { username: here.username, password })).toBe(
      "401 wrong_password",
    );
    expect(await me(await logIn(here.username, new_password))).toBe("200");
  });
});

describe("the operator", () => {
  test("provisions accounts with a history, which may then set a password", async () => {
    const { name } = await site.subreddit();
    const subscriptions = [{ subreddit_id: name.toUpperCase(), since: "2021-03-04T00:00:00Z" }];
    const [account] = await site.accounts(1, () => ({
      created_at: "2020-01-01T02:00:00+02:00",
      karma: 77,
      verified: null,
      subscriptions,
    }));
    expect(await site.ok("GET", "/me", account)).toMatchObject({ karma: 77, created_at: "2020-01-01T00:00:00.000Z" });
    expect((await site.ok("GET", "/me/subscriptions", account)).subscriptions).toMatchObject([
      { subreddit_id: name, since: "2021-03-04T00:00:00.000Z" },
    ]);
    await settle();
    expect((await site.ok("GET", `/subreddits/${name}`)).subscribers).toBe(2);
    await site.ok("PATCH", "/me", account, { new_password: password });
    expect(await me(await logIn(account.username, password))).toBe("200");
  });

  test("provisions all of a batch or none of it", async () => {
    const taken = await site.account();
    const provision = (other) =>
      site.attempt("POST", "/admin/accounts", site.admin, { accounts: [{ username: "hopeful" }, other] });
    expect(await provision({ username: taken.username.toUpperCase() })).toBe("409 taken");
    expect(await provision({ username: "Hopeful" })).toBe("409 taken");
    expect(await provision({ username: "other", subscriptions: [{ subreddit_id: "nowhere" }] })).toBe(
      "404 no_such_subreddit",
    );
    expect(await provision({ username: "other", created_at: "2999-01-01T00:00:00Z" })).toBe("400 invalid");
    expect(await site.attempt("GET", "/users/hopeful")).toBe("404 not_found");
  });

  test("issues and revokes tokens", async () => {
    const account = await site.account();
    const tokens = `/admin/accounts/${account.username}/tokens`;
    const issued = await site.ok("POST", tokens, site.admin);
    expect((await site.ok("GET", "/me", issued)).id).toBe(account.account_id);
    await site.ok("DELETE", tokens, site.admin);
    expect([await me(account), await me(issued)]).toEqual(["401 unauthenticated", "401 unauthenticated"]);
    expect(await site.attempt("POST", "/admin/accounts/nobody/tokens", site.admin)).toBe("404 not_found");
  });
});

describe("a profile", () => {
  test("has karma from other people's votes, which follows them when they change", async () => {
    const { name } = await site.subreddit();
    const [author, ...voters] = await site.regulars(name, 4);
    const { post_id } = await site.post(author, name);
    const { comment_id } = await site.comment(author, post_id);
    const karma = async () => {
      await settleFully();
      const { karma, post_karma, comment_karma } = await site.ok("GET", `/users/${author.username}`);
      return [karma - 100, post_karma, comment_karma];
    };
    expect(await karma()).toEqual([0, 0, 0]);
    for (const voter of voters) await site.vote(voter, post_id, 1);
    await site.vote(voters[0], comment_id, -1);
    expect(await karma()).toEqual([2, 3, -1]);
    await site.vote(author, post_id, -1);
    await site.vote(voters[1], post_id, 0);
    await site.vote(voters[0], comment_id, 1);
    expect(await karma()).toEqual([3, 2, 1]);
  });

  test("has histories, newest first, in full pages, without what is deleted or removed", async () => {
    const { name, founder } = await site.subreddit();
    const [posts, comments] = [[], []];
    for (let i = 0; i < 9; i++) {
      posts.unshift(await site.post(founder, name));
      comments.unshift(await site.comment(founder, posts[0].post_id));
    }
    await site.ok("DELETE", `/posts/${posts[1].post_id}`, founder);
    await site.ok("POST", `/items/${posts[2].post_id}/remove`, founder);
    await site.ok("DELETE", `/comments/${comments[0].comment_id}`, founder);

    const postPages = await site.pages(`/users/${founder.username}/posts?limit=3`);
    expect(postPages.map((page) => page.posts.length)).toEqual([3, 3, 1]);
    expect(postPages.flatMap((page) => postIds(page.posts))).toEqual(postIds(posts.toSpliced(1, 2)));
    expect((await site.ok("GET", `/users/${founder.username}/posts`, founder)).posts[0].your_vote).toBe(1);

    const written = (await site.pages(`/users/${founder.username}/comments?limit=5`)).flatMap((page) => page.comments);
    expect(written.map(({ body }) => body)).toEqual(comments.slice(1).map(({ body }) => body));
    expect(written.map(({ post_title }) => post_title)).toEqual([
      null,
      null,
      ...posts.slice(3).map(({ title }) => title),
    ]);
    expect(await site.attempt("GET", `/users/${founder.username}/comments?cursor=${postPages[0].next_cursor}`)).toBe(
      "400 invalid_cursor",
    );
  });
});

describe("deleting an account", () => {
  test("ends its sessions, roles and memberships, keeps its name and its votes, and takes it off its items", async () => {
    const { name, founder } = await site.subreddit();
    const leaver = await signUp();
    await site.ok("POST", `/subreddits/${name}/subscribe`, leaver);
    await site.ok("PUT", `/subreddits/${name}/moderators/${leaver.username}`, founder);
    const [own, voted] = [await site.post(leaver, name), await site.post(founder, name)];
    await site.vote(leaver, voted.post_id, 1);

    expect(await site.attempt("DELETE", "/me", leaver)).toBe("204");
    const credentials = { username: leaver.username, password };
    expect(await me(leaver)).toBe("401 unauthenticated");
    expect(await site.attempt("POST", "/sessions", null, credentials)).toBe("401 wrong_password");
    expect(await site.attempt("POST", "/accounts", null, credentials)).toBe("409 taken");
    expect(await site.attempt("POST", `/admin/accounts/${leaver.username}/tokens`, site.admin)).toBe("404 not_found");
    for (const part of ["", "/posts", "/comments"])
      expect(await site.attempt("GET", `/users/${leaver.username}${part}`)).toBe("404 not_found");

    await settleFully();
    expect(await site.ok("GET", `/subreddits/${name}`)).toMatchObject({
      subscribers: 1,
      moderators: [founder.username],
    });
    expect((await site.tally(voted.post_id)).ups).toBe(2);
    const orphan = { title: own.title, author: null, author_id: null, score: 1 };
    expect(await site.ok("GET", `/posts/${own.post_id}`)).toMatchObject(orphan);
    for (const feed of [name, "all"]) {
      expect((await site.walk(`/r/${feed}?sort=new`)).find(({ post_id }) => post_id === own.post_id)).toMatchObject(
        orphan,
      );
    }
  });

  test("with 1,600 comments goes in steps, while reads go on", async () => {
    const { name, founder } = await site.subreddit();
    const [leaver, { post_id }] = [await site.account(), await site.post(founder, name)];
    for (let written = 0; written < 1600; written += 50) {
      await Promise.all(Array.from({ length: 50 }, () => site.comment(leaver, post_id)));
      await pass(6 * MINUTE);
    }
    await settleFully();
    const steps = vi.spyOn(Writings.prototype, "before");
    onTestFinished(() => steps.mockRestore());
    await site.ok("DELETE", "/me", leaver);

    const named = [];
    do {
      await settle();
      const comments = await site.walkThread(`/posts/${post_id}/comments?limit=500`);
      expect(comments).toHaveLength(1600);
      named.push(comments.filter(({ author }) => author !== null).length);
    } while (named.at(-1) > 0 && named.length < 20);
    expect(named.at(-1)).toBe(0);
    expect(steps.mock.results.map(({ value }) => value.length).filter(Boolean)).toEqual([500, 500, 500, 100]);
    expect((await site.ok("GET", `/r/${name}`)).posts[0].num_comments).toBe(1600);
  });
});

test("a reserved name cannot be signed up for, and an account that has one still works", async () => {
  const password = "a long password";
  const headers = { origin: "http://127.0.0.1", "content-type": "application/x-www-form-urlencoded" };
  for (const username of ["admin", "Moderator", "DELETED", "_admin_"]) {
    expect(await site.attempt("POST", "/accounts", null, { username, password })).toBe("400 invalid");
    const form = { body: new URLSearchParams({ username, password }).toString(), method: "POST", headers };
    expect(await (await send("/app/signup", form)).text()).toContain("reserved for the site");
  }
  const [admin] = await site.accounts(1, () => ({ username: "admin" }));
  await site.ok("PATCH", "/me", admin, { new_password: password });
  expect(await site.attempt("POST", "/sessions", null, { username: "Admin", password })).toBe("201");
  expect(await site.attempt("POST", "/accounts", null, { username: "badminton", password })).toBe("201");
});
