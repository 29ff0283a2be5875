import { globSync, readFileSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { startRuntime } from "../../../cli/local/runtime.ts";
import { SECOND } from "../../../src/domain/time.ts";
import { upwell } from "../../support/command.ts";
import { expectSoon } from "../../support/expect-soon.ts";
import { startRig } from "../../faults/rig/start.ts";
import { finishWork, send, VARS } from "./replay.ts";

const HINT = "if a stored format changed on purpose, see Migrations in docs/operations.md";

/** Before the server starts, so that it migrates this database as it would a user's. */
async function loadDatabase(state: string, statements): Promise<void> {
  const runtime = await startRuntime(state, { modules: true, script: "export default {}", d1Databases: ["DB"] });
  const database = await runtime.getD1Database("DB");
  await database
    .batch(statements.map(([, query, ...bindings]) => database.prepare(query).bind(...bindings)))
    .finally(() => runtime.dispose());
}

const statusOf = ({ site }) => site.ok("GET", "/admin/status", site.admin);
const operate = ({ site, url }, ...args) =>
  upwell([...args, `--url=${url}`], { env: { ADMIN_TOKEN: site.admin.token } });

describe.for(globSync("*.ndjson", { cwd: import.meta.dirname }))("the site recorded as %s", (name) => {
  const file = `${import.meta.dirname}/${name}`;
  const [{ at, alarms, deadLetters }, ...lines] = readFileSync(file, "utf8")
    .trimEnd()
    .split("\n")
    // A case's reasons are worded when it is read, so they are not stored data.
    .map((line) => JSON.parse(line, (key, value) => (key === "reasons" ? undefined : value)));
  const { exchanges, database, objects } = Object.groupBy(lines, (line) =>
    line.probe ? "exchanges" : line[0] === "D1" ? "database" : "objects",
  );

  async function startAtRecordedTime(fillState?) {
    const running = await startRig(VARS, fillState);
    onTestFinished(running.stop);
    await running.rig.advance(at - (await running.rig.advance(0)));
    return running;
  }

  async function expectWhole(running, expected) {
    expect.soft(await finishWork(running), HINT).toMatchObject(deadLetters);
    expect
      .soft(await statusOf(running), HINT)
      .toMatchObject({ outbox_depth: 0, copies_due: 0, checks_due: 0, dead_letters: 0 });
    for (const { probe, reply } of expected) {
      expect.soft(await send(running, probe), `${probe.method} ${probe.path}: ${HINT}`).toMatchObject(reply);
    }
    const { failed, output } = await operate(running, "verify", "--patience=1");
    expect(failed, output).toBe(false);
  }

  test("opens from its state, finishes its work and serves what it did", async () => {
    const running = await startAtRecordedTime((state) => loadDatabase(state, database));
    const { rig } = running;
    for (const statement of objects) await rig.sql(...statement);
    await rig.wake(alarms);
    await rig.crash(1, 0);
    expect((await statusOf(running)).outbox_depth, HINT).toBeGreaterThan(0);
    await expectWhole(running, exchanges);
  });

  test("is restored from its backup, finishes its work and serves what it did", async () => {
    const running = await startAtRecordedTime();
    let restored;
    void operate(running, "restore", file.replace(/ndjson$/, "backup")).then((result) => (restored = result));
    // A restore waits for the outboxes, so the clock must run.
    await expectSoon(() => running.rig.advance(SECOND).then(() => restored)).toBeDefined();
    expect(restored.failed, restored.output).toBe(false);
    await expectWhole(
      running,
      exchanges.filter(({ probe }) => !probe.notInBackup),
    );
  });
});
