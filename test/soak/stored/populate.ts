import { DAY, MINUTE, SECOND } from "../../../src/domain/time.ts";
import { address } from "../../support/crowds.ts";
import type { Probe } from "./replay.ts";

const failing = (...hops: string[]) => hops.map((hop) => ({ hop, faults: ["fail"] }));

/** Everything that a site stores once its work is done. */
async function settledSite({ rig, site }) {
  const created_at = new Date((await rig.advance(0)) - 60 * DAY).toISOString();
  const founder = await site.account();
  for (const name of ["Calm", "Stuck"]) await site.ok("POST", "/subreddits", founder, { name, description: name });
  const subscriptions = ["Calm", "Stuck"].map((subreddit_id) => ({ subreddit_id, since: created_at }));
  const names = ["ann", "bob", "cat", "deleted", "leaving", "erasing", "voided", "voiding", "banned", "banning"];
  const members = await site.accounts(names.length, (i) => ({
    username: `u_${names[i]}`,
    created_at,
    karma: 100,
    subscriptions,
  }));
  const who = { founder, ...Object.fromEntries(names.map((name, i) => [name, members[i]])) };
  const { ann, bob, cat } = who;
  const credentials = { username: "walk_in", password: "a synthetic password" };
  await site.ok("POST", "/accounts", { ip: "192.0.2.1" }, credentials);
  await site.attempt("POST", "/sessions", undefined, { ...credentials, password: "not the password" });
  await site.ok("PUT", "/subreddits/Calm/moderators/u_cat", founder);
  await site.ok("PUT", "/subreddits/Calm/bans/u_banned", founder);

  const posts: Record<string, string> = {};
  for (const title of [
    "thread",
    "judged",
    "liked",
    "packed",
    "dead",
    "lost",
    "unsent",
    "removed",
    "deleted",
    "locked",
  ]) {
    posts[title] = (await site.post(ann, "Calm", { title })).post_id;
    await rig.advance(SECOND);
  }
  posts.stuck = (await site.post(bob, "Stuck", { kind: "link", url: "https://example.com/", body: null })).post_id;
  const old = { created_at: "2015-06-01T00:00:00Z", ups: 4, downs: 1 };
  const archived = { source_id: "reply", parent_source_id: null, author: "moss", body: "Old", ...old };
  posts.imported = (await site.importThreads("Calm", [{ ...old, comments: [archived] }]))[0].post_id;

  const say = async (author, body, parent = null, post = posts.thread) => {
    await rig.advance(SECOND);
    return (await site.comment(author, post, parent, body)).comment_id;
  };
  const comments: Record<string, string> = { judged: await say(bob, "Judged", null, posts.judged) };
  for (const state of ["removed", "deleted", "locked"]) {
    comments[state] = await say(cat, `Alone, and ${state}`);
    const parent = await say(cat, `Answered, and ${state}`);
    await say(ann, "An answer", parent);
    for (const id of [comments[state], parent, posts[state]]) {
      if (state !== "deleted") await site.ok("POST", `/items/${id}/${state === "locked" ? "lock" : "remove"}`, founder);
      else await site.ok("DELETE", ...(id === posts[state] ? [`/posts/${id}`, ann] : [`/comments/${id}`, cat]));
    }
  }
  for (const name of ["deleted", "leaving", "erasing"]) await say(who[name], `By the ${name} account`);
  await site.ok("PATCH", `/comments/${await say(ann, "Unedited")}`, ann, { body: "Edited" });
  for (const value of [1, -1]) await site.vote(bob, posts.thread, value);
  for (const name of ["deleted", "voided", "voiding"]) await site.vote(who[name], posts.thread, 1);
  await site.ok("DELETE", "/me", who.deleted);
  await site.ok("POST", "/admin/accounts/u_voided/void", site.admin);
  await rig.advance(MINUTE);
  return { who, posts, comments, credentials, created_at };
}

/** Something of each kind that is stored, ending with work of each kind still to do. Returns what to ask of it. */
export async function populate({ rig, site }): Promise<Probe[]> {
  const { who, posts, comments, credentials, created_at } = await settledSite({ rig, site });
  const { founder, ann, bob, cat } = who;
  const voteAll = async (voters, item) => {
    for (const voter of voters) await site.vote(voter, item, 1);
  };
  const ring = (await site.accounts(20)).map((account) => ({ ...account, ip: address() }));
  const burstOn = async (item) =>
    (await site.ok("GET", `/admin/cases?item_id=${item}`, site.admin)).cases.find(({ kind }) => kind === "burst")
      .case_id;

  // Cases and verdicts, then a check that fails every retry, and one whose message is lost.
  for (const item of [comments.judged, posts.imported, posts.stuck]) await voteAll(ring, item);
  const fans = await site.accounts(12, () => ({
    created_at,
    subscriptions: [{ subreddit_id: "Calm", since: created_at }],
  }));
  for (const title of ["thread", "judged", "liked", "packed"]) await voteAll(fans, posts[title]);
  await rig.advance(2 * MINUTE);
  await voteAll(ring, posts.packed);
  await rig.advance(MINUTE);
  const [confirmed, confirming] = [await burstOn(posts.stuck), await burstOn(comments.judged)];
  await site.ok("POST", `/cases/${confirmed}/confirm`, founder);
  await site.ok("POST", `/items/${posts.imported}/approve`, founder);
  await rig.inject(failing(`^consumer > Post:${posts.dead}`));
  await voteAll(ring, posts.dead);
  await rig.advance(3 * MINUTE);
  await rig.inject([{ hop: "^Queue", faults: ["crash-before"] }]);
  await voteAll(ring, posts.lost);
  await rig.advance(10 * SECOND);

  // Work that fails and is put back.
  const outages = failing(
    `> Post:${posts.thread}\\.(?!statuses)`,
    "> Ranking:stuck\\.(?!community)",
    "^(AccountShard|Post).* > AccountShard",
    "^(AccountShard|Post|Ranking).* > D1\\.(?!select)",
  );
  await rig.inject([...outages, ...failing("^worker > AccountShard:\\d+\\.(joinFounder|copyBan)")]);
  await site.ok("POST", "/subreddits", bob, { name: "Fresh", description: "Its founder has yet to join" });
  await site.ok("PUT", "/subreddits/Calm/bans/u_banning", founder);
  await site.ok("PATCH", "/subreddits/Stuck", founder, {
    description: "Changed",
    rules: [{ title: "Be kind", text: "" }],
  });
  await site.ok("DELETE", "/subreddits/Stuck/subscribe", cat);
  await site.ok("DELETE", "/me", who.leaving);
  await site.call("POST", `/api/v1/cases/${confirming}/confirm`, founder);
  await site.ok("POST", `/items/${posts.unsent}/lock`, founder);
  await site.ok("POST", `/items/${posts.unsent}/unlock`, founder);
  await site.vote(cat, posts.thread, 1);
  await site.vote(cat, posts.stuck, 1);
  await site.call("POST", "/api/v1/comments", ann, { post_id: posts.thread, body: "Held up" });
  const keyed = {
    body: { subreddit_id: "Calm", title: "Unlisted", kind: "text", body: "Sent with a key" },
    headers: { "idempotency-key": "once" },
  };
  await site.ok("POST", "/posts", ann, keyed.body, keyed.headers);
  await voteAll(ring, posts.unsent);
  const visitors = await site.accounts(14, () => ({ created_at, karma: 100, verified: true }));
  await voteAll(visitors, posts.judged);
  await site.ok("POST", "/admin/subreddits/Calm/rebuild", site.admin);
  await rig.advance(8 * SECOND);

  // Work that has not been tried yet.
  await rig.inject(failing("> Post:\\d+\\.(?!statuses)"));
  await site.call("POST", "/api/v1/posts", bob, { subreddit_id: "Calm", title: "Undelivered", kind: "text" });
  await site.vote(ann, posts.stuck, -1);
  await site.ok("DELETE", "/me", who.erasing);
  await site.ok("POST", "/admin/accounts/u_voiding/void", site.admin);
  await rig.inject([]);

  const ask = (caller, method, path, more = {}): Probe => ({
    method,
    path: `/api/v1${path}`,
    token: caller.token,
    ...more,
  });
  const reads = (caller, ...paths) => paths.map((path) => ask(caller, "GET", path));
  const upvote = (caller, item_id) => ask(caller, "POST", "/vote", { body: { item_id, item_type: "post", value: 1 } });
  const reply = (caller, post_id, parent_id = null) =>
    ask(caller, "POST", "/comments", { body: { post_id, parent_id, body: "No" } });
  const tallies = [...Object.values(posts), comments.judged].map((id) => `/admin/items/${id}/tally`);
  return [
    // Bob has nothing removed, and moderates neither subreddit.
    ...reads(bob, "/r/all?sort=new", "/r/Calm?sort=top&t=all", "/r/Stuck", "/front", "/me"),
    ask(bob, "GET", "/me/subscriptions", { omit: ["since"] }),
    ...reads(bob, "/subreddits", "/subreddits/Calm", "/subreddits/Stuck", "/subreddits/Fresh"),
    ...reads(bob, "/users/u_ann", "/users/u_ann/comments", "/users/u_bob/posts", "/users/u_erasing"),
    ...reads(bob, ...["removed", "deleted", "locked"].map((title) => `/posts/${posts[title]}`)),
    ...reads(bob, ...["thread", "judged", "imported"].map((title) => `/posts/${posts[title]}/comments?sort=new`)),
    ...reads(founder, "/subreddits/Calm/bans"),
    ...[confirmed, confirming].map((id) => ask(founder, "GET", `/cases/${id}`, { omit: ["series"] })),
    ...reads(site.admin, ...tallies, "/admin/cases?state=confirmed", `/admin/cases?item_id=${posts.packed}`),
    // Their checks may run in either order.
    ...["dead", "lost", "unsent"].map((title) =>
      ask(site.admin, "GET", `/admin/cases?item_id=${posts[title]}`, { only: ["cases", "state", "votes"] }),
    ),
    ask(site.admin, "GET", "/admin/subreddits/Calm/rebuild", { omit: ["posts", "mended"], notInBackup: true }),
    { method: "GET", path: "/r/Calm/comments?raw_json=1", only: ["data", "children", "name"] },
    ...[who.deleted, who.leaving, who.erasing].flatMap((gone) => reads(gone, "/me")),
    ...[who.banned, who.banning].map((banned) => upvote(banned, posts.thread)),
    reply(bob, posts.locked),
    reply(bob, posts.thread, comments.locked),
    ask(ann, "POST", "/posts", { ...keyed, only: ["post_id"] }),
    ask({}, "POST", "/accounts", { body: { ...credentials, username: "one_too_many" }, ip: "192.0.2.1" }),
    ask({}, "POST", "/sessions", { body: credentials, omit: ["token"] }),
    ask(founder, "POST", `/items/${comments.removed}/restore`),
    upvote(bob, posts.thread),
    upvote(who.voided, posts.judged),
    ...reads(bob, `/posts/${posts.thread}/comments?sort=new`),
    ...[posts.thread, posts.judged].map((id) => ask(site.admin, "POST", `/admin/items/${id}/recount`)),
  ];
}
