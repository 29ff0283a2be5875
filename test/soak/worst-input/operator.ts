import { onTestFinished } from "vitest";
import { Contents } from "../../../cli/backup/contents.ts";
import { MAX_SUBSCRIPTIONS } from "../../../src/domain/community.ts";
import { IMPORT_LIMITS } from "../../../src/domain/text.ts";
import { unique } from "../../support/api.ts";
import { archived, archivedPost, TEXTS, times } from "./content.ts";
import { HEAP_CAP, meterOf, startUnlimited } from "./meter.ts";

export async function exportAndRestore({ operate, faults }) {
  const [contents, largest] = [new Contents(), []];
  for (let from = null, length = 0; from !== undefined;) {
    const { json } = await operate("POST", "/export", { from }, { rows: 100_000 });
    for (const page of json.pages) {
      contents.add(page);
      const size = Buffer.byteLength(JSON.stringify(page));
      if (page.owner !== "post" || size < 400_000 || length + size > 16e6) continue;
      largest.push(page);
      length += size;
    }
    from = json.next ?? undefined;
  }
  const empty = await startUnlimited(HEAP_CAP);
  onTestFinished(() => empty.stop());
  const restoring = meterOf(empty);
  const [backup, plan] = ["backup", { backup: "backup", ...contents.needs, migrations: [] }];
  const steps = {
    begin: plan,
    pages: { backup, first: 0, pages: largest },
    open: plan,
    mark: { backup, left: times(5000, () => ({ of: "site" })) },
    end: { backup },
  };
  for (const [step, body] of Object.entries(steps))
    await restoring.visit("POST", `/api/v1/admin/restore/${step}`, restoring.site.admin, body);
  faults.push(...restoring.faults);
}

export async function verify({ world, operate }) {
  const parts = [{ of: "site" }];
  // The subreddits after these are all alike.
  const isWanted = ({ name }) => name === undefined || world.subreddits.indexOf(name) < 10;
  for (const part of parts) {
    const { json } = await operate("POST", "/verify", { part }, { rows: 50_000, calls: 250 });
    parts.push(...(json?.next.filter(isWanted) ?? []));
  }
}

export async function largestRequests({ server, world, operate, drained }) {
  const { archive, subreddits } = world;
  const bounds = { rows: 100_000, calls: 2200 };
  const joining = (count) => {
    const subscriptions = subreddits.slice(0, count).map((subreddit_id) => ({ subreddit_id }));
    return { accounts: times(1000, () => ({ username: unique("user"), subscriptions })) };
  };
  // The meter counts background work too, so requests with the usual bounds go before those that leave much of it.
  for (const path of ["/status", "/dead-letters"]) await operate("GET", path);
  await operate("POST", "/dead-letters/1/retry", undefined, { status: 404 });
  await operate("POST", "/accounts", joining(MAX_SUBSCRIPTIONS), { status: 400 });
  await server.restart();
  const filling = (text) =>
    Math.floor(16.7e6 / Buffer.byteLength(JSON.stringify(archivedPost(archive, { body: text }))));
  for (const body of [
    TEXTS.controls(IMPORT_LIMITS.body),
    TEXTS.astral(IMPORT_LIMITS.body),
    `字${"a".repeat(IMPORT_LIMITS.body - 1)}`,
  ]) {
    await operate("POST", "/import", { threads: times(filling(body), () => archivedPost(archive, { body })) }, bounds);
    await operate(
      "POST",
      "/import",
      { threads: [archivedPost(archive, { comments: times(filling(body), () => archived({ body })) })] },
      bounds,
    );
  }
  const threads = times(1000, (i) =>
    archivedPost(subreddits[i % subreddits.length], { body: `字${"a".repeat(10_000)}` }),
  );
  await operate("POST", "/import", { threads }, bounds);
  await drained();
  await operate("POST", "/import/find", { source_ids: threads.map(({ source_id }) => source_id) }, bounds);
  for (const method of ["POST", "GET"]) await operate(method, `/subreddits/${archive}/rebuild`, undefined, bounds);
  await server.restart();
  await operate("POST", "/accounts", joining(50), { rows: 400_000, calls: 250 });
}
