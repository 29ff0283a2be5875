import { mkdtempSync, rmSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { startRuntime } from "../../../cli/local/runtime.ts";
import { clientOf } from "../../support/api.ts";
import { fillSite, times } from "./content.ts";
import { HEAP_CAP, meterOf, startUnlimited, unwalked } from "./meter.ts";
import { exportAndRestore, largestRequests, verify } from "./operator.ts";
import { feeds, lists, threads } from "./reads.ts";
import { accounts, listsOfWrongThings, moderating, writingAndVoting } from "./writes.ts";

// Every route, with the worst legal input, on a site full of the worst legal content. Nothing is timed.

// The routes are imported only to be listed.
vi.mock("cloudflare:workers", () => ({ RpcTarget: Object, env: {}, DurableObject: Object, waitUntil() {} }));
vi.setConfig({ testTimeout: 900_000, hookTimeout: 900_000 });

let server, world, meter;

// The cap comes afterwards, since filling the site wakes thousands of objects in this one isolate.
beforeAll(async () => {
  server = await startUnlimited();
  world = await fillSite(clientOf(server));
  meter = meterOf(server, world.founder);
  await meter.drained();
  await server.restart({ env: HEAP_CAP });
});
afterAll(() => server?.stop());

test("the cap ends a Worker that holds 200 MB, and not one that holds 80", async () => {
  const state = mkdtempSync(`${tmpdir()}/upwell-`);
  for (const [name, value] of Object.entries(HEAP_CAP)) vi.stubEnv(name, value);
  const script = `export default { async fetch(request) {
    const held = Array.from({ length: Number(await request.text()) }, () => Array(131_072).fill(0.5));
    return new Response(held.length);
  } }`;
  const runtime = await startRuntime(state, { modules: true, script, handleStructuredLogs() {} });
  onTestFinished(async () => {
    await runtime.dispose();
    rmSync(state, { recursive: true });
  });
  const hold = async (megabytes) => (await fetch(await runtime.ready, { method: "POST", body: `${megabytes}` })).text();
  expect(await hold(80)).toBe("80");
  await expect(hold(200)).rejects.toThrow("fetch failed");
});

const READING = [feeds, threads, lists, exportAndRestore, verify];
const WRITING = [writingAndVoting, moderating, accounts, listsOfWrongThings, largestRequests];

test.each([...READING, ...WRITING].map((walk) => [walk.name, walk]))(
  "%s: each request is in bounds",
  async (_, walk) => {
    await walk({ ...meter, world });
    expect(meter.faults.splice(0)).toEqual([]);
  },
);

test("ten chunked uploads at once are refused, though none of them has ended", async () => {
  const forged = `${world.eraser.account_id}_${"A".repeat(32)}`;
  for (const [path, token] of [
    ["/api/v1/admin/import"],
    ["/api/v1/admin/import", "wrong"],
    ["/api/v1/posts", forged],
    ["/api/submit", forged],
  ]) {
    const headers = {
      "content-type": "application/x-www-form-urlencoded",
      ...(token && { authorization: `Bearer ${token}` }),
    };
    const upload = () =>
      new Promise((resolve, reject) => {
        const sending = request(
          server.url + path,
          { method: "POST", headers },
          ({ statusCode }) => (resolve(statusCode), sending.destroy()),
        );
        sending.on("error", reject).write(Buffer.alloc(70_000));
      });
    expect(await Promise.all(times(10, upload)), path).toEqual(times(10, () => 401));
  }
});

test("no route was left out", () => {
  expect([...unwalked]).toEqual([]);
});
