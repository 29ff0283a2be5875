import { checkJobs, type OutboxRow, outboxRow } from "../../db/outbox.ts";
import type { Check } from "../../domain/integrity/checks.ts";
import { HOUR, MINUTE, SECOND } from "../../domain/time.ts";

/** Spaces out a shard's lockstep checks to one a second, since each can make hundreds of calls. */
export class CheckPacer {
  #busyUntil = 0;

  /** A minute's worth goes at once, and none waits over an hour. */
  schedule(checks: Check[]): OutboxRow[] {
    const now = Date.now();
    return checkJobs(checks).map((job) => {
      if (job.checks[0]?.kind !== "lockstep") return outboxRow(job);
      this.#busyUntil = Math.min(Math.max(this.#busyUntil, now) + job.checks.length * SECOND, now + HOUR);
      return outboxRow(job, Math.max(0, this.#busyUntil - MINUTE - now));
    });
  }
}
