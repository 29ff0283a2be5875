import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { sampleTraffic, usualTraffic } from "../../../src/domain/integrity/traffic-baseline.ts";
import { scoreOf } from "../../../src/domain/integrity/score.ts";
import { faceValue } from "../../../src/domain/integrity/tally.ts";
import { addToGroup, totalWeight } from "../../../src/domain/integrity/weights.ts";
import { MINUTE, SECOND } from "../../../src/domain/time.ts";
import { crowd, NO_RULINGS, NOW, QUIET, score, tallyOf } from "./votes.ts";

const over = (cap, votes) => cap + Math.log(1 + votes - cap);
const onOneNetwork = { voter: () => ({ network: "campus" }) };

describe("caps", () => {
  test.each([
    ["visitor", 1, 5 + 8],
    ["visitor", -1, 2 + 4],
    ["newcomer", 1, 3 + 2],
    ["newcomer", -1, 1 + 2],
  ])("1,000 %ss voting %i beside 8 regulars are capped at %i", (standing, value, cap) => {
    const { ups, downs, shown } = score([...crowd(8, "regular", { value }), ...crowd(1000, standing, { value })]);
    expect(ups + downs).toBeCloseTo(8 + over(cap, 1000));
    expect(shown).toBe(1008 * value);
  });

  test("one device is capped at 1, regulars or not", () => {
    expect(score(crowd(30, "regular", { voter: () => ({ device: "phone" }) })).ups).toBeCloseTo(over(1, 30));
  });

  test("one network is capped by everyone else, whose votes it cannot touch", () => {
    const others = [...crowd(96, "regular"), ...crowd(4, "newcomer")];
    expect(score([...others, ...crowd(80, "visitor", onOneNetwork)]).ups).toBeCloseTo(100 + over(28, 80));
  });

  test("a network is not capped where it is usual", () => {
    const sample = () => sampleTraffic(tallyOf(crowd(9, "visitor", onOneNetwork)).traffic);
    const log = [...crowd(20, "regular"), ...crowd(20, "visitor", onOneNetwork)];
    expect(score(log, { usual: usualTraffic(Array.from({ length: 5 }, sample)) }).ups).toBe(40);
    expect(score(log, { usual: usualTraffic(Array.from({ length: 4 }, sample)) }).ups).toBeLessThan(31);
  });

  test("pioneers count at 100 per five minutes", () => {
    expect(score(crowd(200, "pioneer", { gap: 20 * SECOND })).ups).toBe(200);
    expect(score(crowd(200, "pioneer"), { now: NOW })).toMatchObject({
      ups: over(100, 200),
      shown: 200,
      changesAt: null,
    });
  });

  test("the author's vote counts in full and earns nothing", () => {
    const log = crowd(1, "newcomer", { voter: () => ({ weight: 50 }) });
    expect(score(log, { rulings: { ...NO_RULINGS, author: log[0].account } })).toMatchObject({
      ups: 1,
      shown: 1,
      karma: 0,
    });
  });
});

describe("settling", () => {
  const rush = [...crowd(50, "regular"), ...crowd(30, "visitor", { gap: 100 })];
  const last = rush.at(-1).at;

  test("strangers past the tenth wait a minute, and regulars never do", () => {
    expect(score(rush, { now: last + MINUTE - 1 })).toMatchObject({ ups: 60, shown: 60, changesAt: last + MINUTE });
    expect(score(rush, { now: last + MINUTE })).toMatchObject({ ups: 80, shown: 80, changesAt: null });
  });

  test("nothing waits at three times the usual peak", () => {
    expect(score(rush, { now: last, usual: { peak: 10 } })).toMatchObject({ ups: 80, changesAt: null });
  });

  test("votes that are cast and taken back hold up no earlier ones", () => {
    const earlier = crowd(5, "visitor", { from: NOW - 10 * MINUTE });
    const feint = crowd(100, "visitor");
    const log = [...earlier, ...feint, ...feint.map((vote) => ({ ...vote, seq: 2, value: 0 }))];
    expect(score(log, { now: NOW })).toMatchObject({ ups: 5, shown: 5, changesAt: null });
  });

  test("each vote draws new noise, whether or not it shows", () => {
    const labels = new Set();
    for (const log of [rush, [...rush, ...crowd(1, "visitor")]])
      scoreOf(tallyOf(log), QUIET, last, (label) => labels.add(label).size / 9);
    expect(labels.size).toBe(3);
  });
});

describe("counters", () => {
  const voters = ["regular", "visitor", "newcomer"].flatMap((standing) =>
    crowd(12, standing, { gap: 7 * SECOND, voter: (i) => ({ weight: 50 + i, network: `n${i % 3}` }) }),
  );
  const change = fc.record({ who: fc.constantFrom(...voters), seq: fc.integer({ min: 1, max: 6 }) });
  const logs = fc
    .array(change, { maxLength: 150, size: "max" })
    .map((changes) =>
      changes.map(({ who, seq }) => ({ ...who, seq, value: ((who.account + seq) % 3) - 1, voided: seq === 5 })),
    );

  test("any order of repeats and changes scores as the standing votes alone do", async () => {
    const check = (log) => {
      const standing = [...new Map(log.toSorted((a, b) => a.seq - b.seq).map((vote) => [vote.account, vote])).values()];
      const count = (value) => standing.filter((vote) => vote.value === value && !vote.voided).length;
      expect(faceValue(tallyOf(log))).toEqual({ ups: count(1), downs: count(-1) });
      expect(score(log).ups).toBeCloseTo(score(standing).ups);
      expect(score(log).downs).toBeCloseTo(score(standing).downs);
    };
    await fc.assert(fc.property(logs, check), { seed: 1 });
  });

  test("the sketch never overstates a group, and keeps any with over an eighth of the weight", async () => {
    const check = (keys) => {
      const groups = [];
      for (const key of keys) addToGroup(groups, `${key}`, "visitor", 1);
      for (const [key, same] of Map.groupBy(keys, String)) {
        const group = groups.find((kept) => kept.key === key);
        expect(totalWeight(group ?? {})).toBeLessThanOrEqual(same.length);
        expect(group !== undefined || same.length <= keys.length / 8).toBe(true);
      }
    };
    await fc.assert(fc.property(fc.array(fc.oneof(fc.nat(2), fc.nat(40)), { maxLength: 300, size: "max" }), check), {
      seed: 1,
    });
  });

  test("one incident does not move what is usual", () => {
    const quiet = Array.from({ length: 29 }, () => sampleTraffic(tallyOf(crowd(2, "visitor")).traffic));
    const incident = sampleTraffic(tallyOf(crowd(500, "newcomer")).traffic);
    expect(usualTraffic([incident, ...quiet])).toEqual({ peak: 2, windowPeak: 2, shares: {} });
    expect(usualTraffic([incident]).peak).toBe(0);
  });
});
