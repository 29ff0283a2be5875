import { enqueueJobs, outboxRow } from "../../db/outbox.ts";
import { requireSettings } from "../../db/subreddits.ts";
import { ALL, nameKey } from "../../domain/community.ts";
import { unwrap, noSuchItem } from "../../domain/errors.ts";
import type { Job } from "../../domain/jobs.ts";
import type { Part, RebuildProgress } from "../../domain/repair.ts";
import { rankingMaintenance } from "../../durable-objects/ranking/client.ts";
import { verifyPart } from "./walks.ts";

// A rebuild repairs one ranking in the background. Each job takes one step and stores how far it came.

/** After this many failures, a step goes on without the posts that do not answer. */
const MAX_FAILURES = 4;
const REPAIR = { repair: true, again: false };

/** Asks D1, since the ranking's own copy is what is in doubt. */
const rankingOf = async (name: string): Promise<string> =>
  nameKey(nameKey(name) === ALL ? ALL : (await requireSettings(name)).name);

/** Starts again from the newest post if a rebuild is under way. */
export async function startRebuild(name: string): Promise<void> {
  const subreddit = await rankingOf(name);
  const start = { startedAt: Date.now(), finishedAt: null, before: Number.MAX_SAFE_INTEGER };
  await rankingMaintenance(subreddit).startRebuild({ ...start, posts: 0, mended: 0, unreachable: 0, failures: 0 });
  await enqueueJobs([outboxRow({ kind: "rebuild", subreddit })]);
}

export async function readRebuild(name: string): Promise<RebuildProgress> {
  return unwrap((await rankingMaintenance(await rankingOf(name)).rebuildProgress()) ?? noSuchItem("rebuild"));
}

/** If two jobs take the same step, only the one that stores it first goes on. */
export async function rebuildStep(subreddit: string): Promise<Job[]> {
  const ranking = rankingMaintenance(subreddit);
  const from = await ranking.rebuildProgress();
  if (from?.finishedAt !== null) return [];
  const settings: Part = subreddit === ALL ? { of: "site" } : { of: "subreddits", key: subreddit };
  // A shard that is down must not hold up the cards, so this has to succeed only at the end.
  if (from.posts === 0) await verifyPart(settings, REPAIR).catch(() => {});
  const {
    findings,
    next: [next],
    counts,
  } = await verifyPart({ of: "cards", name: subreddit, id: from.before - 1 }, REPAIR);
  const unreachable = findings.filter(({ kind }) => kind === "unreachable").length;
  if (unreachable > 0 && from.failures < MAX_FAILURES) {
    await ranking.advanceRebuild(from, { ...from, failures: from.failures + 1 });
    throw new Error("some posts do not answer");
  }
  if (!next) await verifyPart(settings, REPAIR);
  const isStored = await ranking.advanceRebuild(from, {
    startedAt: from.startedAt,
    finishedAt: next ? null : Date.now(),
    before: next ? Number(next.id) + 1 : 0,
    posts: from.posts + (counts.posts ?? 0),
    mended: from.mended + new Set(findings.map(({ subject }) => subject)).size - unreachable,
    unreachable: from.unreachable + unreachable,
    failures: 0,
  });
  return isStored && next ? [{ kind: "rebuild", subreddit }] : [];
}
