import { randomBytes } from "node:crypto";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { build, transform } from "esbuild";
import { migrate } from "../../cli/local/migrate.ts";
import { freePort, HOST } from "../../cli/local/ports.ts";
import { serveBundle } from "../../cli/local/production.ts";
import { packagePath } from "../../cli/package-path.ts";
import { forLocalUse, readSettings, writeSettings } from "../../cli/settings.ts";
import { TSCONFIG_FLAG, Wrangler } from "../../cli/wrangler.ts";
import { MINUTE } from "../../src/domain/time.ts";
import { Client } from "../client.ts";
import type { Control, hostBundle, Reading } from "./runtime/worker.ts";

type Layout = Parameters<typeof hostBundle>[1];

/** In memory where the system allows. Locally one object's commit stalls all the others, which on Cloudflare it does not. */
const SCRATCH = existsSync("/dev/shm") ? "/dev/shm" : tmpdir();

/** Rewrites the bundle in `folder` as a function, which the host calls once for each isolate. */
async function wrapBundle(folder: string, layout: Layout): Promise<void> {
  const file = path.join(folder, "worker.js");
  const { code } = await transform(readFileSync(file, "utf8"), { format: "cjs" });
  const builtIns = [...new Set(code.match(/(?<=require\(")(node|cloudflare):[^"]+/g))];
  const classes = layout.objects.map(({ class_name }) => class_name);
  const contents = `
    import { hostBundle } from "./worker.ts";
    ${builtIns.map((name, i) => `import * as builtIn${i} from "${name}";`).join("\n")}
    const builtIns = { ${builtIns.map((name, i) => `"${name}": builtIn${i}`).join()} };
    const hosted = hostBundle((caches) => evaluateBundle({}, (name) => builtIns[name], caches), ${JSON.stringify(layout)});
    export const { ${classes.join()} } = hosted;
    export default hosted.default;`;
  await build({
    stdin: { contents, resolveDir: packagePath("bench/edge/runtime") },
    footer: { js: `function evaluateBundle(module, require, caches) {\n${code}\nreturn module.exports;\n}` },
    bundle: true,
    format: "esm",
    external: ["cloudflare:*", "node:*"],
    outfile: file,
  });
}

/** A site whose time passes only on request: no alarm, message or cron runs outside `live`, `skipTo` and `drain`. */
export class EdgeSite extends Client {
  async control(control: Control = {}): Promise<Reading> {
    return JSON.parse(await this.send("POST", "/edge-control", undefined, control)) as Reading;
  }

  /** Runs `work` while time passes at its real speed. */
  async live<Result>(work: () => Promise<Result>): Promise<Result> {
    let isDone = false;
    const tick = async (now: number): Promise<void> => {
      while (!isDone) ({ now } = await this.control({ pass: { until: now + 250, skip: false } }));
    };
    const { now } = await this.control();
    return (await Promise.all([work().finally(() => (isDone = true)), tick(now)]))[0];
  }

  skipTo(until: number, cronEvery?: number): Promise<Reading> {
    return this.control({ pass: { until, skip: true, cronEvery } });
  }

  /** Does the work that was put off, over 70 minutes: checks wait up to an hour, and so does a post's shortest window. */
  async drain(): Promise<Reading> {
    const { now } = await this.control();
    await this.skipTo(now + 10 * MINUTE);
    return this.skipTo(now + 70 * MINUTE, 5 * MINUTE);
  }
}

/** Runs `work` against the production bundle in many isolates, with a network before every object and database. */
export async function withEdgeSite<Result>(
  { isolates, shards = 1 }: { isolates: number; shards?: number },
  work: (site: EdgeSite) => Promise<Result>,
): Promise<Result> {
  const [state, port] = [mkdtempSync(path.join(SCRATCH, "upwell-edge-")), await freePort()];
  const remove = (): void => rmSync(state, { recursive: true, force: true, maxRetries: 5 });
  process.once("exit", remove);
  const secrets = { SITE_SECRET: randomBytes(24).toString("hex"), ADMIN_TOKEN: randomBytes(24).toString("hex") };
  const vars = { ACCOUNT_SHARDS: `${shards}`, LOG_SAMPLE: "0" };
  const settings = forLocalUse(await readSettings(packagePath("wrangler.toml")), vars);
  const local = { url: `http://${HOST}:${port}`, state, configFile: writeSettings(settings, state), settings, secrets };
  const bundle = path.join(state, "bundle");
  await Promise.all([
    new Wrangler(local.configFile).run("deploy", "--dry-run", TSCONFIG_FLAG, `--outdir=${bundle}`),
    migrate(local),
  ]);
  const { durable_objects, queues } = settings as unknown as {
    durable_objects: { bindings: Layout["objects"] };
    queues: { producers: Layout["queues"] };
  };
  await wrapBundle(bundle, { isolates, objects: durable_objects.bindings, queues: queues.producers });
  const runtime = await serveBundle(local, bundle, { port, state });
  const site = { port, adminToken: secrets.ADMIN_TOKEN, stop: () => runtime.dispose() };
  try {
    await runtime.ready;
    return await work(new EdgeSite(site));
  } finally {
    await site.stop();
    process.off("exit", remove);
    remove();
  }
}
