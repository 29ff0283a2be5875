import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { build, type BuildOptions } from "esbuild";
import type { Plugin } from "vitest/config";
import { packagePath } from "../../cli/package-path.ts";

/** As wrangler bundles. test/soak/serve.test.ts, test/browser and test/install run wrangler's own bundle. */
export const FOR_WORKERD = {
  absWorkingDir: packagePath(),
  bundle: true,
  format: "esm",
  target: "es2024",
  conditions: ["workerd", "worker", "browser"],
  external: ["cloudflare:*", "node:*"],
} satisfies BuildOptions;

/** The files of `src/` that the Worker loads when it starts, and the names that each exports. */
async function workerModules(): Promise<Map<string, string[]>> {
  const inspect = { ...FOR_WORKERD, packages: "external", metafile: true, write: false, outdir: "unused" } as const;
  const { inputs } = (await build({ ...inspect, entryPoints: ["src/worker.ts"] })).metafile;
  const files = new Set(["src/worker.ts"]);
  for (const file of files) {
    for (const { path, kind, external } of inputs[file].imports) {
      if (kind === "import-statement" && !external) files.add(path);
    }
  }
  const { outputs } = (await build({ ...inspect, entryPoints: [...files], splitting: true })).metafile;
  const entries = Object.values(outputs).filter(({ entryPoint }) => files.has(entryPoint));
  return new Map(entries.map(({ entryPoint, exports }) => [packagePath(entryPoint), exports]));
}

async function bundleWorker() {
  const outdir = mkdtempSync(path.join(tmpdir(), "upwell-bundle-"));
  process.once("exit", () => rmSync(outdir, { recursive: true, force: true }));
  const modules = await workerModules();
  const quoted = [...modules.keys()].map((file) => JSON.stringify(file));
  const contents = quoted.map((file) => `export * as ${file} from ${file};`).join("\n");
  const stdin = { contents, resolveDir: packagePath() };
  await build({ ...FOR_WORKERD, stdin, outdir, splitting: true, sourcemap: true, outExtension: { ".js": ".mjs" } });
  return { modules, bundle: path.join(outdir, "stdin.mjs") };
}

let bundled: ReturnType<typeof bundleWorker> | undefined;

/**
 * The pool would fetch the Worker's modules one by one for every test file, which takes seconds. This bundles them once,
 * and turns each file of `src/` into a view of that bundle, so that a test and the Worker share every instance.
 */
export const bundledWorker = (): Plugin => ({
  name: "bundled-worker",
  enforce: "pre",
  config: () => ({ test: { server: { deps: { external: [/upwell-bundle-/] } } } }),
  async load(id) {
    const [file] = id.split("?");
    if (!file.startsWith(packagePath("src"))) return null;
    const { modules, bundle } = await (bundled ??= bundleWorker());
    const names = modules.get(file);
    if (!names) return null;
    const exports = names.map((name, i) => `const _${i} = source.${name}; export { _${i} as ${name} };`);
    return `import { ${JSON.stringify(file)} as source } from ${JSON.stringify(bundle)};\n${exports.join("\n")}`;
  },
});
