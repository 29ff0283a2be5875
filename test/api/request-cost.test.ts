import { createExecutionContext } from "cloudflare:test";
import { expect, test, vi } from "vitest";
import worker from "../../src/worker.ts";
import { env } from "../support/runtime.ts";
import { settle, site, stopClock } from "../support/site.ts";

stopClock();

const serve = (request) => worker.fetch(request, env, createExecutionContext());

test("a cached feed reads nothing about the connection, and never opens its reply's headers", async () => {
  const { name, founder } = await site.subreddit();
  await site.post(founder, name);
  await settle();
  const url = `https://upwell.test/api/v1/r/${name}`;
  await serve(new Request(url));

  const request = new Request(url, { headers: { "cf-connecting-ip": "192.0.2.1", "x-device-id": "phone" } });
  const [get, cf] = [vi.spyOn(request.headers, "get"), vi.spyOn(request, "cf", "get")];
  const opened = vi.spyOn(Response.prototype, "headers", "get");
  const reply = await serve(request);
  const timesOpened = opened.mock.calls.length;
  opened.mockRestore();

  expect((await reply.json()).posts).toHaveLength(1);
  // A request that is sampled for the log reads its id too.
  expect(get.mock.calls.flat().filter((header) => header !== "cf-ray")).toEqual(["authorization", "if-none-match"]);
  expect([cf.mock.calls.length, timesOpened]).toEqual([0, 0]);
});

test("a preflight is not stored by shared caches", async () => {
  const { status, headers } = await site.call("OPTIONS", "/api/v1/vote");
  expect([status, headers.get("cache-control")]).toEqual([204, "no-store"]);
});
