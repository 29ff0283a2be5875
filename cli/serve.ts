import type { Command } from "commander";
import { startCron } from "./local/cron.ts";
import { parsePort } from "./local/ports.ts";
import { startProduction, type ProductionOptions } from "./local/production.ts";
import { localCommand, prepareSite } from "./local/site.ts";

export function serveCommand(start = startProduction): Command {
  return localCommand("serve")
    .summary("run the production bundle on this machine, with no demo")
    .description(
      "Runs the production bundle on the local runtime, with no dev proxy and no demo. " +
        "The operator routes open only if ADMIN_TOKEN is set in the environment.",
    )
    .option("--inspector-port <number>", "opens the V8 inspector, for profiling", parsePort)
    .action((options: ProductionOptions) => serve(options, start));
}

async function serve(options: ProductionOptions, start: typeof startProduction): Promise<void> {
  const site = await prepareSite(options);
  const runtime = await start(site, options);
  startCron(await runtime.ready, site.settings);
  console.log(`Upwell is serving at ${site.url}, with its data in ${site.state}`);
}
