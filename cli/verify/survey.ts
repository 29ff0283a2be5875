import { setTimeout as sleep } from "node:timers/promises";
import type { Finding, Manner } from "../../src/domain/findings.ts";
import { counted } from "../../src/pages/words.ts";
import type { Checked, Part } from "../../src/services/operations/parts.ts";
import type { SiteStatus } from "../../src/services/operations/status.ts";
import type { Operator } from "../operator.ts";
import { type Pace } from "../pace.ts";
import type { Progress } from "../progress.ts";

const PAUSE_MS = 1000;
const STALLS = 20;
/** Some repairs take two rounds: one to take a bad version off a copy, and one to fill it. */
const REPAIR_ROUNDS = 3;

/** Findings, with the part in which to look for them again. */
export interface Suspect {
  part: Part;
  findings: Finding[];
}

const identity = ({ kind, subject }: Finding): string => `${kind} ${subject}`;
const state = (finding: Finding): string => `${identity(finding)} ${finding.held}`;

export const findingsOf = (suspects: Suspect[]): Finding[] => [
  ...new Map(suspects.flatMap(({ findings }) => findings).map((finding) => [state(finding), finding])).values(),
];

/** Walks a site part by part, comparing each copy with its owner. */
export class Survey {
  readonly counts = { accounts: 0, subreddits: 0, posts: 0, votes: 0 };
  readonly #site: Operator;
  readonly #pace: Pace;
  readonly #progress: Progress;

  constructor(site: Operator, pace: Pace, progress: Progress) {
    this.#site = site;
    this.#pace = pace;
    this.#progress = progress;
  }

  get summary(): string {
    const counts = Object.entries(this.counts).map(([nouns, count]) => counted(count, nouns.slice(0, -1)));
    return new Intl.ListFormat("en-GB").format(counts);
  }

  /** One look at everything. What it finds may be writes in flight. */
  async look(): Promise<Suspect[]> {
    const suspects: Suspect[] = [];
    for (let parts: Part[] = [{ of: "site" }], part; (part = parts.pop());) {
      const { findings, next, same = part } = await this.#visit(part, { repair: false, again: false });
      parts.push(...next.toReversed());
      if (findings.length > 0) suspects.push({ part: same, findings });
      this.#progress.show(`Checking: ${this.summary}`);
    }
    this.#progress.clear();
    return suspects;
  }

  /**
   * Keeps the findings whose copy has not moved in `patience` seconds. The time starts once the shards have delivered
   * what they held at the look, unless that takes ten times as long.
   */
  async confirm(first: Suspect[], patience: number): Promise<Suspect[]> {
    const startedAt = performance.now();
    let [suspects, settledAt] = [first, startedAt];
    for (let pause = PAUSE_MS; suspects.length > 0; pause = Math.min(2 * pause, patience * 250)) {
      this.#progress.show(
        `Waiting to see whether ${counted(findingsOf(suspects).length, "difference")} are writes in flight`,
      );
      await sleep(pause);
      const { flush_lag_ms: lag } = await this.#site.get<SiteStatus>("/admin/status");
      const now = performance.now();
      if (lag !== null && lag > now - startedAt && now - startedAt < 10 * patience * 1000) settledAt = now;
      suspects = await this.#lookAgain(suspects, state, false);
      if (now - settledAt >= patience * 1000) break;
    }
    this.#progress.clear();
    return suspects;
  }

  /** Returns what is still wrong afterwards. */
  async repair(faults: Suspect[], patience: number): Promise<Suspect[]> {
    let left = faults;
    for (let round = 1; round <= REPAIR_ROUNDS && left.length > 0; round++) {
      this.#progress.show(`Repairing ${counted(findingsOf(left).length, "difference")}`);
      await this.#lookAgain(left, identity, true);
      left = await this.#lookAgain(left, identity, false);
    }
    return this.confirm(left, patience);
  }

  /** Waits for the shards to deliver what they hold now, for as long as they make progress. */
  async awaitDelivery(): Promise<void> {
    const startedAt = performance.now();
    for (let least = Infinity, stalls = 0; stalls < STALLS; await sleep(PAUSE_MS)) {
      const { flush_lag_ms: lag, outbox_depth: depth } = await this.#site.get<SiteStatus>("/admin/status");
      if (lag === null || depth === null || lag <= performance.now() - startedAt) return;
      [least, stalls] = depth < least ? [depth, 0] : [least, stalls + 1];
      this.#progress.show(`Delivering ${counted(depth, "write")} that the backup caught in flight`);
    }
  }

  /**
   * After a restore: repairs every part without asking first. The shards' votes need no walk, since each was exported
   * before its post. `mark` hears now and then which parts are left. Returns the posts that never answered.
   */
  async makeCopies(parts: Part[], mark: (left: Part[]) => Promise<unknown>): Promise<Finding[]> {
    let markedAt = performance.now();
    for (let part; (part = parts.at(-1));) {
      let checked = await this.#visit(part, { repair: true, again: false });
      const silent = (): Finding[] => checked.findings.filter(({ kind }) => kind === "unreachable");
      for (let round = 1; silent().length > 0; round++) {
        if (round > REPAIR_ROUNDS) return silent();
        await sleep(5 * PAUSE_MS);
        checked = await this.#visit(part, { repair: true, again: false });
      }
      parts.splice(-1, 1, ...checked.next.filter(({ of }) => of !== "votes").toReversed());
      this.#progress.show(`Rebuilding the feeds: ${this.summary}`);
      if (performance.now() - markedAt < 5 * PAUSE_MS) continue;
      await mark(parts);
      markedAt = performance.now();
    }
    return [];
  }

  /** Keeps the findings that are seen again, as they are now. */
  async #lookAgain(suspects: Suspect[], keyOf: (finding: Finding) => string, repair: boolean): Promise<Suspect[]> {
    const left: Suspect[] = [];
    for (const { part, findings: before } of suspects) {
      const keys = new Set(before.map(keyOf));
      const now = await this.#visit(part, { repair, again: true });
      const findings = now.findings.filter((finding) => keys.has(keyOf(finding)));
      if (findings.length > 0) left.push({ part, findings });
    }
    return left;
  }

  async #visit(part: Part, manner: Manner): Promise<Checked> {
    const checked = await this.#pace.run(
      () => this.#site.post<Checked>("/admin/verify", { part, ...manner }),
      ({ woken = 0 }) => woken,
    );
    for (const [name, count] of Object.entries(manner.again ? {} : (checked.counts ?? {})))
      this.counts[name as keyof Survey["counts"]] += count;
    return checked;
  }
}
