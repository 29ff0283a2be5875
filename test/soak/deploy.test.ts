import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { deploy, siteAddress } from "../../cli/deploy.ts";
import { awaitHealth } from "../../cli/health.ts";
import { freePort } from "../../cli/local/ports.ts";
import { packagePath } from "../../cli/package-path.ts";
import { readSecret } from "../../cli/secrets.ts";
import { folderWith, upwell } from "../support/command.ts";

const TWO_DATABASES = `name = "forum"
d1_databases = [{ binding = "DB" }, { binding = "DB_1", database_name = "more-posts" }]
[vars]
HOME_REGION = "weur"
ACCOUNT_SHARDS = "4"`;

const EMPTY_ACCOUNT = { databases: [], queues: [] };

afterEach(() => void vi.unstubAllEnvs());

/** A stand-in account, and a loopback health route that is well once a Worker is deployed there. */
async function standIn(toml: string) {
  const folder = folderWith({ "wrangler.toml": toml, "account.json": JSON.stringify(EMPTY_ACCOUNT) });
  const file = path.join(folder, "account.json");
  const account = () => JSON.parse(readFileSync(file, "utf8"));
  vi.stubEnv("ACCOUNT_FILE", file);
  for (const name of ["ADMIN_TOKEN", "SITE_SECRET", "TURNSTILE_SECRET"]) vi.stubEnv(name, "");

  const checks: unknown[] = [];
  const site = createServer((request, response) => {
    checks.push(request.url);
    response.writeHead(account().worker && !account().unwell ? 200 : 503).end("not yet");
  });
  const port = await freePort();
  await once(site.listen(port, "127.0.0.1"), "listening");
  onTestFinished(() => void site.close());

  const options = { state: folder, config: path.join(folder, "wrangler.toml"), url: `http://127.0.0.1:${port}` };
  return {
    account,
    checks,
    url: options.url,
    kept: (name: "SITE_SECRET" | "ADMIN_TOKEN") => readSecret(path.join(folder, "deployed/forum"), name),
    change: (changes: object) => writeFileSync(file, JSON.stringify({ ...account(), ...changes })),
    deploy: () =>
      deploy(
        { ...options, timeouts: { toAnswer: 30, toRecover: 0 } },
        packagePath("test/support/wrangler-stand-in.js"),
      ),
  };
}

test("a first deploy makes everything, and a second changes nothing", async () => {
  const cloud = await standIn(TWO_DATABASES);
  await cloud.deploy();
  const first = cloud.account();
  expect(first).toMatchObject({
    databases: [
      { name: "forum", migrated: true, location: "weur" },
      { name: "more-posts", migrated: true, location: "weur" },
    ],
    queues: ["forum-checks", "forum-dead-letters"],
    worker: { name: "forum", vars: { ACCOUNT_SHARDS: "4" } },
  });
  expect(first.worker.secrets).toEqual({
    SITE_SECRET: cloud.kept("SITE_SECRET"),
    ADMIN_TOKEN: cloud.kept("ADMIN_TOKEN"),
  });
  expect(new Set(Object.values(first.worker.secrets)).size).toBe(2);
  expect(cloud.checks).toEqual(["/api/v1/health/parts"]);

  vi.stubEnv("ADMIN_TOKEN", "another-token-".repeat(3));
  await cloud.deploy();
  expect(cloud.account()).toEqual(first);
});

test("a failed step stops the deploy, and running it again adds only the secret that is missing", async () => {
  const cloud = await standIn(TWO_DATABASES);
  const worker = { secrets: { SITE_SECRET: "the-live-secret" } };
  vi.stubEnv("ADMIN_TOKEN", "my-own-token-".repeat(3));
  for (const failing of ["d1 migrations", "secret list"]) {
    cloud.change({ worker, failing });
    await expect(cloud.deploy()).rejects.toThrow("A request to the Cloudflare API failed.");
    expect(cloud.account().worker).toEqual(worker);
  }
  cloud.change({ failing: null });
  await cloud.deploy();
  expect(cloud.account().worker.secrets).toEqual({ ...worker.secrets, ADMIN_TOKEN: "my-own-token-".repeat(3) });
});

test.each([
  ['[vars]\nLIMIT_VOTES = "plenty"', "", /nothing was deployed.*plenty/s],
  ['[vars]\nADMIN_TOKEN = "in-plain-sight"', "", /ADMIN_TOKEN is in \[vars\]/],
  ["", "short", /ADMIN_TOKEN in the environment is under 32/],
])("settings %j with token %j never reach the account", async (toml, token, message) => {
  const cloud = await standIn(toml);
  vi.stubEnv("ADMIN_TOKEN", token);
  await expect(cloud.deploy()).rejects.toThrow(message);
  expect(cloud.account()).toEqual(EMPTY_ACCOUNT);
});

const OWN_DOMAIN = 'routes = [{ pattern = "forum.example", custom_domain = true }]';

test.for(["upload", "triggers"])(
  "a new account whose %s step needs a subdomain gets one, and the site stays off it",
  async (noSubdomain) => {
    const cloud = await standIn(OWN_DOMAIN);
    cloud.change({ noSubdomain });
    await cloud.deploy();
    expect(cloud.account().worker).toMatchObject({ crons: ["* * * * *"], workersDev: false });
  },
);

test("when no subdomain is registered, the deploy fails and says how to make one", async () => {
  const cloud = await standIn(OWN_DOMAIN);
  cloud.change({ noSubdomain: "triggers", declines: true });
  await expect(cloud.deploy()).rejects.toThrow(/workers.dev subdomain.*Open Workers & Pages/);
  expect(cloud.account().worker.workersDev).toBe(false);
});

test("a deploy whose smoke test fails gives the site's answer, and warns against a rollback", async () => {
  const cloud = await standIn("");
  cloud.change({ unwell: true });
  await expect(cloud.deploy()).rejects.toThrow(/health\/parts answered 503: not yet.*Do not go back/s);
});

test("a site that stays unwell fails the health check, with its answer", async () => {
  const { url } = await standIn("");
  await expect(awaitHealth(url, { toAnswer: 0, toRecover: 0.3 })).rejects.toThrow("answered 503: not yet");
});

test.each([
  [["schedule: * * * * *", "https://forum.me.workers.dev"], "https://forum.me.workers.dev"],
  [["Producer for forum-checks", "forum.example (custom domain)"], "https://forum.example"],
  [["*.forum.example/*", "www.forum.example/* (zone name: forum.example)"], "https://www.forum.example"],
  [["Consumer for forum-checks"], undefined],
])("finds the site's address among %j", (targets, address) => {
  expect(siteAddress(targets)).toBe(address);
});

test("a dry run builds with the real wrangler, prints the plan and leaves nothing behind", async () => {
  const cwd = folderWith({ "wrangler.toml": TWO_DATABASES });
  const { failed, output } = await upwell(["deploy", "--dry-run"], { cwd });
  expect({ failed, output }).toEqual({
    failed: false,
    output: expect.stringMatching(/forum, more-posts.*forum-checks/s),
  });
  expect(readdirSync(cwd)).toEqual(["wrangler.toml"]);
});

test("a deploy says when no home region is set, and refuses one that is wrong", async () => {
  const dryRun = (toml) => upwell(["deploy", "--dry-run"], { cwd: folderWith({ "wrangler.toml": toml }) });
  expect((await dryRun("")).output).toMatch(/Region +none, since HOME_REGION is not set/);
  expect(await dryRun('[vars]\nHOME_REGION = "europe"')).toEqual({
    failed: true,
    output: expect.stringMatching(/nothing was deployed.*HOME_REGION is/s),
  });
});
