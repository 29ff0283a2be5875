import { vi } from "vitest";
import { DAY, SECOND } from "../../src/domain/time.ts";
import worker from "../../src/worker.ts";
import { connect } from "./api.ts";
import {
  createExecutionContext,
  env,
  listDurableObjectIds,
  runDurableObjectAlarm,
  runInDurableObject,
} from "./runtime.ts";
import "./shallow-prototypes.ts";

/** Not through `SELF`: the pool turns off the runtime's support for promises that requests share. test/http covers that. */
export async function send(path, init: RequestInit = {}) {
  const request = new Request(`http://127.0.0.1${path}`, init);
  if (typeof init.body === "string") request.headers.set("content-length", `${Buffer.byteLength(init.body)}`);
  return worker.fetch(request, env, createExecutionContext());
}

/** The Worker under test. */
export const site = connect(send, env.ADMIN_TOKEN);

/**
 * Stops the clock for the rest of the file, so that only `pass` and `settle` move it. It stops in the future, so no
 * alarm fires by itself either.
 */
export function stopClock() {
  vi.setSystemTime(Math.ceil(Date.now() / DAY + 1) * DAY);
}

/** Moves the stopped clock on. */
export async function pass(ms) {
  if (!vi.getMockedSystemTime()) throw new Error("call stopClock() at the top of this test file");
  vi.setSystemTime(Date.now() + ms);
}

/** Runs every pending alarm of one kind of object now. */
export async function runAlarms(namespace) {
  for (const id of await listDurableObjectIds(namespace)) await runDurableObjectAlarm(namespace.get(id));
}

/** Relays the shards' outboxes now, then waits out the one-second caches. */
export async function settle() {
  await runAlarms(env.ACCOUNT_SHARD);
  await pass(1.1 * SECOND);
}

/** Also lets the slower copies catch up: karma, a deleted account's items and D1's rows. */
export async function settleFully() {
  for (let round = 0; round < 3; round++) {
    await settle();
    await pass(60 * SECOND);
  }
  await runAlarms(env.RANKING);
}

export const runCron = (cron = "* * * * *") => worker.scheduled({ cron });

/** Runs a query on one object's own database. */
export const rowsIn = (stub, query) => runInDurableObject(stub, (_, { storage }) => storage.sql.exec(query).toArray());
