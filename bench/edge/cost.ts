import { MINUTE, SECOND } from "../../src/domain/time.ts";
import { load, type LoadRequest } from "../load.ts";
import { seeded } from "../random.ts";
import { printTable, whole } from "../report.ts";
import { add, bill, type Counts, NOTHING, total } from "./counts.ts";
import { type Measured, printMonthly } from "./monthly.ts";
import type { Reading } from "./runtime/worker.ts";
import { type EdgeSite, withEdgeSite } from "./site.ts";
import { DAILY, DAILY_REQUESTS, DAILY_VOTES, dailyTraffic, KINDS, perSecond, shardsFor } from "./traffic.ts";

export const RUNS = [...KINDS, "All together"] as const;

type Run = (typeof RUNS)[number];

const ROUND_TRIP_MS = 50;
/** Work done within this long of a run's last request is prompt, and the rest is deferred. */
const PROMPT = 15 * SECOND;
/** Below this many a second, requests go one at a time and the clock jumps between them. */
const LIVE_RATE = 5;
/** Requests further apart than this share nothing more. */
const LONGEST_GAP = 5 * MINUTE;

interface CostOptions {
  seed: number;
  seconds: number;
  isolates: number;
  users: number[];
  only?: Run[];
}

interface Pace {
  count: number;
  /** A second. */
  rate: number;
}

function plan(run: Run, users: number, seconds: number): Pace {
  // Both kinds of vote share a shard's batches, so each is sent at the rate of the two together.
  const daily = run === "All together" ? DAILY_REQUESTS : run.startsWith("Vote") ? DAILY_VOTES : DAILY[run];
  const rate = perSecond(daily, users);
  // Reads put nothing off, and their caches last seconds, so they reach a steady state sooner.
  const span = /^(Feed|Front|Thread)/.test(run) ? seconds / 4 : seconds;
  // A quiet site's run is longer by the clock, which costs little, since most of it is skipped.
  return { rate, count: Math.round(Math.max(rate * span, (daily * span) / 10, 10)) };
}

/** Returns how many succeeded, and how many a second. */
async function send(site: EdgeSite, next: () => LoadRequest, { count, rate }: Pace): Promise<Pace> {
  if (rate >= LIVE_RATE) {
    const options = { port: site.site.port, seconds: count / rate, next, rate, connections: Math.ceil(rate) };
    const run = await site.live(() => load(options));
    if (run.refusals > 0) console.error(`Refused, by status: ${JSON.stringify(run.refused)}`);
    return { count: run.count, rate: Math.min(rate, run.count / run.seconds) };
  }
  const gap = Math.min(SECOND / rate, LONGEST_GAP);
  const start = (await site.control()).now;
  for (let sent = 0; sent < count; sent++) {
    await site.skipTo(start + sent * gap);
    const { path, ip, token, body } = next();
    await site.send(body ? "POST" : "GET", path, token ? { token } : undefined, body, { "cf-connecting-ip": ip });
  }
  return { count, rate: rate * Math.min(1, (count * gap) / ((await site.control()).now - start)) };
}

const dollars = (each: Counts, requests: number): string => `$${(1e6 * total(bill(each, requests))).toFixed(2)}`;

async function measure(site: EdgeSite, users: number, { seed, seconds, only }: CostOptions): Promise<Measured> {
  const traffic = await site.live(() => dailyTraffic(site, seeded(seed), users));
  const settled = await site.drain();
  await site.control({ roundTripMs: ROUND_TRIP_MS });
  const idle = add((await site.skipTo(settled.now + 10 * MINUTE)).used, settled.used, -1);
  const cron = add(NOTHING, idle, 1 / idle.cronRuns);

  const measured: Measured = { users, cron, each: {} };
  const rows: string[][] = [];
  for (const run of only ?? RUNS) {
    const planned = plan(run, users, seconds);
    if (/^(Vote|All)/.test(run)) {
      await traffic.replaceVoters(planned.count * (run === "All together" ? DAILY_VOTES / DAILY_REQUESTS : 1));
      await site.drain();
    }
    const before = await site.control();
    const { count, rate } = await send(site, traffic.requests[run], planned);
    const answered = await site.skipTo((await site.control()).now + PROMPT);
    const drained = await site.drain();
    // What cron costs an idle site is billed once, not to each request.
    const between = (from: Reading, to: Reading): Counts => {
      const used = add(to.used, from.used, -1);
      return add(NOTHING, add(used, cron, -used.cronRuns), 1 / count);
    };
    const each = (measured.each[run] = between(before, drained));
    rows.push([
      run,
      rate < 10 ? rate.toPrecision(2) : whole(rate),
      ...[each.rowsWritten, each.calls + each.alarms].map((used) => Math.max(0, used).toFixed(2)),
      whole(Math.max(0, each.awakeMs)),
      dollars(between(before, answered), 1),
      dollars(between(answered, drained), 0),
      dollars(each, 1),
    ]);
    console.error(`${whole(users)} users: ${rows.at(-1)?.join(" | ")}`);
    if (rate < 0.9 * planned.rate) console.error("  The machine fell behind, so this price is not to be trusted.");
    if (drained.owed > before.owed) console.error(`  ${drained.owed} alarms and messages are still to come.`);
  }
  console.log(`\n${whole(users)} daily users, ACCOUNT_SHARDS = ${shardsFor(users)}. Dollars are per million requests.`);
  printTable(
    ["Request", "A second", "Rows written", "Calls and alarms", "Awake, ms", "Prompt", "Deferred", "In all"],
    rows,
  );
  return measured;
}

/** Prices each kind of request at the rate that each size of site has, and then a month of each site. */
export async function cost(options: CostOptions): Promise<void> {
  const sites: Measured[] = [];
  for (const users of options.users.toSorted((a, b) => a - b)) {
    const layout = { isolates: options.isolates, shards: shardsFor(users) };
    sites.push(await withEdgeSite(layout, (site) => measure(site, users, options)));
  }
  if (!options.only) printMonthly(sites);
}
