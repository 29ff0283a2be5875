import { describe, expect, test } from "vitest";
import { findBursts, mayBeBurst } from "../../../src/domain/integrity/burst.ts";
import { withFinding } from "../../../src/domain/integrity/checks.ts";
import { candidatesOf, findPack, overlapsOf } from "../../../src/domain/integrity/lockstep.ts";
import { HOUR, MINUTE, SECOND } from "../../../src/domain/time.ts";
import { crowd, NO_RULINGS, NOW, QUIET, score, tallyOf } from "./votes.ts";

const bursts = (log, usual = QUIET) => findBursts(log, NO_RULINGS, usual, NOW);
const ruled = (finding) => ({ ...NO_RULINGS, cases: withFinding([], finding, NOW) });

describe("bursts", () => {
  test.each([
    ["newcomer", "newcomer", {}],
    ["newcomer", "pioneer", { voter: (i) => ({ week: -i }) }],
    ["first", "visitor", { voter: () => ({ first: true }) }],
    ["week", "visitor", { voter: () => ({ week: 1 }) }],
    ["network", "pioneer", { voter: () => ({ network: "n" }) }],
    ["asn", "visitor", { voter: () => ({ asn: 1 }) }],
    ["device", "visitor", { voter: () => ({ device: "d" }) }],
    ["down", "visitor", { value: -1 }],
  ])("15 of 20 votes sharing %s open a case, and 14 do not", (trait, standing, options) => {
    const log = (alike) => [...crowd(20 - alike, "visitor"), ...crowd(alike, standing, options)];
    expect(mayBeBurst(tallyOf(log(15)).traffic, QUIET)).toBe(true);
    expect(bursts(log(15))).toMatchObject([{ traits: [{ trait, share: 75 }] }]);
    expect(bursts(log(14))).toEqual([]);
  });

  test.each([
    ["speed alone", crowd(2000, "visitor"), QUIET],
    ["regulars", crowd(100, "regular", { value: -1 }), QUIET],
    ["a drip", crowd(100, "newcomer", { gap: 20 * SECOND }), QUIET],
    ["pioneers downvoting", crowd(100, "pioneer", { value: -1 }), QUIET],
    ["a trait that is usual", crowd(100, "newcomer"), { peak: 0, shares: { newcomer: 61 } }],
    ["a crowd that is usual", crowd(100, "newcomer"), { peak: 0, windowPeak: 34 }],
  ])("%s opens none, and the log is not even read", (_, log, usual) => {
    const { traffic } = tallyOf(log);
    expect([traffic !== undefined && mayBeBurst(traffic, usual), bursts(log, usual)]).toEqual([false, []]);
  });

  test("changing sides is no way out, and honest newcomers count again after an hour", () => {
    const bots = crowd(50, "newcomer", { value: -1 });
    const rulings = ruled(bursts(bots)[0]);
    const flipped = bots.map((vote) => ({ ...vote, seq: 2, value: 1, at: NOW + 2 * HOUR }));
    expect(score([...bots, ...flipped], { rulings })).toMatchObject({ ups: 1, downs: 0 });
    const honest = [
      ...crowd(2, "newcomer", { from: NOW + MINUTE }),
      ...crowd(1, "newcomer", { value: -1, from: NOW + 2 * HOUR }),
    ];
    expect(score([...bots, ...honest], { rulings })).toMatchObject({ ups: 2, downs: 2 });
  });
});

describe("packs", () => {
  const voters = (count, threads, from = 0) =>
    Array.from({ length: count }, (_, i) => ({
      account: from + i,
      pastVotes: threads(i).map((thread) => ({ key: thread, thread })),
    }));

  function pack(histories, crowdSize) {
    const overlaps = overlapsOf(histories);
    const others = new Map(candidatesOf(overlaps).map(({ key }) => [key, crowdSize]));
    return findPack(overlaps, { voters: histories.length, sampled: histories.length, others, regulars: 100 })?.pack;
  }

  const bystanders = voters(14, (i) => [`own${i}`], 100);

  test("six accounts on three other threads are a pack", () => {
    expect(pack([...voters(6, () => ["a", "b", "c"]), ...bystanders], 20)).toMatchObject({
      accounts: [0, 1, 2, 3, 4, 5],
      occasions: 3,
    });
  });

  test.each([
    ["five accounts", voters(5, () => ["a", "b", "c"]), 20],
    ["two threads", voters(12, () => ["a", "b"]), 20],
    ["threads that everyone voted on", voters(12, () => ["a", "b", "c"]), 900],
  ])("%s are not", (_, histories, crowdSize) => {
    expect(pack([...histories, ...bystanders], crowdSize)).toBeUndefined();
  });

  test("an open case takes new members, and a judged one is left as it was", () => {
    const found = (...accounts) => ({ kind: "lockstep", accounts, occasions: 3 });
    const open = withFinding([], found(1, 2, 3, 4, 5, 6), NOW);
    expect(withFinding(open, found(1, 2, 3, 4, 5, 6), NOW)).toBe(open);
    expect(withFinding(open, found(2, 3, 4, 5, 6, 7), NOW)).toMatchObject([
      { finding: { accounts: [1, 2, 3, 4, 5, 6, 7] } },
    ]);
    const judged = [{ ...open[0], state: "confirmed" }];
    expect(withFinding(judged, found(2, 3, 4, 5, 6, 7), NOW)).toBe(judged);
  });
});
