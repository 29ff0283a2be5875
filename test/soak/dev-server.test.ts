import { parseResponse } from "hono/client";
import { afterAll, beforeAll, expect, test } from "vitest";
import { readSecret } from "../../cli/secrets.ts";
import { createClient } from "../../src/client.ts";
import { startServer, type Server } from "../support/server.ts";

// What a developer meets after `npm start`: wrangler dev, over real HTTP, through the typed client.

let server: Server;
beforeAll(async () => void (server = await startServer({ command: "dev", env: { ADMIN_TOKEN: "" } })));
afterAll(() => server.stop());

const EVENTUALLY = { timeout: 60_000, interval: 200 };

async function signUp(username: string) {
  const json = { username, password: "a long enough password" };
  const { token } = await parseResponse(createClient(server.url).accounts.$post({ json }));
  return createClient(server.url, { token });
}

async function feed(name: string, client = createClient(server.url)) {
  return (await parseResponse(client.r[":name"].$get({ param: { name }, query: { sort: "top", t: "all" } }))).posts;
}

test("the request that it prints returns the demo, which a restart does not repeat", async () => {
  const [, url] = /curl '(.+)'/.exec(server.log)!;
  expect((await (await fetch(url!)).json()).posts).toHaveLength(3);
  const demo = (await feed("breadmaking")).map(({ post_id }) => post_id);
  expect(demo).toHaveLength(4);
  await server.restart();
  expect((await feed("breadmaking")).map(({ post_id }) => post_id)).toEqual(demo);
  expect(await feed("upwell")).toHaveLength(2);
});

test("two people sign up, post, vote and reply, and everyone sees the result", async () => {
  const [author, reader, anyone] = [await signUp("author"), await signUp("reader"), createClient(server.url)];
  await parseResponse(author.subreddits.$post({ json: { name: "knots", description: "Bends and hitches" } }));
  const submit = (title: string) =>
    parseResponse(author.posts.$post({ json: { subreddit_id: "knots", title, kind: "text", body: "How?" } }));
  const { post_id } = await submit("Bowline");
  await submit("Reef knot");
  const standings = async () => (await feed("knots")).map(({ title, score }) => `${title} ${score}`);
  await expect.poll(standings, EVENTUALLY).toEqual(["Reef knot 1", "Bowline 1"]);

  const vote = { json: { item_id: post_id, item_type: "post", value: 1 } } as const;
  const twice = await Promise.all([reader.vote.$post(vote), reader.vote.$post(vote)]);
  expect(twice.map(({ status }) => status)).toEqual([202, 202]);
  expect(await feed("knots", reader)).toContainEqual(expect.objectContaining({ post_id, your_vote: 1 }));
  await expect.poll(standings, EVENTUALLY).toEqual(["Bowline 2", "Reef knot 1"]);

  const question = await parseResponse(reader.comments.$post({ json: { post_id, body: "Does it slip?" } }));
  await parseResponse(
    author.comments.$post({ json: { post_id, parent_id: question.comment_id, body: "Not under load." } }),
  );
  await expect
    .poll(() => parseResponse(anyone.posts[":id"].comments.$get({ param: { id: post_id } })), EVENTUALLY)
    .toMatchObject({ comments: [{ body: "Does it slip?", replies: [{ body: "Not under load." }] }] });

  // Karma arrives by way of the queue.
  await expect.poll(() => parseResponse(author.me.$get()), EVENTUALLY).toMatchObject({ karma: 1 });
  const operator = createClient(server.url, { token: readSecret(server.state, "ADMIN_TOKEN") });
  const tally = await parseResponse(operator.admin.items[":id"].tally.$get({ param: { id: post_id } }));
  expect(tally).toMatchObject({ ups: 2, downs: 0 });
});

test("a path parameter cannot lead the client to another route", async () => {
  const subreddit = createClient(server.url).r[":name"];
  const response = await subreddit.$get({ param: { name: "../health" } });
  expect(response.url).toContain("/api/v1/r/..%2Fhealth");
  expect(response.ok).toBe(false);
  expect(() => subreddit.$get({ param: { name: ".." } })).toThrow("cannot be");
});
