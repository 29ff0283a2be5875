import { expect } from "vitest";
import { unique } from "../support/api.ts";
import { draft, sendVote } from "./community.ts";
import { type Item, type Model, type Person, recordVote, voteOf } from "./model.ts";
import { pick } from "../../bench/random.ts";

export interface Scene {
  site;
  model: Model;
  random: () => number;
  startedAt: number;
  founder: Person;
  /** Joins, leaves and is banned. Its standing varies, so it casts no vote. */
  guest: Person;
  /** Runs `read` with the faults switched off. */
  calmly: <Result>(read: () => Promise<Result>) => Promise<Result>;
  /** Requests that got a 503, to send again once the faults end. */
  unanswered: (() => Promise<{ status: number }>)[];
}

/** A fault gives a 503. Anything else must be success or one of the request's own refusals. */
export function outcomeOf(reply, ...refusals: number[]): "done" | "refused" | "unknown" {
  if (reply.status < 300) return "done";
  expect([503, ...refusals], reply.text).toContain(reply.status);
  return reply.status === 503 ? "unknown" : "refused";
}

/**
 * The value after a request to change `before` into `after`. After a 503 the client gives up, so that no retry can
 * mend a copy, and the fact's owner says which of the two stands.
 */
export async function valueAfter<Value>(
  scene: Scene,
  outcome: string,
  before: Value,
  after: Value,
  ask: () => Promise<Value>,
) {
  if (outcome !== "unknown") return outcome === "done" ? after : before;
  const stands = (await scene.calmly(ask)) ?? before;
  expect([before, after]).toContainEqual(stands);
  return stands;
}

/** For requests that are meant to be sent until they are answered. */
export async function insist(scene: Scene, send: () => Promise<{ status: number }>) {
  for (let attempt = 0; attempt < 3; attempt++) {
    const reply = await send();
    if (outcomeOf(reply) === "done") return reply;
  }
  const reply = await scene.calmly(send);
  expect(outcomeOf(reply)).toBe("done");
  return reply;
}

const pathOf = ({ id, post }: Item) => `/api/v1/${id === post ? "posts" : "comments"}/${id}`;
const someone = ({ random, model }: Scene): Person =>
  pick(
    random,
    model.people.filter(({ deleted }) => !deleted),
  );
const something = ({ random, model }: Scene): Item => pick(random, random() < 0.4 ? model.posts : model.items);

export async function vote(scene: Scene) {
  const [person, item, value] = [someone(scene), something(scene), pick(scene.random, [1, 1, 0, -1])];
  // Sometimes a double tap.
  const taps = scene.random() < 0.2 ? [value, value] : [value];
  const replies = await Promise.all(taps.map(() => sendVote(scene.site, person, item, value)));
  const outcomes = replies.map((reply) => outcomeOf(reply, 404));
  const outcome = ["done", "unknown", "refused"].find((kind) => outcomes.includes(kind));
  const ask = async () => (await scene.site.call("GET", pathOf(item), person)).json.your_vote;
  recordVote(item, person, await valueAfter(scene, outcome, voteOf(item, person), value, ask));
}

async function create(scene: Scene, parent?: Item) {
  const subreddit = parent?.subreddit ?? pick(scene.random, scene.model.subreddits.slice(0, 2)).name;
  const send = draft(scene.site, scene.model, someone(scene), subreddit, parent);
  const sendOnce = async () => outcomeOf(await send(), ...(parent ? [400, 404] : []));
  if ((await sendOnce()) === "unknown" && (scene.random() < 0.5 || (await sendOnce()) === "unknown")) {
    scene.unanswered.push(send);
  }
}

async function change(scene: Scene, item: Item, request: Promise<unknown>, changes: Partial<Item>) {
  const outcome = outcomeOf(await request, 404, 409);
  const { state, body } = item;
  const after = state === "deleted" ? { state, body } : { state, body, ...changes };
  const ask = async () => {
    const { json } = await scene.site.call("GET", pathOf(item), scene.site.admin);
    return json.state && { state: json.state, body: json.body ?? body };
  };
  Object.assign(item, await valueAfter(scene, outcome, { state, body }, after, ask));
}

async function revise(scene: Scene) {
  const item = something(scene);
  if (!item.author || item.author.deleted) return;
  const body = unique("Edit ");
  await (scene.random() < 0.7
    ? change(scene, item, scene.site.call("PATCH", pathOf(item), item.author, { body }), { body })
    : change(scene, item, scene.site.call("DELETE", pathOf(item), item.author), { state: "deleted" }));
}

async function moderate(scene: Scene) {
  const { site, founder } = scene;
  const item = something(scene);
  const [action, state] = item.state === "removed" ? ["restore", "live"] : ["remove", "removed"];
  const send = (who) => site.call("POST", `/api/v1/items/${item.id}/${action}`, who);
  const byOperator = item.takenDown || scene.random() < 0.4;
  if (item.takenDown && item.state === "removed") expect(outcomeOf(await send(founder), 403)).not.toBe("done");
  await change(scene, item, send(byOperator ? site.admin : founder), { state });
  // A restore that failed leaves the removal whose it was.
  item.takenDown = item.state === "removed" && (action === "remove" ? byOperator : item.takenDown);
}

async function voidAccount(scene: Scene) {
  const person = someone(scene);
  const route = `/api/v1/admin/accounts/${person.username}/${person.voided ? "restore" : "void"}`;
  await insist(scene, () => scene.site.call("POST", route, scene.site.admin));
  person.voided = !person.voided;
}

async function deleteAccount(scene: Scene) {
  if (scene.unanswered.length > 0 || scene.model.people.some(({ deleted }) => deleted)) return;
  const person = someone(scene);
  const outcome = outcomeOf(await scene.site.call("DELETE", "/api/v1/me", person), 401);
  const ask = async () => (await scene.site.call("GET", "/api/v1/me", person)).status === 401;
  // A 401 answers a repeat of the deletion that has just succeeded.
  person.deleted = await valueAfter(scene, outcome === "done" ? outcome : "unknown", false, true, ask);
}

async function toggle(scene: Scene, set: Set<Person>, who: Person, route: string, on: string, ask) {
  const had = set.has(scene.guest);
  const outcome = outcomeOf(await scene.site.call(had ? "DELETE" : on, `/api/v1${route}`, who));
  if (await valueAfter(scene, outcome, had, !had, ask)) set.add(scene.guest);
  else set.delete(scene.guest);
}

function subscribe(scene: Scene) {
  const { name, members } = pick(scene.random, scene.model.subreddits.slice(0, 2));
  const ask = async () =>
    (await scene.site.call("GET", "/api/v1/me/subscriptions", scene.guest)).text.includes(`"${name}"`);
  return toggle(scene, members, scene.guest, `/subreddits/${name}/subscribe`, "POST", ask);
}

function ban(scene: Scene) {
  const { name, banned } = scene.model.subreddits[0];
  const ask = async () => (await scene.site.ok("GET", `/subreddits/${name}/bans`, scene.founder)).bans.length > 0;
  return toggle(scene, banned, scene.founder, `/subreddits/${name}/bans/${scene.guest.username}`, "PUT", ask);
}

async function describe(scene: Scene) {
  const subreddit = scene.model.subreddits[0];
  const description = unique("About ");
  await insist(scene, () =>
    scene.site.call("PATCH", `/api/v1/subreddits/${subreddit.name}`, scene.founder, { description }),
  );
  subreddit.description = description;
}

async function found(scene: Scene) {
  const [name, description] = [unique("Topic"), "New"];
  const outcome = outcomeOf(await scene.site.call("POST", "/api/v1/subreddits", scene.guest, { name, description }));
  const ask = async () => (await scene.site.call("GET", `/api/v1/subreddits/${name}`)).status === 200;
  if (await valueAfter(scene, outcome, false, true, ask)) {
    scene.model.subreddits.push({ name, description, members: new Set([scene.guest]), banned: new Set() });
  }
}

async function importThread(scene: Scene) {
  const { name: subreddit } = scene.model.subreddits[1];
  const baseline = { ups: 7, downs: 2 };
  const writing = { author: null, body: "Old", created_at: new Date(scene.startedAt).toISOString(), ...baseline };
  const comments = [{ source_id: "reply", parent_source_id: null, ...writing }];
  const threads = [
    { source_id: unique("source"), subreddit_id: subreddit, title: "Old", kind: "text", ...writing, comments },
  ];
  const { json } = await insist(scene, () =>
    scene.site.call("POST", "/api/v1/admin/import", scene.site.admin, { threads }),
  );
  const [{ post_id: post, comments: ids }] = json.threads;
  for (const id of [post, ids.reply]) scene.model.add({ id, post, subreddit, author: null, body: "Old", baseline });
}

const post = (scene: Scene) => create(scene);
const comment = (scene: Scene) => create(scene, something(scene));

/** What people do, each as often as its weight says. */
export const ACTIONS = Object.entries({
  22: [vote],
  6: [comment],
  4: [revise],
  2: [post, moderate],
  1: [voidAccount, deleteAccount, subscribe, ban, describe, found, importThread],
}).flatMap(([weight, actions]) => Array.from({ length: Number(weight) }, () => actions).flat());
