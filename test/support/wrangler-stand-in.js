// Plays wrangler for the deploy tests, in the words and formats of the pinned version. Its Cloudflare account is the
// JSON file named by ACCOUNT_FILE. Like the real one, it refuses a resource that is missing or made twice.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";

const { values: flags, positionals } = parseArgs({ strict: false });
const command = positionals.join(" ");
const account = JSON.parse(readFileSync(process.env.ACCOUNT_FILE, "utf8"));
const config = JSON.parse(readFileSync(flags.config, "utf8"));
const name = positionals.at(-1);

const report = (entry) =>
  process.env.WRANGLER_OUTPUT_FILE_PATH &&
  appendFileSync(process.env.WRANGLER_OUTPUT_FILE_PATH, `${JSON.stringify(entry)}\n`);

const NO_SUBDOMAIN = "You need a workers.dev subdomain in order to proceed. [code: 10063]";

function fail(message, code) {
  writeFileSync(process.env.ACCOUNT_FILE, JSON.stringify(account));
  report({ type: "command-failed", code, message });
  console.error(`\u001b[31m✘ [ERROR]\u001b[0m ${message}`);
  process.exit(1);
}

const databaseOf = ({ database_id }) =>
  account.databases.find(({ uuid }) => uuid === database_id) ?? fail("No such database");

const commands = {
  "d1 list": () => console.log(JSON.stringify(account.databases)),
  "d1 create": () => {
    if (account.databases.some((database) => database.name === name)) fail("A database with that name already exists");
    account.databases.push({ name, uuid: `id-of-${name}`, location: flags.location });
  },
  "d1 migrations apply": () => {
    if (flags.remote) databaseOf(config.d1_databases.find(({ binding }) => binding === name)).migrated = true;
  },
  "queues info": () => account.queues.includes(name) || fail(`Queue "${name}" does not exist. To create it, run: …`),
  "queues create": () => (account.queues.includes(name) ? fail("Queue name is taken") : account.queues.push(name)),
  "secret list": () => {
    if (!account.worker) fail(`Worker "${config.name}" not found.`);
    console.log(JSON.stringify(Object.keys(account.worker.secrets).map((key) => ({ name: key, type: "secret_text" }))));
  },
  deploy: () => {
    if (!config.d1_databases.every((binding) => databaseOf(binding).migrated)) fail("Served before migrating");
    if (!config.queues.consumers.every(({ queue }) => account.queues.includes(queue))) fail("No such queue");
    const secrets = { ...account.worker?.secrets, ...JSON.parse(readFileSync(flags["secrets-file"], "utf8")) };
    // `noSubdomain` names the step that Cloudflare refuses: "upload" or "triggers". Both have been reported.
    const workersDev = config.workers_dev ?? !config.routes?.length;
    if (account.noSubdomain && workersDev) {
      if (account.declines) fail("You can either deploy your worker to one or more routes, or register a subdomain");
      delete account.noSubdomain;
    }
    if (account.noSubdomain === "upload") fail("A request to the Cloudflare API failed.", 10063);
    account.worker = { name: config.name, vars: config.vars, secrets, workersDev };
    if (account.noSubdomain)
      fail(`Trigger configuration was only partially updated:\n\n  Cron schedules:\n${NO_SUBDOMAIN}`);
    account.worker.crons = config.triggers.crons;
    report({ type: "deploy", version_id: "1", targets: ["schedule: * * * * *"] });
  },
};

report({ type: "wrangler-session" });
if (account.failing && command.startsWith(account.failing)) fail("A request to the Cloudflare API failed.");
const known = Object.keys(commands).find((prefix) => command.startsWith(prefix)) ?? fail(`Unknown: ${command}`);
commands[known]();
writeFileSync(process.env.ACCOUNT_FILE, JSON.stringify(account));
