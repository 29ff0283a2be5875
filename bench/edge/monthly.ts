import { DAY, MINUTE } from "../../src/domain/time.ts";
import { printTable, whole } from "../report.ts";
import { add, bill, type Counts, INCLUDED, MONTH, NOTHING, PLAN_DOLLARS, total } from "./counts.ts";
import { DAILY, DAILY_REQUESTS, DAILY_VOTES, type Kind, KINDS, perSecond, shardsFor } from "./traffic.ts";

export interface Measured {
  users: number;
  /** One run of cron on the idle site. */
  cron: Counts;
  /** One request, with the work that it put off. */
  each: Partial<Record<Kind | "All together", Counts>>;
}

const SIZES = [1000, 10_000, 100_000, 1e6, 10e6, 50e6];
const DAYS = MONTH / DAY;
const VOTE_BYTES = 150;
/** Of an object's 10 GB. */
const SHARD_BYTES_FOR_VOTES = 8e9;

/** Between two measured sizes, by the logarithm of the size. Outside them, the nearest. `sites` is in order of size. */
export function countsAt(users: number, sites: Measured[], of: (site: Measured) => Counts | undefined): Counts {
  const below = sites.findLast((site) => site.users <= users) ?? sites[0]!;
  const above = sites.find((site) => site.users >= users) ?? below;
  const share = above === below ? 0 : Math.log(users / below.users) / Math.log(above.users / below.users);
  return add(add(NOTHING, of(below) ?? NOTHING, 1 - share), of(above) ?? NOTHING, share);
}

const money = (dollars: number): string =>
  `$${dollars < 10 ? dollars.toFixed(2) : whole(Number(dollars.toPrecision(3)))}`;

/** One column of the table, by the names of its rows. */
export function monthOf(users: number, sites: Measured[]): Record<string, string> {
  const shards = shardsFor(users);
  const monthly = (daily: number): number => daily * users * DAYS;
  const usedBy = (kinds: Kind[]): Counts =>
    kinds.reduce((sum, kind) => {
      const each = countsAt(users, sites, (site) => site.each[kind]);
      return add(sum, each, monthly(DAILY[kind]));
    }, NOTHING);
  const costOf = (pattern: RegExp): string => {
    const kinds = KINDS.filter((kind) => pattern.test(kind));
    const requests = kinds.reduce((sum, kind) => sum + monthly(DAILY[kind]), 0);
    return money(total(bill({ ...usedBy(kinds), awakeMs: 0 }, requests)));
  };

  const retention = Math.floor((SHARD_BYTES_FOR_VOTES * shards) / (VOTE_BYTES * DAILY_VOTES * users));
  const expires = retention < 365;
  const cronPerShard = countsAt(users, sites, (site) => add(NOTHING, site.cron, 1 / shardsFor(site.users)));
  const expiry = { ...NOTHING, rowsWritten: expires ? monthly(DAILY_VOTES) : 0 };
  const upkeep = add(expiry, cronPerShard, (shards * MONTH) / MINUTE);
  const apart = add(upkeep, usedBy(KINDS));
  const mixed = countsAt(users, sites, (site) => site.each["All together"]);
  const requests = monthly(DAILY_REQUESTS);
  const billed = (used: Counts): string => money(PLAN_DOLLARS + total(bill(used, requests, INCLUDED)));
  const isInside = users > sites[0]!.users && users < sites.at(-1)!.users;
  const votes = perSecond(DAILY_VOTES, users);
  return {
    Prices: sites.some((site) => site.users === users) ? "measured" : isInside ? "interpolated" : "extrapolated",
    "Votes a second, on average": votes < 10 ? votes.toFixed(1) : whole(votes),
    Shards: whole(shards),
    "Days of votes that a shard holds": whole(retention),
    Votes: costOf(/^Vote/),
    "Posts and comments": costOf(/^(Post|Comment)/),
    Feeds: costOf(/^Feed/),
    "Front pages": costOf(/^Front/),
    Threads: costOf(/^Thread/),
    "Cron, and expiring votes": money(total(bill({ ...upkeep, awakeMs: 0 }, 0))),
    Duration: money(bill(apart, 0).duration),
    "**A month, with the plan's fee and allowances**": billed(apart),
    "The same, from the run of all kinds together": billed(add(upkeep, mixed, requests)),
  };
}

export function printMonthly(sites: Measured[]): void {
  const columns = SIZES.map((users) => monthOf(users, sites));
  printTable(
    ["Daily users", ...SIZES.map(whole)],
    Object.keys(columns[0]!).map((name) => [name, ...columns.map((column) => column[name]!)]),
  );
  const habits = KINDS.map((kind) => `${kind.toLowerCase()}: ${DAILY[kind]}`).join("; ");
  console.log(
    [
      `- A user's day, spread evenly over ${DAYS} days a month, is ${habits}.`,
      `- A vote takes ${VOTE_BYTES} bytes of its shard's ${SHARD_BYTES_FOR_VOTES / 1e9} GB. Where that is under a year of votes, they expire, at one row written each.`,
      "- A site larger than any measured pays the largest one's prices, since each of its shards is as busy.",
      "- CPU time, storage and logs are left out.",
    ].join("\n"),
  );
}
