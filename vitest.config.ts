import { availableParallelism } from "node:os";
import { cloudflareTest, readD1Migrations } from "@cloudflare/vitest-pool-workers";
import { defineConfig, type TestProjectConfiguration } from "vitest/config";
import { bundledWorker } from "./test/support/bundle.ts";

// Keeps the pool's own copy of wrangler offline.
Object.assign(process.env, { WRANGLER_SEND_METRICS: "false", CLOUDFLARE_CF_FETCH_ENABLED: "false" });
// Every server and command loads wrangler and miniflare, which are large.
process.env.NODE_COMPILE_CACHE ??= `${import.meta.dirname}/.wrangler/compile-cache`;

/** Tests in these folders run on plain Node, and may start a server. All others run inside the Workers runtime. */
const ON_NODE = ["test/{domain,cli,faults,http,bench}/**/*.test.ts"];
const SOAK_IN_WORKERS = "test/soak/**/*.workers.test.ts";

/** These only catch hangs: no test asserts on time, and a busy machine must not fail one. */
const TIMEOUTS = { testTimeout: 120_000, hookTimeout: 180_000 };

const workers = () =>
  cloudflareTest(async () => ({
    wrangler: { configPath: "./wrangler.toml" },
    miniflare: {
      bindings: {
        SITE_SECRET: "a-site-secret-that-only-the-tests-use",
        ADMIN_TOKEN: "an-admin-token-that-only-the-tests-use",
        TEST_MIGRATIONS: await readD1Migrations("./migrations"),
      },
    },
  }));

const inWorkers = (name: string, include: string[], exclude: string[] = []): TestProjectConfiguration => ({
  plugins: [bundledWorker(), workers()],
  test: {
    ...TIMEOUTS,
    name,
    include,
    exclude,
    setupFiles: ["test/support/remember-worker.ts", "test/support/migrate.ts"],
  },
});

const onNode = (name: string, include: string[], exclude: string[] = []): TestProjectConfiguration => ({
  test: { ...TIMEOUTS, name, include, exclude },
});

export default defineConfig({
  test: {
    // Many tests wait for a server's alarms and queues, which leaves a core free.
    maxWorkers: availableParallelism() + 1,
    // `npm test` runs the first two, and `npm run test:soak` the others.
    projects: [
      inWorkers("workers", ["test/**/*.test.{ts,tsx}"], [...ON_NODE, "test/soak/**"]),
      onNode("node", ON_NODE),
      inWorkers("soak-workers", [SOAK_IN_WORKERS]),
      onNode("soak-node", ["test/soak/**/*.test.ts"], [SOAK_IN_WORKERS]),
    ],
  },
});
