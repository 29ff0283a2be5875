// Records a small synthetic site, as it is stored and as a backup, in files named after the schema versions.
// See docs/operations.md.
import { readdirSync, writeFileSync } from "node:fs";
import { promisify } from "node:util";
import { execFile } from "node:child_process";
import { packagePath } from "../../../cli/package-path.ts";
import { startRig } from "../../faults/rig/start.ts";
import { populate } from "./populate.ts";
import { finishWork, send, VARS } from "./replay.ts";

const { rig, site, url, stop } = await startRig(VARS);

/** The statements that make one store again. */
async function dump(where: string): Promise<unknown[][]> {
  const ours = "sql IS NOT NULL AND substr(name, 1, 4) <> '_cf_' AND substr(name, 1, 7) <> 'sqlite_'";
  const parts = await rig.sql(
    where,
    `SELECT type, name, sql FROM sqlite_master WHERE ${ours} ORDER BY type DESC, name`,
  );
  const statements = parts.map(({ sql }) => [where, sql]);
  for (const { name } of parts.filter(({ type }) => type === "table")) {
    for (const values of (await rig.sql(where, `SELECT * FROM ${name}`)).map(Object.values)) {
      statements.push([where, `INSERT INTO ${name} VALUES (${values.map(() => "?").join()})`, ...values]);
    }
  }
  return statements;
}

async function versionOf(kind: string, objects: string[]): Promise<string> {
  const [{ value }] = await rig.sql(
    objects.find((object) => object.startsWith(kind)),
    "SELECT value FROM facts WHERE name = 'schema'",
  );
  return `${kind.replace("Account", "").toLowerCase()}${value}`;
}

try {
  await rig.seed(1);
  const probes = await populate({ rig, site });
  const [at, { awake, alarms }] = [await rig.advance(0), await rig.objects()];
  const statements = (await Promise.all(["D1", ...awake.toSorted()].map(dump))).flat();
  const versions = await Promise.all(["AccountShard", "Post", "Ranking"].map((kind) => versionOf(kind, awake)));
  const migrations = readdirSync(packagePath("migrations")).filter((file) => file.endsWith(".sql")).length;
  const name = packagePath("test/soak/stored", `${versions.join("-")}-database${migrations}`);

  const command = [packagePath("cli/upwell.js"), "export", `${name}.backup`, "--force", `--url=${url}`];
  await promisify(execFile)(process.execPath, command, { env: { ...process.env, ADMIN_TOKEN: site.admin.token } });

  await rig.crash(1, 0);
  const lines: unknown[] = [{ at, alarms, deadLetters: await finishWork({ rig, site }) }];
  for (const probe of probes) lines.push({ probe, reply: await send({ rig, site }, probe) });
  writeFileSync(`${name}.ndjson`, [...lines, ...statements].map((line) => `${JSON.stringify(line)}\n`).join(""));
  console.log(`Wrote ${name}.ndjson and ${name}.backup`);
} finally {
  await stop();
}
