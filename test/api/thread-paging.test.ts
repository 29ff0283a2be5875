import { describe, expect, test } from "vitest";
import { COMMENT_SORTS } from "../../src/domain/ranking.ts";
import { formatRange } from "../../src/domain/reply-ranges.ts";
import { HOUR, MINUTE, SECOND } from "../../src/domain/time.ts";
import { POST_SCHEMA } from "../../src/durable-objects/post/schema.ts";
import { Sql } from "../../src/durable-objects/shared/sql.ts";
import { seeded } from "../support/api.ts";
import { env, evictDurableObject, runInDurableObject } from "../support/runtime.ts";
import { pass, rowsIn, site, stopClock } from "../support/site.ts";
import { costOf, plant, readAll, SHAPES, voteOf } from "../support/threads.ts";

stopClock();

const many = <Item>(length, shape = (_i) => ({}) as Item) => Array.from({ length }, (_, i) => shape(i));
const rowsOf = (stub) =>
  rowsIn(stub, "SELECT item, item AS new, parent, depth, state, hidden, best, top, controversial FROM comments");
const holdsLife = (rows, { item, state }) =>
  state === "live" || rows.some((reply) => reply.parent === item && holdsLife(rows, reply));

describe.each(Object.keys(SHAPES))("a %s", (shape) => {
  test.each(COMMENT_SORTS)("by %s gives each comment once, under votes, replies and removals", async (sort) => {
    const random = seeded(31 * shape.length + sort.length);
    const parentOf = (i) => (i < 3 || random(2) ? null : random(Math.min(i, 8)));
    const thread = await plant(many(45, (i) => ({ parent: parentOf(i), ups: random(3), downs: random(2) })));
    const first = await rowsOf(thread.stub);
    const depths = new Map(first.map(({ item, depth }) => [item, depth]));
    const any = () => [...depths.keys()][random(depths.size)];
    const [touched, deadline] = [new Set(), Date.now() + 10 * MINUTE];

    const seen = await readAll(shape, thread.post, `sort=${sort}&limit=6`, async () => {
      await thread.vote(many(1 + random(40), () => [any(), voteOf(random(2) ? 1 : -1)]));
      const item = any();
      if (random(2)) {
        depths.set(await thread.reply(item, depths.get(item) + 1), depths.get(item) + 1);
      } else {
        await thread.change(item, touched.has(item) ? "restore" : "remove");
        touched.add(item);
      }
      if (random(5) === 0) await evictDurableObject(thread.stub);
      await pass(Math.min(MINUTE, deadline - Date.now()));
    });

    expect(new Set(seen).size).toBe(seen.length);
    const stayed = new Set(first.map(({ item }) => item)).difference(touched);
    expect(stayed.difference(new Set(seen))).toEqual(new Set());
    const last = await rowsOf(thread.stub);
    expect(last.map(({ hidden }) => !hidden)).toEqual(last.map((row) => holdsLife(last, row)));

    // A flat thread keeps all of its first order. A tree's top level does, and its tokens may start afresh.
    const below = (parent) =>
      first
        .filter((row) => row.parent === parent)
        .sort((a, b) => b[sort] - a[sort] || b.item - a.item)
        .flatMap(({ item }) => [item, ...below(item)]);
    const isPinned = (item) => stayed.has(item) && (shape === "flat" || (shape === "tree" && depths.get(item) === 0));
    expect(seen.filter(isPinned)).toEqual(below(0).filter(isPinned));
  });

  test("reads no more for 1,500 dead comments, and shows none", async () => {
    const dead = many(1500, (i) => ({ state: i % 2 ? "deleted" : "removed", parent: i % 3 ? i : null, ups: 5 }));
    const [alone, buried] = [await plant([{}]), await plant([{}, ...dead])];
    const [without, among] = [
      await costOf(() => SHAPES[shape](alone.post, "")),
      await costOf(() => SHAPES[shape](buried.post, "")),
    ];
    expect(among.result).toMatchObject({ items: [buried.items[0]], cursors: [] });
    expect(among.read).toBeLessThanOrEqual(without.read + 2);
  });

  test("bounds every page of a chain 1,000 deep", async () => {
    const { post, items } = await plant(many(1000, (i) => ({ parent: i ? i - 1 : null })));
    const start = shape === "flat" ? (await SHAPES.flat(post, "limit=990")).cursors[0] : "";
    const { read, result } = await costOf(() => SHAPES[shape](post, "limit=500", start));
    expect(result.items).toEqual(shape === "flat" ? items.slice(990) : items.slice(0, 10));
    expect(read).toBeLessThan(shape === "flat" ? 6000 : 100);
  });
});

test("a flat thread goes on after its last comment is voted down", async () => {
  const { post, items, vote } = await plant(many(10));
  const first = await SHAPES.flat(post, "limit=3");
  await vote([[first.items[2], voteOf(-1)]]);
  expect(await SHAPES.flat(post, "", first.cursors[0])).toMatchObject({
    items: items.toReversed().slice(3),
    cursors: [],
  });
});

test("a first page that was cached for hours still pins its order for ten minutes", async () => {
  const { post, items, vote } = await plant(many(260));
  const raise = (from, to) => vote(items.slice(from, to).map((item) => [item, voteOf(1)]));
  await raise(200, 260);
  const old = await SHAPES.tree(post, "");
  await pass(5 * HOUR);
  const first = await SHAPES.tree(post, "");
  expect(first.cursors).toEqual(old.cursors);
  for (let round = 0; round < 3; round++) {
    await raise(5 * round, 5 * round + 40);
    await pass(200 * SECOND);
  }
  expect([...first.items, ...(await SHAPES.tree(post, "", first.cursors[0])).items]).toEqual(items.toReversed());
});

test("an expired cursor goes on in the present order", async () => {
  const { post, items, vote, stub } = await plant(many(40));
  const { cursors } = await SHAPES.flat(post, "sort=top&limit=1");
  for (const value of [1, -1]) {
    await pass(HOUR);
    await vote(items.map((item) => [item, voteOf(value)]));
  }
  expect(await rowsIn(stub, "SELECT name FROM facts WHERE name LIKE 'moves:%'")).toHaveLength(1);
  expect((await SHAPES.flat(post, "", cursors[0])).items).toEqual(items.toReversed().slice(1));
});

test.each([1, -1])("a later page costs about what the first does, after 2,000 comments move by %i", async (value) => {
  const { post, items, vote, stub } = await plant(many(2000));
  const first = await costOf(() => SHAPES.tree(post, "sort=top"));
  for (let from = 0; from < 2000; from += 250)
    await vote(items.slice(from, from + 250).map((item) => [item, voteOf(value)]));
  await evictDurableObject(stub);
  const seen = [...first.result.items];
  for (let [cursor] = first.result.cursors; cursor;) {
    const { read, written, result } = await costOf(() => SHAPES.tree(post, "sort=top", cursor));
    expect([read < 3 * first.read, written]).toEqual([true, 0]);
    seen.push(...result.items);
    [cursor] = result.cursors;
  }
  expect(seen).toEqual(items.toReversed());
});

test("keeping the order costs a vote no row, and a large batch one", async () => {
  const { items, vote } = await plant(many(100));
  const written = async (some) => (await costOf(() => vote(some.map((item) => [item, voteOf(1)])))).written;
  // The log, the comment and its two index entries; then the post's progress.
  expect(await written(items.slice(0, 1))).toBe(4 + 1);
  expect(await written(items)).toBe(400 + 1 + 1);
  await pass(HOUR);
  expect(await written(items)).toBe(400 + 1 + 1);
});

test("a placeholder stays only while a live reply is below it, or when it is asked for by id", async () => {
  const { post, items, change } = await plant([{ state: "deleted" }, { parent: 0, state: "removed" }, { parent: 1 }]);
  const shown = async () => [
    await readAll("tree", post, ""),
    await readAll("flat", post, ""),
    await readAll("dialect", post, ""),
  ];
  expect(await shown()).toEqual([items, items, items]);
  await change(items[2], "remove");
  expect(await shown()).toEqual([[], [], []]);
  expect(await site.ok("GET", `/comments/${items[0]}${post}`)).toMatchObject({ state: "deleted" });
  expect((await SHAPES.dialect(post, `comment=${items[1]}${post}`)).items).toEqual([items[1]]);
  await change(items[2], "restore");
  expect(await shown()).toEqual([items, items, items]);
});

test("the upgrade from version 1 hides the same comments", async () => {
  const random = seeded(7);
  await runInDurableObject(env.POST.getByName("version-1"), (_, { storage }) => {
    const old = new Sql(storage, POST_SCHEMA.slice(0, 1));
    old.create();
    for (let item = 1; item <= 100; item++) {
      old.run(
        `INSERT INTO comments (item, parent, state, depth, best, top, controversial, shown, locked, created_at, missing,
          base_ups, base_downs) VALUES (?, ?, ?, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)`,
        item,
        random(item),
        ["live", "deleted", "removed", "deleted"][random(4)],
      );
    }
    const rows = new Sql(storage, POST_SCHEMA).all("SELECT * FROM comments");
    expect(rows.map(({ hidden }) => !hidden)).toEqual(rows.map((row) => holdsLife(rows, row)));
    expect(new Set(rows.filter(({ state }) => state !== "live").map(({ hidden }) => hidden))).toEqual(new Set([0, 1]));
  });
});

test("morechildren reads about a page, however its ranges repeat or overlap", async () => {
  const { post } = await plant(many(199));
  const range = (above) => formatRange({ parent: 0, above, upTo: 2 ** 53 - 1, except: [] });
  const ask = (ranges) => costOf(() => SHAPES.dialect(post, "", ranges.join()));
  const once = await ask([range(0)]);
  const repeated = await ask(many(3000, () => range(1)));
  expect([repeated.read, repeated.result.items]).toEqual([expect.toSatisfy((n) => n <= once.read), once.result.items]);
  expect((await ask(many(100, range))).read).toBeLessThan(once.read + 2200);
  const tooMany = await site.call("GET", `/api/morechildren?link_id=t3_${post}&children=${many(101, range).join()}`);
  expect(tooMany.json.json.errors).toHaveLength(1);
});

test("the dialect lists a bounded number of ids for many wide branches, and ranges give the rest", async () => {
  const { post, items } = await plant(many(4008, (i) => ({ parent: i < 8 ? null : i % 8, ups: i < 8 ? 9 : 1 })));
  const { read, result } = await costOf(() => SHAPES.dialect(post, ""));
  expect(read).toBeLessThan(3500);
  expect(result.cursors).toHaveLength(8);
  expect((await readAll("dialect", post, "")).sort((a, b) => a - b)).toEqual(items);
});
