import { expect, test } from "vitest";
import { Lanes } from "../../src/durable-objects/shared/lanes.ts";

const batch = { events: ["vote"], since: 0 };
const first = { firstRow: 0, isFollowUp: false };
const names = (lanes) => lanes.map(({ name }) => name);

test("under load, lanes are spread over the period and none waits longer", () => {
  const lanes = new Lanes();
  for (let i = 0; i < 50; i++) lanes.add(`topic${i}`, batch, first, 1000, 10_000);
  const perStep = Array.from({ length: 10 }, (_, step) => {
    const started = lanes.start(10_250 + 250 * step);
    for (const lane of started) lanes.end(lane);
    return started.length;
  });
  expect([lanes.isIdle, Math.max(...perStep) <= 10]).toEqual([true, true]);
});

test("a lane does not start again until it has ended, and holds back the rows that it came from", () => {
  const lanes = new Lanes();
  lanes.add("slow", batch, first, 0, 0);
  const [slow] = lanes.start(0);
  for (const name of ["slow", "other"]) lanes.add(name, batch, { ...first, firstRow: 1 }, 0, 0);
  expect([names(lanes.start(0)), lanes.firstRow]).toEqual([["other"], 0]);
  lanes.end(slow);
  expect([names(lanes.start(0)), lanes.firstRow]).toEqual([["slow"], 1]);
});
