import { readdirSync } from "node:fs";
import path from "node:path";
import type { Miniflare, V4WorkerOptionsShape } from "miniflare";
import { packagePath } from "../package-path.ts";
import { TSCONFIG_FLAG, Wrangler, wranglerApi } from "../wrangler.ts";
import { migrate } from "./migrate.ts";
import { HOST } from "./ports.ts";
import { startRuntime } from "./runtime.ts";
import type { LocalOptions, LocalSite } from "./site.ts";

export interface ProductionOptions extends LocalOptions {
  inspectorPort?: number;
}

/** Bundles the Worker as a deploy would, migrates, and serves it on a socket of its own. */
export async function startProduction(site: LocalSite, options: ProductionOptions): Promise<Miniflare> {
  const bundle = path.join(site.state, "bundle");
  await Promise.all([
    new Wrangler(site.configFile).run("deploy", "--dry-run", TSCONFIG_FLAG, `--outdir=${bundle}`),
    migrate(site),
  ]);
  return serveBundle(site, bundle, options);
}

/** Serves the `worker.js` in the folder `bundle`, on databases that are already migrated. */
export async function serveBundle(site: LocalSite, bundle: string, options: ProductionOptions): Promise<Miniflare> {
  const { unstable_getMiniflareWorkerOptions } = await wranglerApi();
  const { workerOptions } = unstable_getMiniflareWorkerOptions(site.configFile);
  const { assets, modulesRules: _, ...worker } = workerOptions as V4WorkerOptionsShape & typeof workerOptions;
  return startRuntime(site.state, {
    inspectorPort: options.inspectorPort,
    unsafeTriggerHandlers: true,
    workers: [
      {
        ...worker,
        name: site.settings.name,
        modulesRoot: bundle,
        modules: [
          { type: "ESModule", path: path.join(bundle, "entry.js"), contents: entryModule() },
          { type: "ESModule", path: path.join(bundle, "worker.js") },
        ],
        bindings: { ...worker.bindings, ...site.secrets, ...options.var },
        serviceBindings: { ...worker.serviceBindings, ASSETS: "assets" },
        unsafeDirectSockets: [{ host: HOST, port: options.port }],
        unsafeInspectorProxy: options.inspectorPort !== undefined,
      },
      {
        name: "assets",
        assets,
        compatibilityDate: worker.compatibilityDate,
        modules: true,
        script: "export default {}",
      },
    ],
  });
}

/**
 * Cloudflare picks out static assets before a request reaches the Worker. The local runtime imitates that with three
 * more Workers, on the same thread, for every request. This entry point does it with one lookup.
 */
function entryModule(): string {
  const root = packagePath("public");
  const paths = readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !/^[._]/.test(entry.name))
    .map((entry) => `/${path.relative(root, path.join(entry.parentPath, entry.name)).replaceAll(path.sep, "/")}`);
  return `
    import worker from "./worker.js";
    export * from "./worker.js";
    const assets = new Set(${JSON.stringify(paths)});
    export default {
      ...worker,
      fetch(request, env, context) {
        const { url } = request;
        const query = url.indexOf("?");
        const path = url.slice(url.indexOf("/", 8), query < 0 ? undefined : query);
        return assets.has(path) ? env.ASSETS.fetch(request) : worker.fetch(request, env, context);
      },
    };`;
}
