import { expect, test } from "vitest";
import { tickOf } from "../../src/domain/time.ts";
import { readFront } from "../../src/durable-objects/ranking/front.ts";
import { RANKING_SCHEMA } from "../../src/durable-objects/ranking/schema.ts";
import { readSlice } from "../../src/durable-objects/ranking/slices.ts";
import { RankingStore } from "../../src/durable-objects/ranking/store.ts";
import { Sql } from "../../src/durable-objects/shared/sql.ts";
import { env, runInDurableObject } from "../support/runtime.ts";

test("a trimmed ranking of version 1 keeps its cards and its cursors' order, and asks to be refilled", () =>
  runInDurableObject(env.POST.getByName("unused"), (_, { storage }) => {
    const now = Date.now();
    const tick = tickOf(now) - 60;
    const old = new Sql(storage, RANKING_SCHEMA.slice(0, 1));
    old.create();
    old.run(`WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 2000)
      INSERT INTO cards SELECT i, 1, 0, 1, 5, i, i, 0, i, 0, i, 0, 0, NULL, '{"post_id":"' || i || '","subreddit_id":"Sub' || (i % 9) || '"}' FROM n`);
    old.run("INSERT INTO moves VALUES (?, ?, '[[7,9000,9000,0,9000]]')", tick % 720, tick);
    const floors = { new: 5, hot: 5, top: Array(6).fill(5), controversial: Array(6).fill(null) };
    old.run("INSERT INTO facts VALUES ('site', ?)", JSON.stringify({ since: 123, floors }));

    const store = new RankingStore(storage, "all");
    const topAt = (at) =>
      readSlice(store, { sort: "top", window: "all", tick: at, after: null, count: 2 }, now).map(({ id }) => id);
    expect([topAt(tick), topAt(tick + 1)]).toEqual([
      [7, 2000],
      [2000, 1999],
    ]);
    const front = { subreddits: ["sub7"], sort: "top", window: "all", tick, after: null, count: 2 };
    expect(readFront(store, front, now).map(({ id }) => id)).toEqual([7, 1996]);
    expect(store.site.value).toEqual({ since: 123, floors: null });
    expect(store.isRefilling).toBe(true);
  }));
