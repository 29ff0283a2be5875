import { expect, test } from "vitest";
import { snapshotVoter, weightOf } from "../../../src/domain/integrity/standing.ts";
import { DAY, HOUR } from "../../../src/domain/time.ts";
import { NOW } from "./votes.ts";

const ago = (days) => NOW - days * DAY;
const ORIGIN = { network: "n", asn: 7, device: null };
const IDLE = {
  createdAt: ago(100),
  karma: 0,
  verified: false,
  earlierVotingDays: 0,
  hasVoted: false,
  memberSince: null,
  vouched: false,
  earlierDaysHere: 0,
};
const young = (days, regulars = 50) => ({ siteSince: ago(days), regulars });

test.each([
  ["a brand-new account", { createdAt: NOW }, {}, "newcomer", 50],
  ["a verified one, half a week old", { createdAt: ago(3.5), verified: true, karma: 900 }, {}, "newcomer", 87],
  ["an old, idle one", {}, {}, "newcomer", 75],
  ["one with 20 karma", { karma: 20 }, {}, "visitor", 100],
  ["one that voted on two earlier days", { earlierVotingDays: 2 }, {}, "visitor", 100],
  ["a member who never took part", { karma: 20, memberSince: ago(30) }, {}, "visitor", 100],
  ["a member of two days", { karma: 20, memberSince: ago(2), earlierDaysHere: 2 }, {}, "visitor", 100],
  ["a member of three days", { karma: 20, memberSince: ago(3), earlierDaysHere: 2 }, {}, "regular", 100],
  ["a provisioned member", { karma: 20, memberSince: ago(3), vouched: true }, {}, "regular", 100],
  ["a provisioned member who is not proven", { memberSince: ago(3), vouched: true }, {}, "newcomer", 75],
  ["a non-member who took part on five days", { karma: 20, earlierDaysHere: 5 }, {}, "regular", 100],
  ["a proven member of a small subreddit", { karma: 20, memberSince: NOW }, { regulars: 19 }, "regular", 100],
  [
    "a day-old member of a three-day-old site",
    { createdAt: ago(1), memberSince: ago(1), earlierVotingDays: 1, earlierDaysHere: 1 },
    young(3),
    "regular",
    100,
  ],
  ["a new account in a site's first week", { createdAt: NOW }, young(3), "pioneer", 50],
  ["a new account in a young site's small subreddit", { createdAt: NOW }, young(20, 5), "pioneer", 50],
  ["a new account on a site's first day", { createdAt: NOW }, young(HOUR / DAY, 0), "pioneer", 100],
])("%s", (_, profile, place, standing, weight) => {
  const voter = snapshotVoter({ ...IDLE, ...profile }, ORIGIN, { siteSince: ago(1000), regulars: 50, ...place }, NOW);
  expect([voter.standing, weightOf(voter)]).toEqual([standing, weight]);
});

test("a regular's network is not kept", () => {
  const voter = snapshotVoter({ ...IDLE, karma: 20, earlierDaysHere: 5 }, ORIGIN, young(1000), NOW);
  expect(voter).toEqual({ standing: "regular", at: NOW });
});
