import { HOUR, SECOND } from "../../src/domain/time.ts";

export const NOTHING = {
  calls: 0,
  alarms: 0,
  queries: 0,
  rowsWritten: 0,
  rowsRead: 0,
  messages: 0,
  /** Summed over objects: the time that each had a call, an alarm or a timer pending. */
  awakeMs: 0,
  cronRuns: 0,
};

export type Counts = typeof NOTHING;

/** `a + b × times`, count by count. */
export function add(a: Counts, b: Counts, times = 1): Counts {
  const names = Object.keys(a) as (keyof Counts)[];
  return Object.fromEntries(names.map((name) => [name, a[name] + b[name] * times])) as Counts;
}

export const MONTH = 30 * 24 * HOUR;

/** Dollars for one of each, on the Workers Paid plan. An awake object is billed for 128 MB. */
const PRICE = { request: 0.3e-6, call: 0.15e-6, rowWritten: 1e-6, rowRead: 1e-9, message: 1.2e-6, gbSecond: 12.5e-6 };
const OBJECT_GB = 0.128;

export const PLAN_DOLLARS = 5;
/** What the plan includes each month. Rows are the objects' allowance alone, though D1 has one too. */
export const INCLUDED = {
  requests: 10e6,
  calls: 1e6,
  rowsWritten: 50e6,
  rowsRead: 25e9,
  messages: 1e6 / 3,
  duration: 400_000,
};

export type Bill = typeof INCLUDED;

/** Dollars by line of the bill, for `requests` that used `used` between them. */
export function bill(used: Counts, requests: number, included?: Bill): Bill {
  const over = (line: keyof Bill, amount: number): number => Math.max(0, amount - (included?.[line] ?? 0));
  return {
    requests: over("requests", requests) * PRICE.request,
    calls: over("calls", used.calls + used.alarms) * PRICE.call,
    rowsWritten: over("rowsWritten", used.rowsWritten) * PRICE.rowWritten,
    rowsRead: over("rowsRead", used.rowsRead) * PRICE.rowRead,
    messages: over("messages", used.messages) * PRICE.message,
    duration: over("duration", (used.awakeMs / SECOND) * OBJECT_GB) * PRICE.gbSecond,
  };
}

export const total = (lines: Bill): number => Object.values(lines).reduce((sum, dollars) => sum + dollars, 0);
