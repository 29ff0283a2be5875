import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { createDatabases, createQueues, queueNames } from "./deploy/resources.ts";
import { checkGivenSecrets, missingSecrets } from "./deploy/secrets.ts";
import { upload } from "./deploy/upload.ts";
import { awaitHealth, type Timeouts } from "./health.ts";
import { freePort } from "./local/ports.ts";
import { startProduction } from "./local/production.ts";
import { prepareSite } from "./local/site.ts";
import { DEFAULT_STATE, makeStateFolder } from "./secrets.ts";
import { configOption, readSettings, writeSettings } from "./settings.ts";
import { Wrangler } from "./wrangler.ts";

interface DeployOptions {
  state: string;
  config?: string;
  url?: string;
  dryRun?: boolean;
  timeouts?: Timeouts;
}

/** Asks every database and each kind of object. */
const SMOKE_TEST = "/api/v1/health/parts";

/** A new hostname can take a minute or two to resolve. */
const TIMEOUTS: Timeouts = { toAnswer: 180, toRecover: 120 };

const NO_REGION = `none, since HOME_REGION is not set. A new database will be created near this machine, and each
           subreddit and post near whoever asks for it first. They never move, so set it before the first deploy.`;

const RECOVERY = `The new code is live. Mend the cause, and run this again. To undo a change of settings, put the old ones back first.
Do not go back to an older version of Upwell, with \`wrangler rollback\` or otherwise: an object upgrades its data when it
wakes, and older code refuses to open it. To run an older version, restore a backup that it made into a new site.`;

export function deployCommand(): Command {
  return new Command("deploy")
    .summary("put the site on Cloudflare, or update it")
    .description(
      "Tries the settings on this machine, creates any missing database, queue or secret, migrates, deploys, and " +
        "checks that every part answers. Run `npx wrangler login` first. Running it again is safe: no secret is ever replaced.",
    )
    .addOption(configOption())
    .option("--state <dir>", "the folder that keeps a copy of each secret it makes", DEFAULT_STATE)
    .option("--url <url>", "where to check health (default: the first address that wrangler reports)", parseUrl)
    .option("--dry-run", "try the settings on this machine and print the plan, without contacting Cloudflare")
    .action((options: DeployOptions) => deploy(options));
}

function parseUrl(value: string): string {
  if (!/^https?:\/\//.test(value) || !URL.canParse(value)) throw new InvalidArgumentError("Start it with https://.");
  return value;
}

export async function deploy(options: DeployOptions, wranglerBin?: string): Promise<void> {
  const scratch = mkdtempSync(path.join(tmpdir(), "upwell-deploy-"));
  try {
    await deployFrom(scratch, options, wranglerBin);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

async function deployFrom(scratch: string, options: DeployOptions, wranglerBin?: string): Promise<void> {
  const settings = await readSettings(options.config);
  const name = settings.name!;
  checkGivenSecrets(settings);
  await rehearse(path.join(scratch, "rehearsal"), options.config);
  console.log(`Worker     ${name}, which builds and is healthy on this machine
Databases  ${settings.d1_databases?.map((database) => database.database_name).join(", ")}
Queues     ${queueNames(settings).join(", ")}
Region     ${(settings.vars?.HOME_REGION as string) || NO_REGION}`);
  if (options.dryRun) return console.log("This was a dry run: Cloudflare was not contacted.");

  const wrangler = new Wrangler(writeSettings(settings, scratch), wranglerBin);
  const d1_databases = await createDatabases(wrangler, settings);
  writeSettings({ ...settings, d1_databases }, scratch);
  await createQueues(wrangler, settings);
  for (const { binding, database_name } of d1_databases) {
    console.log(`Migrating ${database_name}`);
    await wrangler.run("d1", "migrations", "apply", binding, "--remote", "--force");
  }
  makeStateFolder(options.state);
  const secrets = await missingSecrets(wrangler, name, path.join(options.state, "deployed", name));
  const targets = await upload(wrangler, { ...settings, d1_databases }, secrets, scratch);

  const url = options.url ?? siteAddress(targets);
  if (!url) throw new Error("deployed, but wrangler named no address to check. Run this again with --url.");
  await awaitHealth(url, options.timeouts ?? TIMEOUTS, SMOKE_TEST).catch((error: Error) => {
    throw new Error(`deployed, but ${error.message}\n${RECOVERY}`);
  });
  console.log(`Upwell is live at ${url}`);
}

/** The Worker judges its own settings, so a mistyped one is caught here and not by the live site's readers. */
async function rehearse(state: string, config: string | undefined): Promise<void> {
  const options = { state, config, port: await freePort() };
  const site = await prepareSite(options);
  const runtime = await startProduction(site, options);
  try {
    await awaitHealth(site.url, { toAnswer: 30, toRecover: 0 });
    // On a busy machine, a part that is starting can miss its first probe.
    await awaitHealth(site.url, { toAnswer: 30, toRecover: 30 }, SMOKE_TEST);
  } catch (cause) {
    throw new Error(`nothing was deployed, since a trial on this machine failed. ${(cause as Error).message}`, {
      cause,
    });
  } finally {
    await runtime.dispose();
  }
}

/** Targets read like "https://a.b.workers.dev", "a.example (custom domain)", "a.example/*" or "schedule: …". */
export function siteAddress(targets: string[]): string | undefined {
  const hosts = targets.map((target) => /^(?:https:\/\/)?([\w-]+(?:\.[\w-]+)+)(?:$|[/ ])/.exec(target)?.[1]);
  const host = hosts.find(Boolean);
  return host && `https://${host}`;
}
