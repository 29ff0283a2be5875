import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { type Settings, writeSettings } from "../settings.ts";
import { TSCONFIG_FLAG, type Wrangler } from "../wrangler.ts";

/** Cloudflare's code for an account that has no workers.dev subdomain. */
const NO_SUBDOMAIN = 10063;

const MAKE_SUBDOMAIN =
  "Cloudflare runs no cron trigger or queue consumer until the account has a workers.dev subdomain, even for a site " +
  "on its own domain. Open Workers & Pages at https://dash.cloudflare.com, which makes one, and run this again.";

/** The last line of wrangler's report on a deploy. */
interface Outcome {
  type: string;
  targets?: string[];
  code?: number;
  message?: string;
}

async function runDeploy(wrangler: Wrangler, secretsFile: string, report: string): Promise<Outcome> {
  writeFileSync(report, "");
  // On the terminal, since wrangler may ask for a workers.dev subdomain.
  const child = wrangler.start(["deploy", TSCONFIG_FLAG, `--secrets-file=${secretsFile}`], "inherit", {
    WRANGLER_OUTPUT_FILE_PATH: report,
  });
  // Ctrl-C stops only wrangler, so that we are still here to delete the secrets file.
  const interrupt = (): boolean => child.kill("SIGINT");
  process.once("SIGINT", interrupt);
  const [status] = await once(child, "close");
  process.off("SIGINT", interrupt);
  const lines = readFileSync(report, "utf8").split("\n").filter(Boolean);
  const type = status === 0 ? "deploy" : "command-failed";
  return lines.map((line): Outcome => JSON.parse(line)).findLast((entry) => entry.type === type) ?? { type };
}

/** A refused upload carries the code as a field. A refused trigger has it only in the message. */
const lacksSubdomain = ({ code, message = "" }: Outcome): boolean =>
  code === NO_SUBDOMAIN || message.includes(`[code: ${NO_SUBDOMAIN}]`);

/** The secrets travel with the code, so no version ever serves without them. Returns what now triggers the Worker. */
export async function upload(
  wrangler: Wrangler,
  settings: Settings,
  secrets: Record<string, string>,
  scratch: string,
): Promise<string[]> {
  const secretsFile = path.join(scratch, "secrets.json");
  writeFileSync(secretsFile, JSON.stringify(secrets), { mode: 0o600 });
  const deploy = (changes: Settings = {}): Promise<Outcome> => {
    writeSettings({ ...settings, ...changes }, scratch);
    return runDeploy(wrangler, secretsFile, path.join(scratch, "report.ndjson"));
  };
  let outcome = await deploy();
  if (lacksSubdomain(outcome)) {
    // Wrangler offers to register a subdomain only to a Worker that is served on it.
    console.log(`This account needs a workers.dev subdomain for its cron trigger, so wrangler will now offer one.
If you accept, the site is served there until the next step puts your own settings back.`);
    if (!(await deploy({ workers_dev: true, preview_urls: false })).targets) throw new Error(MAKE_SUBDOMAIN);
    outcome = await deploy();
  }
  if (outcome.type !== "deploy") {
    throw new Error("wrangler deploy failed, perhaps part-way. Mend what it reports above, and run this again.");
  }
  if (!outcome.targets) throw new Error("the deploy was cancelled");
  return outcome.targets;
}
