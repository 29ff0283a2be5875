import { and, asc, count, eq, gt, inArray, isNotNull, isNull, lt, min, type SQL, sql } from "drizzle-orm";
import type { Backlog } from "../domain/backlog.ts";
import type { Check } from "../domain/integrity/checks.ts";
import type { Job } from "../domain/jobs.ts";
import { MINUTE } from "../domain/time.ts";
import { chunks } from "../platform/concurrency.ts";
import { sendToQueue } from "../platform/queue.ts";
import { db, idempotentQuery, oneOf, query, selectRows } from "./connect.ts";
import { outbox } from "./schema.ts";

// D1's outbox. A job's row is written with the change that calls for it, and deleted once the job is done. D1 has no
// alarm, so a queue message stands in for one, and cron sends another if that is lost.

export type OutboxRow = typeof outbox.$inferSelect;

/** The rows go as one parameter of at most 2 MB, and a job takes up to 10 kB. */
const JOBS_PER_STATEMENT = 100;
/** A lockstep check can make hundreds of calls, and a consumer takes ten jobs within one limit on subrequests. */
const CHECKS_PER_JOB = { burst: 100, packs: 100, lockstep: 10, networks: 100 };
/** Longer than the queue takes to use up a message's retries. */
const LOST_AFTER = 3 * MINUTE;
const JOBS_PER_SWEEP = 1000;

const KIND = sql<Job["kind"]>`${outbox.job} ->> 'kind'`;

export function outboxRow(job: Job, delay = 0): OutboxRow {
  const dueAt = Date.now() + delay;
  return { id: crypto.randomUUID(), job, dueAt, sentAt: dueAt, diedAt: null };
}

export function checkJobs(checks: Check[]): Extract<Job, { kind: "checks" }>[] {
  return [...Map.groupBy(checks, ({ kind }) => kind)].flatMap(([kind, ofKind]) =>
    chunks(ofKind, CHECKS_PER_JOB[kind]).map((some) => ({ kind: "checks" as const, checks: some })),
  );
}

/** When this returns, the jobs will run, whatever becomes of their messages. `lane` spreads senders over the queues. */
export async function enqueueJobs(rows: OutboxRow[], lane = 0): Promise<void> {
  for (const some of chunks(rows, JOBS_PER_STATEMENT)) {
    const values = selectRows(some.map(({ id, job, dueAt }) => [id, JSON.stringify(job), dueAt, dueAt]));
    await idempotentQuery(sql`INSERT INTO ${outbox} (id, job, due_at, sent_at) ${values} ON CONFLICT DO NOTHING`);
  }
  await sendToQueue(rows, lane);
}

export const finishJob = (id: string): Promise<unknown> => idempotentQuery(sql`DELETE FROM ${outbox} WHERE id = ${id}`);

/** Sends the matching jobs' messages again, longest overdue first. Returns how many there were. */
async function resend(match: SQL | undefined): Promise<number> {
  const oldest = db.select({ id: outbox.id }).from(outbox).where(match).orderBy(outbox.sentAt).limit(JOBS_PER_SWEEP);
  const sent = { sentAt: Date.now(), diedAt: null };
  const rows = await query(db.update(outbox).set(sent).where(inArray(outbox.id, oldest)).returning());
  await sendToQueue(rows);
  return rows.length;
}

export const resendLostJobs = (lostAfter = LOST_AFTER): Promise<number> =>
  resend(and(isNull(outbox.diedAt), lt(outbox.sentAt, Date.now() - lostAfter)));

export const resendDeadJob = (id: string): Promise<number> => resend(and(eq(outbox.id, id), isNotNull(outbox.diedAt)));

/** For jobs that have used up their retries. Checks are costly, so they wait for the operator. Others start over. */
export async function jobsExhausted(ids: string[]): Promise<void> {
  await idempotentQuery(
    sql`UPDATE ${outbox} SET died_at = ${Date.now()} WHERE id IN ${oneOf(ids)} AND ${KIND} = 'checks'`,
  );
  await resend(and(inArray(outbox.id, oneOf(ids)), isNull(outbox.diedAt)));
}

export function deadJobs(after: string, limit: number): Promise<OutboxRow[]> {
  const dead = and(isNotNull(outbox.diedAt), gt(outbox.id, after));
  return query(db.select().from(outbox).where(dead).orderBy(asc(outbox.id)).limit(limit));
}

async function backlogOf(match: SQL | undefined): Promise<Backlog> {
  const totals = { pending: count(), dueAt: min(outbox.dueAt) };
  const [row] = await query(db.select(totals).from(outbox).where(match));
  return { pending: row?.pending ?? 0, lagMs: Math.max(0, Date.now() - (row?.dueAt ?? Infinity)), failing: [] };
}

/** Jobs that objects ask for. They always go by the queue, so their age shows its health. */
const QUEUED = sql`${KIND} IN ('checks', 'karma')`;

export const jobBacklog = (): Promise<Backlog> => backlogOf(sql`NOT (${QUEUED})`);
export const queueBacklog = (): Promise<Backlog> => backlogOf(and(QUEUED, isNull(outbox.diedAt)));
export const deadLetterBacklog = (): Promise<Backlog> => backlogOf(isNotNull(outbox.diedAt));
