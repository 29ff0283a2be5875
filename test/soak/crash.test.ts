import { globSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { expect, onTestFinished, test, vi } from "vitest";
import { pick, seeded } from "../../bench/random.ts";
import { MINUTE, SECOND } from "../../src/domain/time.ts";
import { castVote, draft, foundCommunity } from "../faults/community.ts";
import { expectDatabase, expectServed } from "../faults/copies.ts";
import type { Item, Model, Person } from "../faults/model.ts";
import { clientOf, sleep, unique } from "../support/api.ts";
import { startServer } from "../support/server.ts";

const KILLS = 20;
const UNLIMITED = "100000, 1000/s";

/** Reads the server's D1 file directly, since a request could wake an object and so help it to catch up. */
function selectFrom(state: string) {
  const [file] = globSync(`${state}/v3/d1/*/*.sqlite`).filter((name) => !name.endsWith("metadata.sqlite"));
  return async (query: string, ...bindings) => {
    using database = new DatabaseSync(file, { readOnly: true });
    return database
      .prepare(query)
      .all(...bindings)
      .map((row) => ({ ...row }));
  };
}

/** One person's next request. It records itself in the model if it is acknowledged. */
function nextRequest(site, model: Model, person: Person, random: () => number) {
  const roll = random();
  const item: Item = pick(random, random() < 0.5 ? model.posts : model.items);
  if (roll < 0.01 && model.posts.length < 40) return draft(site, model, person, pick(random, model.subreddits).name);
  if (roll < 0.06) return draft(site, model, person, item.subreddit, item);
  if (roll < 0.2) return () => site.call("GET", `/api/v1/r/${item.subreddit}`, person);
  const own: Item | undefined = pick(
    random,
    model.items.filter(({ author }) => author === person),
  );
  if (roll < 0.24 && own) {
    const path = `/api/v1/${own.id === own.post ? "posts" : "comments"}/${own.id}`;
    const deletes = own.id !== own.post && random() < 0.3;
    const changes = deletes ? { state: "deleted" } : { body: unique("Edit ") };
    return async () => {
      const reply = await (deletes ? site.call("DELETE", path, person) : site.call("PATCH", path, person, changes));
      if (reply.status < 300) Object.assign(own, changes);
      return reply;
    };
  }
  const value = pick(random, [1, 1, 0, -1]);
  return () => castVote(site, person, item, value);
}

test(`every acknowledged write is there once after ${KILLS} kills under load`, { timeout: 10 * MINUTE }, async () => {
  const limits = { LIMIT_VOTES: UNLIMITED, LIMIT_COMMENTS: UNLIMITED, LIMIT_CHANGES: UNLIMITED };
  const server = await startServer({ vars: { ACCOUNT_SHARDS: "2", ...limits } });
  onTestFinished(() => server.stop());
  const site = clientOf(server);
  const { model, members } = await foundCommunity(site, Date.now(), { subreddits: 3, members: 12 });
  for (const { name } of model.subreddits) await draft(site, model, members[0], name)();

  const counts = { acknowledged: 0, cutOff: 0 };
  const dice = new Map(members.map((person, i) => [person, seeded(i)]));
  // A request that the kill cut off is the first that its client sends next, with the same key.
  const unanswered = new Map<Person, () => Promise<{ status: number; text: string }>>();
  async function act(person: Person): Promise<boolean> {
    const send = unanswered.get(person) ?? nextRequest(site, model, person, dice.get(person));
    unanswered.set(person, send);
    const reply = await send().catch(() => null);
    if (!reply) return false;
    if (reply.status === 503) return sleep(100).then(() => true);
    expect([200, 201, 202, 204, 404], reply.text).toContain(reply.status);
    if (reply.status > 200 && reply.status < 300) counts.acknowledged++;
    return unanswered.delete(person);
  }

  const random = seeded(KILLS);
  for (let kill = 1; kill <= KILLS; kill++) {
    const enough = counts.acknowledged + 20;
    const load = members.map(async (person) => {
      while (await act(person));
      counts.cutOff++;
    });
    await vi.waitUntil(() => counts.acknowledged >= enough, { timeout: MINUTE, interval: 5 });
    // Long enough, now and then, to land inside a relay or a write to D1.
    await sleep(random() * (kill % 5 === 0 ? 6 : 1) * SECOND);
    await server.kill();
    await Promise.all(load);
    await server.restart();
  }
  for (const person of members) while (unanswered.has(person)) expect(await act(person)).toBe(true);
  // With the last writes still in the outboxes. From here on, only alarms can finish the work.
  await server.restart();

  const patiently = { timeout: 2 * MINUTE, interval: SECOND };
  await vi.waitFor(() => expectServed(site, model), patiently);
  // D1's totals are written hourly, or when their posts are checked.
  for (const parts = model.subreddits.map(({ name }) => ({ of: "cards", name })); parts.length > 0;)
    parts.push(...(await site.ok("POST", "/admin/verify", site.admin, { part: parts.pop(), repair: false })).next);
  await vi.waitFor(() => expectDatabase(selectFrom(server.state), model), patiently);
  console.log(`${counts.acknowledged} writes were acknowledged, and ${counts.cutOff} requests were cut off`);
});
