import type { ChildProcess } from "node:child_process";
import { writeFileSync } from "node:fs";
import path from "node:path";
import type { Command } from "commander";
import { seedDemoOnce } from "./demo/seed.ts";
import { awaitHealth } from "./health.ts";
import { startCron } from "./local/cron.ts";
import { migrate } from "./local/migrate.ts";
import { HOST } from "./local/ports.ts";
import { localCommand, prepareSite, type LocalOptions, type LocalSite } from "./local/site.ts";
import { Operator } from "./operator.ts";
import { keepSecret, secretsFile } from "./secrets.ts";
import { TSCONFIG_FLAG, Wrangler } from "./wrangler.ts";

export function devCommand(): Command {
  return localCommand("dev")
    .summary("run a site on this machine, with a small demo")
    .description(
      "Runs a site under wrangler dev, which reloads changed code. The first run adds a small demo. " +
        "Unless ADMIN_TOKEN is set, it makes an admin token and keeps it in the state folder.",
    )
    .action(dev);
}

async function dev(options: LocalOptions): Promise<void> {
  const site = await prepareSite(options);
  const adminToken = site.secrets.ADMIN_TOKEN ?? keepSecret(site.state, "ADMIN_TOKEN");
  await migrate(site);
  const wrangler = startWranglerDev(site, options.port, { ...site.secrets, ADMIN_TOKEN: adminToken });
  // Its log of requests is dropped until the site is ready. Warnings and errors always show.
  wrangler.stdout!.resume();
  await awaitHealth(site.url, { toAnswer: 120, toRecover: 0 });
  await seedDemoOnce(Operator.connect({ url: site.url }, adminToken), site.state);
  startCron(site.url, site.settings);
  console.log(`
Upwell is running at ${site.url}

  Try        curl '${site.url}/api/v1/r/all?limit=3'
  Reference  ${site.url}/docs
  Operator   ADMIN_TOKEN is in ${site.secrets.ADMIN_TOKEN ? "your environment" : secretsFile(site.state)}
`);
  wrangler.stdout!.pipe(process.stdout);
}

/** Each of the two processes ends when the other does. */
function startWranglerDev(site: LocalSite, port: number, secrets: Record<string, string>): ChildProcess {
  const envFile = path.join(site.state, "wrangler.env");
  // Wrangler would expand a bare `$`.
  const lines = Object.entries(secrets).map(([name, value]) => `${name}='${value.replaceAll("$", "\\$")}'\n`);
  writeFileSync(envFile, lines.join(""), { mode: 0o600 });
  const flags = {
    "persist-to": site.state,
    "env-file": envFile,
    ip: HOST,
    port,
    "inspector-port": 0,
  };
  const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
  const wrangler = new Wrangler(site.configFile).start(["dev", TSCONFIG_FLAG, ...args], ["ignore", "pipe", "inherit"], {
    // The registry is shared by the whole machine, and two sites of one name would take over each other's objects.
    WRANGLER_REGISTRY_PATH: path.join(site.state, "registry"),
  });
  wrangler.once("exit", (status) => process.exit(status ?? 1));
  process.once("exit", () => wrangler.kill());
  for (const signal of ["SIGINT", "SIGTERM"] as const) process.on(signal, () => wrangler.kill(signal));
  return wrangler;
}
