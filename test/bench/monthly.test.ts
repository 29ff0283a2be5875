import { expect, test } from "vitest";
import { bill, INCLUDED, NOTHING, total } from "../../bench/edge/counts.ts";
import { countsAt, monthOf } from "../../bench/edge/monthly.ts";

const site = (users, vote) => ({
  users,
  cron: NOTHING,
  each: { "Vote on a post": { ...NOTHING, ...vote }, "Vote on a comment": { ...NOTHING, ...vote } },
});
const sites = [site(1000, { rowsWritten: 20 }), site(100_000, { rowsWritten: 4 })];

test("an object that is always awake costs $4.15 a month", () => {
  expect(total(bill({ ...NOTHING, awakeMs: 30 * 86_400_000 }, 0))).toBeCloseTo(4.15, 2);
});

test("each allowance covers its own line of the bill only", () => {
  expect(total(bill({ ...NOTHING, rowsWritten: 53e6 }, 1e6, INCLUDED))).toBeCloseTo(3);
});

test("a size is priced between its measured neighbours, and never below the largest", () => {
  const rows = (users) => countsAt(users, sites, ({ each }) => each["Vote on a post"]).rowsWritten;
  expect([10, 1000, 10_000, 100_000, 50e6].map(rows)).toEqual([20, 20, 12, 4, 4]);
});

test("a month holds every request, and the expiry of votes where shards would fill", () => {
  // 900,000 votes at $20.30 a million, and 126,000 front pages at $0.30.
  expect(monthOf(1000, sites)).toMatchObject({
    Prices: "measured",
    Votes: "$18",
    "Front pages": "$0.04",
    "Cron, and expiring votes": "$0.00",
  });
  expect(monthOf(1e6, sites)).toMatchObject({ Prices: "extrapolated", "Cron, and expiring votes": "$900" });
});
