import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { freePort, HOST } from "../../../cli/local/ports.ts";
import { packagePath } from "../../../cli/package-path.ts";
import { forLocalUse, readSettings, writeSettings } from "../../../cli/settings.ts";
import { clientOf } from "../../support/api.ts";
import { serveQuickly } from "../../support/quick-serve.ts";
import type { Commands } from "./worker.ts";

/** In memory where the system allows: waiting for the disk would triple the time of a run. */
const SCRATCH = existsSync("/dev/shm") ? "/dev/shm" : tmpdir();

const secrets = { SITE_SECRET: "a-site-secret-that-only-the-tests-use", ADMIN_TOKEN: "an-admin-token-for-the-tests" };

/** Serves the rig as `upwell serve` would the Worker. Gives a client for the site, and the rig's commands. */
export async function startRig(vars: Record<string, string> = {}, fillState?: (state: string) => Promise<void>) {
  const [state, port] = [mkdtempSync(path.join(SCRATCH, "upwell-")), await freePort()];
  const url = `http://${HOST}:${port}`;
  const settings = {
    ...forLocalUse(await readSettings(packagePath("wrangler.toml")), { ACCOUNT_SHARDS: "3", ...vars }),
    main: packagePath("test/faults/rig/worker.ts"),
  };
  await fillState?.(state);
  const configFile = writeSettings(settings, state);
  const serve = () => serveQuickly({ url, state, configFile, settings, secrets }, { port, state });
  let runtime = await serve();
  await runtime.ready;

  const command =
    (name: string) =>
    async (...args) => {
      const reply = await fetch(`${url}/rig`, { method: "POST", body: JSON.stringify([name, ...args]) });
      if (!reply.ok) throw new Error(`the rig could not ${name}: ${await reply.text()}`);
      return reply.json();
    };
  return {
    rig: new Proxy({} as Rig, { get: (_, name: string) => (name === "then" ? undefined : command(name)) }),
    url,
    site: clientOf({ url, adminToken: secrets.ADMIN_TOKEN }),
    /** The same data in a new isolate, with every cache empty. No alarm may be pending. */
    restartIsolate: async () => {
      const now = await command("advance")(0);
      await runtime.dispose();
      runtime = await serve();
      await runtime.ready;
      await command("advance")(now - (await command("advance")(0)));
    },
    stop: async () => {
      await runtime.dispose();
      rmSync(state, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

export type Rig = {
  [Name in keyof Commands]: (...args: Parameters<Commands[Name]>) => Promise<Awaited<ReturnType<Commands[Name]>>>;
};
