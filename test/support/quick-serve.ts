import path from "node:path";
import { build } from "esbuild";
import { migrate } from "../../cli/local/migrate.ts";
import { type ProductionOptions, serveBundle } from "../../cli/local/production.ts";
import type { LocalSite } from "../../cli/local/site.ts";
import { FOR_WORKERD } from "./bundle.ts";

/** As `upwell serve` does, but it calls the bundler itself, which is several times quicker than starting wrangler. */
export async function serveQuickly(site: LocalSite, options: ProductionOptions) {
  const bundle = path.join(site.state, "bundle");
  const outfile = path.join(bundle, "worker.js");
  await Promise.all([build({ ...FOR_WORKERD, entryPoints: [site.settings.main], outfile }), migrate(site)]);
  return serveBundle(site, bundle, options);
}
