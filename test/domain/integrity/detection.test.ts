import { describe, expect, test } from "vitest";
import { findBursts, mayBeBurst } from "../../../src/domain/integrity/burst.ts";
import { withFinding } from "../../../src/domain/integrity/checks.ts";
import { findPacks } from "../../../src/domain/integrity/lockstep.ts";
import { HOUR, MINUTE, SECOND } from "../../../src/domain/time.ts";
import { crowd, NO_RULINGS, NOW, QUIET, score, tallyOf } from "./votes.ts";

const bursts = (log, usual = QUIET) => findBursts(log, NO_RULINGS, usual, NOW);
const ruled = (finding) => ({ ...NO_RULINGS, cases: withFinding([], finding, NOW) });

describe("bursts", () => {
  test.each([
    ["newcomer", "newcomer", {}],
    ["newcomer", "pioneer", { voter: (i) => ({ week: -i }) }],
    ["first", "visitor", { voter: () => ({ first: true }) }],
    ["joined", "visitor", { voter: () => ({ joined: true }) }],
    ["week", "visitor", { voter: () => ({ week: 1 }) }],
    ["network", "pioneer", { voter: () => ({ network: "n" }) }],
    ["asn", "visitor", { voter: () => ({ asn: 1 }) }],
    ["device", "visitor", { voter: () => ({ device: "d" }) }],
    ["down", "visitor", { value: -1 }],
  ])("15 of 20 votes sharing %s open a case, and 14 do not", (trait, standing, options) => {
    const log = (alike) => [...crowd(20 - alike, "visitor"), ...crowd(alike, standing, options)];
    expect(mayBeBurst(tallyOf(log(15)), QUIET)).toBe(true);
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
    expect([mayBeBurst(tallyOf(log), usual), bursts(log, usual)]).toEqual([false, []]);
  });

  test("over 100 pioneers in five minutes open a case", () => {
    expect(bursts(crowd(100, "pioneer"))).toEqual([]);
    expect(bursts(crowd(101, "pioneer"))).toMatchObject([{ traits: [{ trait: "pioneer" }] }]);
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
  const thread = (post) => ({ post, item: 0, subreddit: "here" });
  const [OWN, OTHERS] = [
    [50, 40, 30, 20, 10],
    [15, 25, 35, 45, 46, 47, 48, 49, 51, 52],
  ];
  let accounts = 0;
  const voters = (count, threads) =>
    Array.from({ length: count }, (_, i) => ({
      account: accounts++,
      value: 1,
      pastVotes: threads(i).map((post) => ({ ...thread(post), value: 1 })),
    }));
  const packsIn = (...histories) => findPacks(thread(60), OWN.map(thread), histories.flat()).map(({ pack }) => pack);
  const readers = (count) => voters(count, (i) => [0, 3, 6].map((step) => OTHERS[(i + step) % OTHERS.length]));

  test("seven accounts that upvoted three of the author's threads and no one else's are a pack", () => {
    const ring = voters(7, () => OWN.slice(0, 3));
    expect(packsIn(ring, readers(14))).toMatchObject([
      { accounts: ring.map(({ account }) => account), occasions: 3, bias: { value: 1, share: 100 } },
    ]);
  });

  test("with no other author to compare with, it takes twelve who are most of the crowd", () => {
    const bloc = (count) => voters(count, () => OWN.slice(0, 3));
    const others = voters(4, () => OWN.slice(0, 2));
    expect([packsIn(bloc(12)), packsIn(bloc(11)), packsIn(bloc(12), others)].map(({ length }) => length)).toEqual([
      1, 0, 0,
    ]);
  });

  test.each([
    ["five accounts", voters(5, () => OWN)],
    ["two threads", voters(12, () => OWN.slice(0, 2))],
    ["members who vote on everything", voters(12, () => [...OWN, ...OTHERS])],
    ["a popular author's readers", voters(60, (i) => OWN.filter((_, n) => (i >> n) % 2 === 0 || i % 5 === n))],
  ])("%s are not", (_, histories) => expect(packsIn(histories, readers(4))).toEqual([]));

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
