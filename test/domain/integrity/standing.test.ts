import { describe, expect, test } from "vitest";
import { admit, isYoung } from "../../../src/domain/integrity/regulars.ts";
import { weightOf } from "../../../src/domain/integrity/standing.ts";
import { takePart } from "../../../src/domain/integrity/voters.ts";
import { DAY, dayOf } from "../../../src/domain/time.ts";
import { NOW } from "./votes.ts";

const ago = (days) => NOW - days * DAY;

/** By default an old, idle account upvotes in an established subreddit that has room for a regular. */
const vote = ({ voter = {}, here = {}, ...occasion }) =>
  takePart(
    { createdAt: ago(100), votingDays: 0, lastVotingDay: 0, ...voter },
    { since: null, vouched: false, regular: false, days: 0, lastDay: 0, ...here },
    {
      now: NOW,
      karma: 0,
      origin: { network: "n", asn: 7, device: null },
      canVouch: true,
      isYoung: false,
      admitRegular: () => true,
      admitFounder: () => false,
      ...occasion,
    },
  );

test.each([
  ["a brand-new account", { voter: { createdAt: NOW }, karma: 900 }, "newcomer", 50],
  ["an old, idle one", {}, "newcomer", 50],
  ["one with 20 karma", { karma: 20 }, "visitor", 100],
  ["one that voted on two earlier days", { voter: { votingDays: 2 } }, "visitor", 100],
  ["one whose second day is today", { voter: { votingDays: 2, lastVotingDay: dayOf(NOW) } }, "newcomer", 50],
  ["a member who never took part", { karma: 20, here: { since: ago(300) } }, "visitor", 100],
  ["one that took part here on three days", { karma: 20, here: { days: 3 } }, "visitor", 100],
  ["one that took part here on four", { here: { days: 4 } }, "regular", 100],
  ["the same, under a week old", { voter: { createdAt: ago(6) }, here: { days: 4 } }, "newcomer", 50],
  ["the same, with no room today", { karma: 20, here: { days: 4 }, admitRegular: () => false }, "visitor", 100],
  ["a provisioned member", { voter: { createdAt: NOW }, here: { vouched: true } }, "regular", 100],
  ["a new account in a young subreddit", { voter: { createdAt: NOW }, isYoung: true }, "pioneer", 100],
])("%s", (_, occasion, standing, weight) => {
  const { snapshot } = vote(occasion);
  expect([snapshot.standing, weightOf(snapshot)]).toEqual([standing, weight]);
});

test("a regular's network is not kept", () => {
  expect(vote({ here: { regular: true } }).snapshot).toEqual({ standing: "regular", at: NOW, untrusted: true });
});

describe("trust", () => {
  test("takes three vouches, or a place among the founders", () => {
    const untrusted = [{ voter: { vouches: 2 } }, { voter: { vouches: 3 } }, { admitFounder: () => true }];
    expect(untrusted.map((occasion) => vote(occasion).snapshot.untrusted)).toEqual([true, undefined, undefined]);
  });

  test("is passed on by one upvote in three days, and only by the trusted", () => {
    const vouches = (voter, canVouch = true) => vote({ voter, canVouch }).snapshot.vouches === true;
    expect([
      vouches({ trusted: true, vouchedAt: ago(3) }),
      vouches({ trusted: true, vouchedAt: ago(2.9) }),
      vouches({ trusted: true }, false),
      vouches({}),
    ]).toEqual([true, false, false, false]);
  });
});

describe("a subreddit", () => {
  test.each([
    [[{ regulars: 4, since: ago(900) }], true],
    [[{ regulars: 500, since: ago(27) }], true],
    [[{ regulars: 5, since: ago(28) }], false],
    [[{ regulars: 2 }, { regulars: 3 }], false],
  ])("with the regulars %j is young: %s", (shares, young) => expect(isYoung(shares, NOW)).toBe(young));

  test.each([1, 7, 64])("of 500 regulars on %i shards admits about 12 a day", (of) => {
    let admitted = 0;
    for (let day = 0; day < 100; day++) {
      for (let index = 0; index < of; index++) {
        let roll = { regulars: 500 / of, day: 0, admitted: 0 };
        for (let next; (next = admit(roll, false, { index, of }, ago(day))); admitted++)
          roll = { ...roll, ...next, regulars: roll.regulars + 1 };
      }
    }
    expect(admitted / 100).toBeCloseTo(12, 0);
  });
});
