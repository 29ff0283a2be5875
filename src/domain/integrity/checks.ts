import type { ItemRef } from "../ids.ts";
import { mayBeBurst, windowArrivals } from "./burst.ts";
import type { Case, Evidence, Pack, Rulings } from "./cases.ts";
import type { TrafficBaseline } from "./traffic-baseline.ts";
import { voterCount, type Tally } from "./tally.ts";
import { SAMPLED_VOTERS, SMALLEST_PACK } from "./lockstep.ts";

export type CheckKind = Evidence["kind"];

/**
 * Work for the queue. `packs` counts an item's packs again after its subreddit's setting has changed, and `networks`
 * takes the hashes off an old post's votes.
 */
export interface Check extends ItemRef {
  kind: CheckKind | "packs" | "networks";
  /** When the need for it arose. */
  since: number;
}

/** The item's size when each check last ran: its non-regular arrivals for a burst, and its voters for lockstep. */
export type Checked = Partial<Record<CheckKind, number>>;

export interface Watched {
  tally: Tally;
  checked: Checked;
  rulings: Rulings;
}

const isOpenPack = ({ state, finding }: Case): boolean => state === "open" && finding.kind === "lockstep";

export const growthOf = (tally: Tally, kind: CheckKind): number =>
  kind === "burst" ? (tally.traffic?.arrivals ?? 0) : voterCount(tally);

/** Checks come due as an item grows by a share of its size, so their total cost stays in proportion to its votes. */
export function isDue(kind: CheckKind, { tally, checked, rulings }: Watched, usual: TrafficBaseline): boolean {
  const [size, before] = [growthOf(tally, kind), checked[kind] ?? 0];
  if (kind === "lockstep") {
    // An imported item has no author to favour.
    if (rulings.author === null) return false;
    // Where a pack is at work, its stragglers are worth looking for sooner.
    if (rulings.cases.some(isOpenPack)) return size >= Math.max(SMALLEST_PACK, 1.05 * before);
    // While a sample holds every voter, the steps are too short for a ring to fit between two checks.
    return size >= Math.max(SMALLEST_PACK, before < SAMPLED_VOTERS ? 3 + 1.05 * before : 1.25 * before);
  }
  const { traffic } = tally;
  if (!traffic || !mayBeBurst(tally, usual)) return false;
  return size - before >= Math.max(windowArrivals(traffic) / 5, size / 50);
}

/** Keeps a pack, and so the cost of counting a vote against it, bounded. */
const LARGEST_PACK = 2 * SAMPLED_VOTERS;

function withPack(cases: Case[], pack: Pack, now: number): Case[] {
  const packs = cases.flatMap(({ finding }) => (finding.kind === "lockstep" ? [finding] : []));
  const known = new Set(packs.flatMap(({ accounts }) => accounts));
  const fresh = pack.accounts.filter((account) => !known.has(account));
  const open = cases.find(isOpenPack);
  // A verdict covers the accounts that the moderator saw, so only an open case grows.
  if (open?.finding.kind !== "lockstep") {
    return fresh.length < SMALLEST_PACK ? cases : opened(cases, { ...pack, accounts: fresh }, now);
  }
  const accounts = [...open.finding.accounts, ...fresh].slice(0, LARGEST_PACK);
  if (accounts.length === open.finding.accounts.length) return cases;
  const finding: Pack = { ...pack, accounts, occasions: Math.max(pack.occasions, open.finding.occasions) };
  return cases.map((each) => (each === open ? { ...open, finding } : each));
}

const opened = (cases: Case[], finding: Evidence, now: number): Case[] => [
  ...cases,
  { number: cases.length + 1, state: "open", openedAt: now, finding },
];

/** An item's cases once a check's finding is in them: the very same array if the finding adds nothing. */
export const withFinding = (cases: Case[], finding: Evidence, now: number): Case[] =>
  finding.kind === "lockstep" ? withPack(cases, finding, now) : opened(cases, finding, now);
