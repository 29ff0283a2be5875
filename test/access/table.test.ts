import { beforeAll, describe, expect, test } from "vitest";
import { MINUTE } from "../../src/domain/time.ts";
import { app } from "../../src/routes/app.ts";
import { unique } from "../support/api.ts";
import { pass, send, site, stopClock } from "../support/site.ts";

stopClock();

// `banned` wrote the item that it acts on, like `author`, and was banned afterwards.
const ACTORS = ["anonymous", "member", "author", "banned", "moderator", "operator"];
const STATES = ["live", "locked", "removed", "takenDown", "deleted"];

/** For each verb and state, the status that each of ACTORS gets. Any success is 200. */
const MODERATORS = "401 403 403 403 200 200";
const inEveryState = (row) => Object.fromEntries(STATES.map((state) => [state, row]));
const ON_ITEMS = {
  vote: {
    ...inEveryState("401 404 404 403 404 401"),
    live: "401 200 200 403 200 401",
    locked: "401 403 403 403 403 401",
  },
  reply: {
    live: "401 200 200 403 200 401",
    locked: "401 403 403 403 200 401",
    removed: "401 404 404 403 200 401",
    takenDown: "401 404 404 403 200 401",
    deleted: "401 404 404 403 404 401",
  },
  edit: {
    ...inEveryState("401 403 404 403 403 401"),
    live: "401 403 200 403 403 401",
    locked: "401 403 403 403 403 401",
  },
  delete: inEveryState("401 403 200 200 403 401"),
  remove: inEveryState(MODERATORS),
  restore: { ...inEveryState(MODERATORS), takenDown: "401 403 403 403 403 200", deleted: "401 403 403 403 409 409" },
  lock: inEveryState(MODERATORS),
  unlock: inEveryState(MODERATORS),
  approve: inEveryState(MODERATORS),
};
const ELSEWHERE = {
  post: "401 200 200 403 200 401",
  account: "401 200 200 200 200 401",
  moderate: MODERATORS,
  // No such case exists, which only those who could judge it are told.
  judge: "401 403 403 403 404 404",
};

const fullname = ({ id, kind }) => `${kind === "post" ? "t3" : "t1"}_${id}`;
const byName = (item) => ({ id: fullname(item) });
const ballot = ({ id, kind }) => ({ item_id: id, item_type: kind, value: 1 });
const body = () => ({ body: unique("Text ") });
const text = (item) => ({ thing_id: fullname(item), text: unique("Text ") });
const parent = ({ id, kind }) => (kind === "post" ? null : id);
const each = (names, row) => names.map(row);
const BOTH = ["post", "comment"];

/** Route, verb, the kinds of item to try, and the request's fields. */
const ITEM_ROUTES = [
  ["POST /api/v1/vote", "vote", BOTH, ballot],
  ["POST /api/v1/votes", "vote", ["comment"], (item) => ({ votes: [ballot(item)] })],
  ["POST /posts/:id/vote", "vote", ["post"], () => ({ direction: "up" })],
  ["POST /comments/:id/vote", "vote", ["comment"], () => ({ direction: "up" })],
  ["POST /api/vote", "vote", ["post"], (item) => ({ ...byName(item), dir: "1" })],
  ["POST /app/vote", "vote", ["comment"], ({ id }) => ({ [id]: "1" })],
  ["POST /api/v1/comments", "reply", BOTH, (item) => ({ post_id: item.post, parent_id: parent(item), ...body() })],
  ["POST /posts/:id/comments", "reply", ["post"], body],
  ["POST /api/comment", "reply", ["comment"], text],
  ["POST /app/reply/:id", "reply", ["post"], body],
  ...each(BOTH, (kind) => [`PATCH /api/v1/${kind}s/:id`, "edit", [kind], body]),
  ["POST /api/editusertext", "edit", ["post"], text],
  ["POST /app/edit/:id", "edit", ["comment"], body],
  ...each(["remove", "restore", "lock", "unlock"], (verb) => [
    [`POST /api/v1/items/:id/${verb}`, verb, verb === "restore" ? BOTH : ["post"]],
    [`POST /api/${verb === "restore" ? "approve" : verb}`, verb, ["comment"], byName],
    ["POST /app/items/:id/:action", verb, ["comment"]],
  ]).flat(),
  ...each(["approve", "unapprove"], (path) => [`POST /api/v1/items/:id/${path}`, "approve", ["post"]]),
  ...each(["give", "withdraw"], (path) => [`POST /app/approval/:id/${path}`, "approve", ["comment"]]),
  ...each(BOTH, (kind) => [`DELETE /api/v1/${kind}s/:id`, "delete", [kind]]),
  ["POST /api/del", "delete", ["comment"], byName],
  ["POST /app/delete/:id", "delete", ["comment"]],
];

const title = () => unique("Title ");
const newName = () => ({ name: unique("new"), description: "" });
const banning = () => ({ name: bystander.username, type: "banned" });
const named = () => ({ username: bystander.username });

/** Route, verb and fields. Each ban is lifted before the appointment that follows it. */
const OTHER_ROUTES = [
  ["POST /api/v1/posts", "post", () => ({ subreddit_id: name, title: title(), kind: "text" })],
  ["POST /r/:name/posts", "post", () => ({ title: title(), content_type: "text" })],
  ["POST /api/submit", "post", () => ({ sr: name, title: title(), kind: "self" })],
  ["POST /app/submit", "post", () => ({ community: name, title: title(), kind: "text" })],
  ["POST /api/v1/subreddits", "account", newName],
  ["POST /api/site_admin", "account", newName],
  ["POST /app/communities/new", "account", newName],
  ...each(["POST", "DELETE"], (method) => [`${method} /api/v1/subreddits/:id/subscribe`, "account"]),
  ["POST /api/subscribe", "account", () => ({ action: "sub", sr_name: name })],
  ...each(["leave", "join"], (path) => [`POST /app/r/:name/${path}`, "account"]),
  ["PATCH /api/v1/subreddits/:id", "moderate", () => ({ description: "New" })],
  ["POST /app/r/:name/settings", "moderate", () => ({ description: "", posting: "anyone", packs: "report" })],
  ...each(["PUT", "DELETE"], (method) => [`${method} /api/v1/subreddits/:id/bans/:name`, "moderate"]),
  ...each(["friend", "unfriend"], (path) => [`POST /r/:name/api/${path}`, "moderate", banning]),
  ["POST /app/r/:name/bans", "moderate", named],
  ["POST /app/r/:name/bans/:user/remove", "moderate"],
  ...each(["PUT", "DELETE"], (method) => [`${method} /api/v1/subreddits/:id/moderators/:name`, "moderate"]),
  ["POST /app/r/:name/moderators", "moderate", named],
  ["POST /app/r/:name/moderators/:user/remove", "moderate"],
  ...each(["bans", "cases"], (path) => [`GET /api/v1/subreddits/:id/${path}`, "moderate"]),
  ["GET /r/:name/about/banned", "moderate"],
  ...each(["settings", "bans", "moderators", "cases"], (path) => [`GET /app/r/:name/${path}`, "moderate"]),
  ...each(["confirm", "dismiss", "reopen"], (verdict) => [`POST /api/v1/cases/:id/${verdict}`, "judge"]),
  ["POST /app/cases/:id/:verdict", "judge"],
  ...each(["/api/v1", "/app"], (root) => [`GET ${root}/cases/:id`, "judge"]),
];

/** These act on the caller's own account, so the only question is whether there is one. */
const OWN_ACCOUNT = [
  ["DELETE /api/v1/sessions/current"],
  ["PATCH /api/v1/me", { new_password: "a long password" }],
  ["DELETE /api/v1/me"],
  ["POST /api/v1/challenge", { challenge: "answer" }],
  ["POST /app/challenge"],
  ["POST /app/settings", { current_password: "", new_password: "a long password" }],
  ["POST /app/settings/delete"],
];

/** Anyone may call these: they start or end a session, or only read. */
const OPEN = [
  ...each(["accounts", "sessions", "access_token"], (path) => `POST /api/v1/${path}`),
  ...each(["signup", "login", "logout", "operator", "operator/leave"], (path) => `POST /app/${path}`),
  "POST /api/morechildren",
];

const routes = [...new Set(app.routes.map(({ method, path }) => `${method} ${path}`))];
const isOperators = (route) => route.includes(" /api/v1/admin/");
const isDialect = (route) => /\/api\/(?!v1\/)/.test(route);
const DIALECT_ERRORS = { THREAD_LOCKED: 403, DELETED_LINK: 404, DELETED_COMMENT: 404 };

/** Sends the fields as the route's family takes them, and gives its answer as the API's status. */
async function statusOf(route, who, params, fields = {}) {
  const [method, pattern] = route.split(" ");
  const path = pattern.replace(/:(\w+)/g, (_, key) => params[key] ?? "x");
  const isPage = path.startsWith("/app/");
  const isForm = isPage || isDialect(route);
  const payload = isForm ? new URLSearchParams(fields).toString() : JSON.stringify(fields);
  const response = await send(path, {
    method,
    ...(method !== "GET" && { body: payload }),
    headers: {
      "content-type": isForm ? "application/x-www-form-urlencoded" : "application/json",
      origin: "http://127.0.0.1",
      ...(who && (isPage ? { cookie: `upwell=${who.token}` } : { authorization: `Bearer ${who.token}` })),
    },
  });
  const reply = await response.text();
  if (response.status === 303) return response.headers.get("location").startsWith("/app/login") ? 401 : 200;
  if (!response.ok) return response.status;
  const json = reply.startsWith("{") ? JSON.parse(reply) : {};
  const code = json.json?.errors[0]?.[0] ?? json.results?.[0].error?.code;
  return code ? ({ ...DIALECT_ERRORS, banned: 403, locked: 403, item_gone: 404 }[code] ?? code) : 200;
}

/** Pages take no operator's token, so there the operator is anonymous. */
const expectedOn = (route, row) => (route.includes(" /app/") ? row.replace(/\d+$/, "401") : row);

let name, people, bystander, thread;
const ban = (method) => site.ok(method, `/subreddits/${name}/bans/${people.banned.username}`, site.admin);

beforeAll(async () => {
  let moderator, member, author, banned;
  ({ name, founder: moderator } = await site.subreddit());
  [member, author, banned, bystander] = await site.accounts(4);
  people = { anonymous: null, member, author, banned, moderator, operator: site.admin };
  await site.ok("PATCH", `/subreddits/${name}`, moderator, { posting: "anyone" });
  thread = (await site.post(moderator, name)).post_id;
  await ban("PUT");
});

/** Items are shared until a request moves one out of its state. */
const items = new Map();

async function itemIn(state, kind, owner) {
  const key = `${state} ${kind} ${owner}`;
  if (items.has(key)) return items.get(key);
  const who = people[owner];
  if (owner === "banned") await ban("DELETE");
  const made = await (kind === "post" ? site.post(who, name, body()) : site.comment(who, thread));
  if (owner === "banned") await ban("PUT");
  const id = made.comment_id ?? made.post_id;
  if (state === "locked") await site.ok("POST", `/items/${id}/lock`, people.moderator);
  if (state === "removed") await site.ok("POST", `/items/${id}/remove`, people.moderator);
  if (state === "takenDown") await site.ok("POST", `/items/${id}/remove`, site.admin);
  if (state === "deleted") await site.ok("DELETE", `/${kind}s/${id}`, who);
  // Outlasts the caches, and refills the rate limits.
  await pass(MINUTE);
  return items.set(key, { key, id, kind, post: made.post_id, body: made.body }).get(key);
}

/** The states that each verb leaves as they were. The other verbs change none. */
const KEEPS = {
  delete: ["deleted"],
  remove: ["takenDown", "deleted"],
  restore: ["live", "locked"],
  lock: ["locked"],
  unlock: STATES.filter((state) => state !== "locked"),
};

test("every route that can change something is in the table", () => {
  const listed = [...ITEM_ROUTES, ...OTHER_ROUTES, ...OWN_ACCOUNT].map(([route]) => route).concat(OPEN);
  const changing = routes.filter((route) => !/^(GET|OPTIONS) |\*$/.test(route) && !isOperators(route));
  expect(changing.filter((route) => !listed.includes(route))).toEqual([]);
  expect(listed.filter((route) => !routes.includes(route))).toEqual([]);
});

describe.each(ITEM_ROUTES)("%s, to %s", (route, verb, kinds, fields = () => ({})) => {
  test.each(kinds)("a %s", async (kind) => {
    const [got, expected] = [{}, {}];
    for (const state of STATES) {
      const row = [];
      for (const actor of ACTORS) {
        const item = await itemIn(state, kind, actor === "banned" ? actor : "author");
        row.push(await statusOf(route, people[actor], { id: item.id, action: verb }, fields(item)));
        if (row.at(-1) === 200 && KEEPS[verb]?.includes(state) === false) items.delete(item.key);
      }
      [got[state], expected[state]] = [row.join(" "), expectedOn(route, ON_ITEMS[verb][state])];
    }
    expect(got).toEqual(expected);
  });
});

test.each(OTHER_ROUTES)("%s, to %s", async (route, verb, fields = () => ({})) => {
  const user = bystander.username;
  const params = route.includes("/api/v1/") ? { id: name, name: user } : { name, user, verdict: "confirm" };
  const row = [];
  for (const actor of ACTORS)
    row.push(
      await statusOf(route, people[actor], { ...params, ...(verb === "judge" && { id: `${thread}-1` }) }, fields()),
    );
  expect(row.join(" ")).toBe(expectedOn(route, ELSEWHERE[verb]));
});

test.each(OWN_ACCOUNT)("%s needs an account", async (route, fields = {}) => {
  for (const who of [null, site.admin]) expect(await statusOf(route, who, {}, fields)).toBe(401);
});

test("the operator's routes refuse everyone else", async () => {
  expect(routes.filter(isOperators).length).toBeGreaterThan(10);
  for (const route of routes.filter(isOperators)) {
    const row = [];
    for (const actor of ["anonymous", "member", "moderator"]) row.push(await statusOf(route, people[actor], {}));
    expect(row, route).toEqual([401, 403, 403]);
  }
});

describe.each(BOTH)("the text of a %s", (kind) => {
  const readers = { live: ACTORS, locked: ACTORS, removed: ACTORS.slice(2), takenDown: ACTORS.slice(2), deleted: [] };

  test.each(STATES)("that is %s is shown to the right people in every family", async (state) => {
    const shown = { api: [], dialect: [], page: [] };
    for (const actor of ACTORS) {
      const [who, item] = [people[actor], await itemIn(state, kind, actor === "banned" ? actor : "author")];
      const body = (await site.ok("GET", `/${kind}s/${item.id}`, site.admin)).body ?? item.body;
      const permalink = `/r/${name}/comments/${item.post}${kind === "post" ? "" : `/_/${item.id}`}`;
      const replies = {
        api: await site.call("GET", `/api/v1/${kind}s/${item.id}`, who),
        dialect: await site.call("GET", `/api/info?id=${fullname(item)}`, who),
        page: await site.call("GET", permalink, null, undefined, who ? { cookie: `upwell=${who.token}` } : {}),
      };
      const marks = { api: `"${body}"`, dialect: `"${body}"`, page: `<p>${body}</p>` };
      for (const family in replies) if (replies[family].text.includes(marks[family])) shown[family].push(actor);
      if (actor !== "author") continue;
      expect(replies.page.text.includes(`/app/delete/${item.id}`)).toBe(state !== "deleted");
      expect(replies.page.text.includes(">Removed</span>")).toBe(/removed|takenDown/.test(state));
    }
    const onPages = readers[state].filter((actor) => actor !== "operator" || readers[state].includes("anonymous"));
    // /api/info is a list, and lists show a moderator no more than a member.
    const inLists = readers[state].filter((actor) => /author|banned/.test(actor) || readers[state].includes("member"));
    expect(shown).toEqual({ api: readers[state], dialect: inLists, page: onPages });
  });
});

test("a profile offers a removed comment's author, and nobody else, a way to delete it", async () => {
  const { comment_id } = await site.comment(people.member, thread);
  await site.ok("POST", `/items/${comment_id}/remove`, people.moderator);
  const offers = async ({ token }) => {
    const path = `/u/${people.member.username}?show=comments`;
    return (await site.call("GET", path, null, undefined, { cookie: `upwell=${token}` })).text.includes(
      `/app/delete/${comment_id}`,
    );
  };
  expect([await offers(people.member), await offers(people.moderator)]).toEqual([true, false]);
});
