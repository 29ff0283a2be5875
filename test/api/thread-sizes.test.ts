import { expect, onTestFinished, test, vi } from "vitest";
import { MAX_REPLY_BYTES } from "../../src/domain/content.ts";
import { site, stopClock } from "../support/site.ts";
import { plant, readAll, SHAPES } from "../support/threads.ts";

stopClock();

const bytesOf = ({ status, text }) => (status === 200 ? Buffer.byteLength(text) : Infinity);
const filled = (unit, length) => unit.repeat(length / unit.length);

test.each([
  ["quotes", '"', 10_000, 220],
  ["control characters", "\u0001", 10_000, 80],
  ["addresses", "a@b.co ", 10_000, 60],
  ["ampersands", "&", 200_000, 5],
  ["control characters", "\u0001", 200_000, 4],
  ["emoji", "😀", 400_000, 6],
])("no response passes the bound, for comments of %s (%j, %i long)", async (_name, unit, length, count) => {
  const body = filled(unit, length);
  const { name, post, items, founder } = await plant(Array(count).fill({ body }), {
    body,
    title: filled("\u0001a", 1000),
  });
  const ids = items.slice(0, 20).map((item) => `id=${item}${post}`);
  const replies = [
    ...(await Promise.all(Object.values(SHAPES).map((read) => read(post, "limit=1000")))).map((page) => {
      expect(page.items.length).toBeGreaterThan(0);
      expect(page.cursors).toHaveLength(page.items.length < count ? 1 : 0);
      return page.reply;
    }),
    await site.call("GET", `/r/${name}/comments/${post}`, null, undefined, { cookie: `upwell=${founder.token}` }),
    await site.call("GET", `/r/${name}/comments/${post}/_/${items[0]}${post}`),
    await site.call("GET", `/app/arrivals/${post}?${ids.join("&")}`),
  ];
  for (const reply of replies) expect(bytesOf(reply)).toBeLessThanOrEqual(MAX_REPLY_BYTES);
});

test.each(Object.keys(SHAPES))("a %s that is cut short by size still gives each comment once", async (shape) => {
  const body = filled("\u0001", 150_000);
  const { post, items } = await plant([null, 0, 0, 1, null, 4].map((parent) => ({ parent, body })));
  const between = vi.fn<() => Promise<void>>();
  expect((await readAll(shape, post, "", between)).sort((a, b) => a - b)).toEqual(items);
  expect(between.mock.calls.length).toBeGreaterThan(1);
});

test("a full page of long ordinary comments is not cut short", async () => {
  const body = "Some words, with a [link](https://example.com/a) and *stress*. "
    .padEnd(250, "and more words ")
    .repeat(4);
  const { post } = await plant(Array(200).fill({ body }));
  for (const read of Object.values(SHAPES)) expect((await read(post, "")).items).toHaveLength(200);
});

test("a live frame leaves out text that is large once encoded, and says so", async () => {
  const body = filled("\u0001", 25_000);
  const { stub, items, change } = await plant([{ body }], { body });
  const { webSocket } = await stub.fetch("https://post/", { headers: { upgrade: "websocket" } });
  const heard = [];
  webSocket.accept();
  webSocket.addEventListener("message", ({ data }) => void heard.push(JSON.parse(data)));
  onTestFinished(() => webSocket.close());
  for (const item of [0, items[0]]) await change(item, "lock");
  expect(await vi.waitUntil(() => heard[0], 30_000)).toMatchObject({ post: null, comments: [], partial: true });
});
