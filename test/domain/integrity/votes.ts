import { replay } from "../../../src/domain/integrity/replay.ts";
import { scoreOf } from "../../../src/domain/integrity/score.ts";

export const NOW = Date.UTC(2026, 5, 1);
export const QUIET = { peak: 0 };
export const NO_RULINGS = { author: null, approved: false, enforcePacks: false, cases: [] };
export const NO_BASELINE = { ups: 0, downs: 0 };

let accounts = 0;

/** First votes by new accounts, `gap` milliseconds apart. `voter snapshot` is laid over each one's, and may depend on its index. */
export function crowd(count, standing, { value = 1, from = NOW, gap = 0, voter = (_index) => ({}) } = {}) {
  return Array.from({ length: count }, (_, i) => {
    const [account, at] = [++accounts, from + i * gap];
    const marks =
      standing === "regular" ? {} : { network: `n${account}`, ...(standing !== "pioneer" && { week: account }) };
    return { account, seq: 1, value, at, voided: false, voter: { standing, at, ...marks, ...voter(i) } };
  });
}

export const tallyOf = (log, rulings = NO_RULINGS) => replay(NO_BASELINE, rulings, log);

/** By default, long after every wait has ended. */
export const score = (log, { usual = QUIET, now = NOW + 86_400_000, rulings = NO_RULINGS } = {}) =>
  scoreOf(tallyOf(log, rulings), usual, now, () => 0.5);
