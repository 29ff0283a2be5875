import { statSync } from "node:fs";
import type { Command } from "commander";
import type { Page, Plan, Restoring } from "../../src/domain/backup.ts";
import type { Part } from "../../src/domain/repair.ts";
import { readMigrations } from "../local/migrate.ts";
import { Operator, siteCommand, type SiteOptions } from "../operator.ts";
import { Pace, rateOption } from "../pace.ts";
import { percent, Progress } from "../progress.ts";
import { Survey } from "../verify/survey.ts";
import { Contents, postsIn } from "./contents.ts";
import { readBackup } from "./file.ts";

const PAGES_PER_BATCH = 100;
const BYTES_PER_BATCH = 1_000_000;

interface RestoreOptions extends SiteOptions {
  rate: number;
  dryRun?: boolean;
}

/** Reads the whole file before the site hears of it. */
async function inspect(path: string, progress: Progress): Promise<{ contents: Contents; backup: string }> {
  const contents = new Contents();
  let backup = "";
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error("it is not a regular file, and a restore reads its file twice");
    for await (const { record, sum, bytesRead } of readBackup(path)) {
      if ("owner" in record) contents.add(record);
      backup = sum;
      progress.show(`Checking ${path}${percent(bytesRead, stats.size)}`);
    }
  } catch (error) {
    throw new Error(`${path} cannot be restored: ${(error as Error).message}. Nothing was changed.`, { cause: error });
  } finally {
    progress.clear();
  }
  return { contents, backup };
}

/** The pages after the first `skipped`. The sums are checked again, in case the file has changed since. */
async function* batchesOf(path: string, { backup, pages: skipped }: Restoring): AsyncGenerator<Page[]> {
  let batch: Page[] = [];
  let [seen, length] = [0, 0];
  for await (const { record, sum, bytes } of readBackup(path)) {
    if ("end" in record && sum !== backup) throw new Error(`${path} was replaced while it was being restored`);
    if (!("owner" in record) || ++seen <= skipped) continue;
    if (batch.length === PAGES_PER_BATCH || (batch.length > 0 && length + bytes > BYTES_PER_BATCH)) {
      yield batch;
      [batch, length] = [[], 0];
    }
    batch.push(record);
    length += bytes;
  }
  if (batch.length > 0) yield batch;
}

async function restoreSite(path: string, options: RestoreOptions): Promise<void> {
  const site = options.dryRun ? null : Operator.connect(options);
  const [progress, pace] = [new Progress(), new Pace(options.rate)];
  const { contents, backup } = await inspect(path, progress);
  if (!site) return console.log(`${path} is whole. It holds ${contents.summary}.`);
  const plan: Plan = { backup, ...contents.needs, migrations: await readMigrations() };
  const restoring = await site.post<Restoring>("/admin/restore/begin", plan);
  if (restoring.pages > 0) console.error("Resuming the interrupted restore of this file.");
  const survey = new Survey(site, pace, progress);
  try {
    let first = restoring.pages;
    for await (const pages of restoring.loaded ? [] : batchesOf(path, restoring)) {
      await pace.run(
        () => site.post("/admin/restore/pages", { backup, first, pages }),
        () => postsIn(pages),
      );
      first += pages.length;
      progress.show(`Loading page ${first} of ${contents.pages}${percent(first, contents.pages)}`);
    }
    progress.clear();
    await site.post("/admin/restore/open", plan);
    // An outbox entry may be all that the backup has of a vote, so the shards learn from the posts only once it has arrived.
    await survey.awaitDelivery();
    const parts = (restoring.left as Part[] | undefined) ?? [{ of: "site" }];
    await survey.makeCopies(parts, (left) => site.post("/admin/restore/mark", { backup, left }));
    await site.post("/admin/restore/end", { backup });
  } catch (error) {
    throw new Error(`${(error as Error).message}\nRun the same command again to go on from here.`, { cause: error });
  } finally {
    progress.clear();
  }
  console.log(`Restored ${contents.summary} to ${site.origin}.`);
}

export function restoreCommand(): Command {
  return siteCommand("restore")
    .description("bring a backup into an empty site")
    .argument("<file>", "a file from upwell export: plain, gzip or zstd")
    .option("--dry-run", "check that the file is whole, without contacting the site")
    .addOption(rateOption())
    .action(restoreSite);
}
