import { setTimeout as sleep } from "node:timers/promises";
import type { Finding, Part, StepResult, VerifyOptions } from "../../src/domain/repair.ts";
import type { SiteStatus } from "../../src/domain/views/status.ts";
import { counted } from "../../src/pages/words.ts";
import type { Operator } from "../operator.ts";
import { type Pace } from "../pace.ts";
import type { Progress } from "../progress.ts";
import { describeFaults } from "./report.ts";

const PAUSE_MS = 1000;
const STALLS = 20;
/** One repair can leave another to do: a vote that is sent again changes a tally, for example. */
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

  /** Checks everything once. What it finds may be writes in flight. */
  async check(): Promise<Suspect[]> {
    const suspects: Suspect[] = [];
    await this.#walk([{ of: "site" }], "Checking", async (part) => {
      const result = await this.#step(part, { repair: false, again: false });
      if (result.findings.length > 0) suspects.push({ part: result.same, findings: result.findings });
      return result;
    });
    return suspects;
  }

  /**
   * Keeps the findings whose copy has not moved in `patience` seconds. The time starts once the shards have delivered
   * what they held at the check, unless that takes ten times as long.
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
      suspects = await this.#recheck(suspects, state, false);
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
      await this.#recheck(left, identity, true);
      left = await this.#recheck(left, identity, false);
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
   * before its post. `mark` is told now and then which parts remain.
   */
  async makeCopies(parts: Part[], mark: (remaining: Part[]) => Promise<unknown>): Promise<void> {
    let markedAt = performance.now();
    await this.#walk(parts, "Rebuilding the feeds", async (part) => {
      if (performance.now() - markedAt >= 5 * PAUSE_MS) {
        await mark([...parts, part]);
        markedAt = performance.now();
      }
      for (let round = 0; ; round++) {
        const result = await this.#step(part, { repair: true, again: false });
        const silent = result.findings.filter(({ kind }) => kind === "unreachable");
        if (silent.length === 0) return { ...result, next: result.next.filter(({ of }) => of !== "votes") };
        if (round === REPAIR_ROUNDS) throw new Error(`some posts did not answer:\n${describeFaults(silent)}`);
        await sleep(5 * PAUSE_MS);
      }
    });
  }

  /** Depth first. `parts` is the stack of those that remain. */
  async #walk(parts: Part[], label: string, visit: (part: Part) => Promise<StepResult>): Promise<void> {
    for (let part; (part = parts.pop());) {
      const { next, counts } = await visit(part);
      parts.push(...next.toReversed());
      for (const [name, count] of Object.entries(counts)) this.counts[name as keyof typeof counts] += count;
      this.#progress.show(`${label}: ${this.summary}`);
    }
    this.#progress.clear();
  }

  /** Keeps the findings that are seen again, as they are now. */
  async #recheck(suspects: Suspect[], keyOf: (finding: Finding) => string, repair: boolean): Promise<Suspect[]> {
    const left: Suspect[] = [];
    for (const { part, findings: before } of suspects) {
      const keys = new Set(before.map(keyOf));
      const now = await this.#step(part, { repair, again: true });
      const findings = now.findings.filter((finding) => keys.has(keyOf(finding)));
      if (findings.length > 0) left.push({ part, findings });
    }
    return left;
  }

  #step(part: Part, options: VerifyOptions): Promise<StepResult> {
    const send = (): Promise<StepResult> => this.#site.post("/admin/verify", { part, ...options });
    return this.#pace.run(send, ({ woken }) => woken);
  }
}
