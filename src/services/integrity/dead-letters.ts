import { deadJobs, resendDeadJob } from "../../db/outbox.ts";
import { isoTime } from "../../domain/content.ts";
import { unwrap, noSuchItem } from "../../domain/errors.ts";
import { formatRef } from "../../domain/ids.ts";
import type { DeadLetter } from "../../domain/views/operator.ts";
import { openName, sealName } from "../../platform/cursors.ts";
import { pageOf, type PageRequest } from "../paging.ts";

export async function listDeadLetters({
  limit,
  cursor,
}: PageRequest): Promise<{ dead_letters: DeadLetter[]; next_cursor: string | null }> {
  const rows = await deadJobs(cursor === undefined ? "" : openName("dead letters", cursor), limit + 1);
  const [page, next_cursor] = pageOf(rows, limit, ({ id }) => sealName("dead letters", id));
  const dead_letters = page.map(({ id, diedAt, job }) => ({
    dead_letter_id: id,
    died_at: isoTime(diedAt ?? 0),
    checks: job.kind === "checks" ? job.checks.map((check) => ({ kind: check.kind, item_id: formatRef(check) })) : [],
  }));
  return { dead_letters, next_cursor };
}

export async function retryDeadLetter(id: string): Promise<void> {
  if ((await resendDeadJob(id)) === 0) unwrap(noSuchItem("dead letter"));
}
