import { spawn, type ChildProcess } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { freePort } from "../../cli/local/ports.ts";
import { packagePath } from "../../cli/package-path.ts";

export interface ServerOptions {
  /** `serve` unless told. */
  command?: "serve" | "dev";
  /** A wrangler.toml laid over the project's: it needs only the sections that differ. */
  config?: string;
  vars?: Record<string, string>;
  env?: Record<string, string>;
  args?: string[];
  /** A folder that the caller owns. By default it is a temporary one, which `stop` removes. */
  state?: string;
  /** Another copy of the command, such as an installed one, and the folder to run it in. */
  bin?: string;
  cwd?: string;
}

export { freePort };

/** Vitest's servers skip wrangler's slow start, unless they name a `bin`. Benchmarks and browsers get the real command. */
function programFor(command: string, bin?: string): string[] {
  if (bin || command !== "serve" || !process.env.VITEST) return [bin ?? packagePath("cli/upwell.js")];
  return [
    `--import=${pathToFileURL(createRequire(import.meta.url).resolve("tsx")).href}`,
    packagePath("test/support/quick-upwell.ts"),
  ];
}

const running = new Set<Server>();
process.once("exit", () => running.forEach((server) => void server.kill()));
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));

/** Starts a real server on a free loopback port, in a process group of its own. Call `stop` when done. */
export async function startServer(options: ServerOptions = {}): Promise<Server> {
  const server = new Server(await freePort(), options);
  await server.restart().catch(async (error: unknown) => {
    await server.stop();
    throw error;
  });
  return server;
}

export class Server {
  readonly port: number;
  readonly url: string;
  readonly state: string;
  readonly adminToken = randomBytes(24).toString("hex");
  /** All that it has printed since it last started. */
  log = "";
  #options: ServerOptions;
  #child: ChildProcess | undefined;

  constructor(port: number, options: ServerOptions) {
    this.port = port;
    this.url = `http://127.0.0.1:${port}`;
    this.state = options.state ?? mkdtempSync(path.join(tmpdir(), "upwell-"));
    this.#options = options;
  }

  /** The process group's id. */
  get pid(): number | undefined {
    return this.#child?.pid;
  }

  /** kill -9 if it is running, then the same port and data again, with any changed options. */
  async restart(changes: ServerOptions = {}): Promise<void> {
    await this.kill();
    this.#options = { ...this.#options, ...changes };
    const { command = "serve", config, vars = {}, env, args = [], bin, cwd } = this.#options;
    const flags = [`--port=${this.port}`, `--state=${this.state}`, ...args];
    if (config) flags.push(`--config=${config}`);
    for (const [name, value] of Object.entries(vars)) flags.push(`--var=${name}=${value}`);
    const child = spawn(process.execPath, [...programFor(command, bin), command, ...flags], {
      cwd,
      detached: true,
      stdio: ["ignore", "pipe", "pipe"],
      env: { ...process.env, ADMIN_TOKEN: this.adminToken, ...env },
    });
    this.#child = child;
    this.log = "";
    running.add(this);
    await new Promise<void>((resolve, reject) => {
      const hear = (text: string): void => {
        this.log += text;
        if (text.includes(` at ${this.url}`)) resolve();
      };
      child.stdout.setEncoding("utf8").on("data", hear);
      child.stderr.setEncoding("utf8").on("data", hear);
      child.once("close", () => reject(new Error(`The server stopped:\n${this.log}`)));
    });
  }

  /** kill -9 for the whole group. The data stays. */
  async kill(): Promise<void> {
    const child = this.#child;
    this.#child = undefined;
    running.delete(this);
    if (!child?.pid) return;
    const alive = child.exitCode === null && child.signalCode === null;
    try {
      process.kill(-child.pid, "SIGKILL");
    } catch {
      // The whole group has already gone.
    }
    if (alive) await once(child, "close");
  }

  async stop(): Promise<void> {
    await this.kill();
    if (!this.#options.state) rmSync(this.state, { recursive: true, force: true, maxRetries: 5 });
  }
}
