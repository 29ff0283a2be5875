import { existsSync, globSync, statSync } from "node:fs";
import path from "node:path";
import { DatabaseSync } from "node:sqlite";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { freePort } from "../../cli/local/ports.ts";
import { Operator } from "../../cli/operator.ts";
import { packagePath } from "../../cli/package-path.ts";
import { readSecret, secretsFile } from "../../cli/secrets.ts";
import { folderWith, upwell } from "../support/command.ts";
import { startServer, type Server } from "../support/server.ts";

let server: Server;
beforeAll(async () => void (server = await startServer({ bin: packagePath("cli/upwell.js") })));
afterAll(() => server.stop());

async function signUp(site: Operator, username: string) {
  const { accounts } = await site.post<{ accounts: { token: string }[] }>("/admin/accounts", {
    accounts: [{ username }],
  });
  return site.as(accounts[0]!.token);
}

test("starts empty, and serves static assets but no dev route", async () => {
  expect(await (await fetch(`${server.url}/api/v1/subreddits`)).json()).toMatchObject({ subreddits: [] });
  expect(await (await fetch(`${server.url}/robots.txt?any=query`)).text()).toContain("User-agent");
  expect((await fetch(`${server.url}/cdn-cgi/local/scheduled`)).status).toBe(404);
});

test("keeps its secret and its data through kill -9, and stores no admin token", async () => {
  const user = await signUp(Operator.connect(server, server.adminToken), "survivor");
  const secret = readSecret(server.state, "SITE_SECRET");
  await server.restart({ bin: undefined });
  expect(await user.get("/me")).toMatchObject({ username: "survivor" });
  expect(readSecret(server.state, "SITE_SECRET")).toBe(secret);
  expect(readSecret(server.state, "ADMIN_TOKEN")).toBeUndefined();
  expect(statSync(secretsFile(server.state)).mode & 0o777).toBe(0o600);
});

test("refuses a port or a state folder that is in use", async () => {
  const cwd = folderWith();
  expect(await upwell(["serve", `--port=${server.port}`], { cwd })).toEqual({
    failed: true,
    output: `upwell: port ${server.port} is in use. Choose another with --port.\n`,
  });
  expect(existsSync(path.join(cwd, ".upwell"))).toBe(false);
  expect(await upwell(["serve", `--port=${await freePort()}`, `--state=${server.state}`])).toEqual({
    failed: true,
    output: expect.stringContaining("another server is using"),
  });
});

test("takes settings from the folder's file and from --var, and migrates every database", async () => {
  const toml = 'd1_databases = [{ binding = "DB" }, { binding = "DB_1" }]\n[vars]\nLIMIT_SUBREDDITS = "1, 1/day"';
  const other = await startServer({
    cwd: folderWith({ "wrangler.toml": toml }),
    vars: { LIMIT_SUBREDDITS: "12, 1/day" },
  });
  onTestFinished(() => other.stop());
  const site = Operator.connect(other, other.adminToken);
  const user = await signUp(site, "founder");
  for (let n = 0; n < 12; n++) await user.post("/subreddits", { name: `place${n}`, description: "" });
  await other.kill();

  const migrated = globSync(path.join(other.state, "v3/d1/*/*.sqlite")).filter((file) => {
    const database = new DatabaseSync(file);
    onTestFinished(() => database.close());
    return database.prepare("SELECT 1 FROM sqlite_master WHERE name = 'posts'").get();
  });
  expect(migrated).toHaveLength(2);
});

test("keeps the operator routes closed when there is no admin token", async () => {
  await server.restart({ env: { ADMIN_TOKEN: "" } });
  await expect(signUp(Operator.connect(server, server.adminToken), "intruder")).rejects.toThrow(/answered 40[134]/);
});

test.each([
  [["serve", "--port=http"], "Give a port from 1 to 65535"],
  [["serve", "--var=ACCOUNT_SHARDS"], "NAME=VALUE"],
  [["dev", "--config=missing.toml"], "there is no settings file at"],
])("%j names its mistake", async (args, message) => {
  expect(await upwell(args)).toEqual({ failed: true, output: expect.stringContaining(message) });
});
