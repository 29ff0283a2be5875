import { z } from "zod";
import type { Backlog } from "./backlog.ts";
import { SECOND } from "./time.ts";

interface Symptom {
  /** What the site's users notice. */
  effect: string;
  /** What its operator should do. */
  action: string;
}

interface Rules {
  down?: Symptom;
  behind?: Symptom & { afterMs: number };
}

const WAIT = "It usually comes back by itself, and nothing that was accepted is lost.";
const READ_LOG = "read the cause in the Worker's log, and check cloudflarestatus.com.";
const OUTAGE = `${WAIT} If it lasts five minutes, ${READ_LOG}`;

const DELAYED: NonNullable<Rules["behind"]> = {
  afterMs: 15 * SECOND,
  effect: "Some votes, posts, comments or moderators' changes are slow to take effect.",
  action: `They are kept and retried. Mend any part that is down. If none is, ${READ_LOG}`,
};

/** In order of how much the site's users notice. */
const RULES = {
  settings: {
    down: {
      effect: "A setting is wrong, so requests that need it fail.",
      action: "Open /api/v1/health, which names the setting. Correct it, and deploy again.",
    },
  },
  ranking: {
    down: { effect: "Subreddits' feeds do not load, and votes, posts and comments there fail.", action: OUTAGE },
  },
  post: { down: { effect: "Threads do not load, and votes and replies in them fail.", action: OUTAGE } },
  shard: {
    down: { effect: "Some or all members cannot log in, vote, post or comment.", action: OUTAGE },
  },
  site_ranking: { down: { effect: "r/all does not load, and signing up can fail.", action: OUTAGE } },
  database: { down: { effect: "Signing up, logging in, moderation and imports fail.", action: OUTAGE } },
  further_database: { down: { effect: "Imports, backups and rebuilds can fail.", action: OUTAGE } },
  queue: {
    behind: {
      afterMs: 30 * SECOND,
      effect:
        "Checks for vote manipulation are late, so cases are slow to open, and karma may lag. The caps on votes still hold.",
      action: `Late checks are sent again every few minutes. If they stay late, ${READ_LOG}`,
    },
  },
  dead_letters: {
    behind: {
      afterMs: 0,
      effect: "Some checks for vote manipulation failed every retry, so a case may be missing.",
      action: "Mend the cause that the log gives. Then list /api/v1/admin/dead-letters, and retry each one.",
    },
  },
} satisfies Record<string, Rules>;

const FULL: Symptom & { bytes: number } = {
  bytes: 9e9,
  effect: "Storage is near its limit of 10 GB, at which writes will fail.",
  action: "Set VOTE_RETENTION_DAYS, and raise ACCOUNT_SHARDS.",
};

export type PartKind = keyof typeof RULES;
export const PART_KINDS = Object.keys(RULES) as [PartKind, ...PartKind[]];

export interface PartReport {
  kind: PartKind;
  name: string;
  /** Null if it could not be asked. */
  reachable: boolean | null;
  backlog?: Backlog;
  bytes?: number;
}

export const PART_STATES = ["down", "full", "behind", "unknown", "ok"] as const;
export type PartState = (typeof PART_STATES)[number];

export const SiteVerdict = z.object({
  state: z.enum(["ok", "degraded", "down"]),
  summary: z.string().describe("A sentence or two for a moderator"),
  problems: z
    .array(z.object({ effect: z.string(), action: z.string(), parts: z.array(z.string()) }))
    .describe("What users notice, what to do, and the parts' names. Worst first"),
});
export type SiteVerdict = z.infer<typeof SiteVerdict>;

const behindRule = (kind: PartKind): NonNullable<Rules["behind"]> => (RULES[kind] as Rules).behind ?? DELAYED;

export function stateOf({ kind, reachable, backlog, bytes = 0 }: PartReport): PartState {
  if (!reachable) return reachable === null ? "unknown" : "down";
  if (bytes >= FULL.bytes) return "full";
  return backlog?.pending && backlog.lagMs >= behindRule(kind).afterMs ? "behind" : "ok";
}

const UNKNOWN: Symptom = { effect: "Some parts could not be checked.", action: "Mend what is down, and look again." };

function symptomOf(part: PartReport): Symptom | undefined {
  const down = (RULES[part.kind] as Rules).down ?? UNKNOWN;
  return { down, full: FULL, behind: behindRule(part.kind), unknown: UNKNOWN, ok: undefined }[stateOf(part)];
}

const severity = (part: PartReport): number =>
  PART_STATES.indexOf(stateOf(part)) * PART_KINDS.length + PART_KINDS.indexOf(part.kind);

/** The site is down when its feeds or its threads cannot be read at all. */
export function verdictOn(parts: PartReport[]): SiteVerdict {
  const worstFirst = parts.toSorted((a, b) => severity(a) - severity(b));
  const problems = [...Map.groupBy(worstFirst, symptomOf)].flatMap(([symptom, affected]) =>
    symptom ? { effect: symptom.effect, action: symptom.action, parts: affected.map(({ name }) => name) } : [],
  );
  if (!problems[0]) return { state: "ok", summary: "The site is working.", problems };
  const isLost = (kind: PartKind): boolean => {
    const asked = parts.filter((part) => part.kind === kind);
    return asked.length > 0 && asked.every(({ reachable }) => reachable === false);
  };
  return isLost("ranking") || isLost("post")
    ? { state: "down", summary: `The site is down. ${problems[0].effect}`, problems }
    : { state: "degraded", summary: `The site is partly working. ${problems[0].effect}`, problems };
}
