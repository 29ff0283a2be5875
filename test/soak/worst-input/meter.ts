// Sends requests to a server whose heap is capped, and notes each that costs more than its bounds.
import { readFileSync } from "node:fs";
import { MAX_SUBSCRIPTIONS } from "../../../src/domain/community.ts";
import { MAX_REPLY_BYTES } from "../../../src/domain/content.ts";
import { app } from "../../../src/routes/app.ts";
import { clientOf } from "../../support/api.ts";
import { startServer } from "../../support/server.ts";
import { until, VOTERS } from "./content.ts";

/** Cloudflare's limit for an isolate. Locally one isolate holds the Worker and every object. */
export const HEAP_CAP = { MINIFLARE_WORKERD_V8_FLAGS: "--max-old-space-size=128" };

/** A call for each item of a page. Asking for the usage adds about 8 calls and 50 rows to it. */
const BOUNDS = { bytes: MAX_REPLY_BYTES, rows: 10_000, calls: 130 };

/** A call for each item that a history shows, passes over or ranks. */
export const WHOLE_ITEMS = { calls: 330 };
/** For each subreddit that the founder has joined: its settings, and the first rows of its orderings. */
export const EVERY_SUBSCRIPTION = { calls: 2 * MAX_SUBSCRIPTIONS + 250, rows: 50 * MAX_SUBSCRIPTIONS };
/** A recount and a case's chart replay an item's whole log, and are rate-limited by its length. */
export const WHOLE_LOG = { rows: 20 * VOTERS };
export const MOST = "limit=1000000&t=all";

/** Where the next page is, in whichever way the route says so. */
function nextOf(path, { json, text }) {
  const cursor = json?.next_cursor ?? json?.data?.after ?? (json ? null : /cursor=([\w-]+)/.exec(text)?.[1]);
  return cursor && `${path}&${path.startsWith("/api/v1/") || !json ? "cursor" : "after"}=${cursor}`;
}

export const form = (fields) => new URLSearchParams(fields);

const nameOf = ({ method, path }) => `${method} ${path}`;

/** The routes that no request has yet reached and got its expected answer from. Wildcards are not routes. */
export const unwalked = new Set(app.routes.filter(({ path }) => !path.includes("*")).map(nameOf));

/** Rate limits are lifted and cron is off, so that what is measured is the work of one request. */
export function startUnlimited(env?) {
  const limits = readFileSync("wrangler.toml", "utf8").match(/^LIMIT_\w+/gm);
  const vars = Object.fromEntries(limits.map((name) => [name, "10000000, 10000/s"]));
  return startServer({ vars: { ...vars, LOG_SAMPLE: "0" }, env, config: `${import.meta.dirname}/no-cron.toml` });
}

export function meterOf(server, reader?) {
  const site = clientOf(server);
  const usage = async () => (await site.ok("GET", "/admin/status", site.admin)).usage;
  const faults = [];

  async function measure(send) {
    const before = await usage();
    const reply = await send();
    const bytes = Buffer.from(await reply.arrayBuffer());
    const after = await usage();
    if (after.objectCalls < before.objectCalls) throw new Error("it started again");
    const added = (unit) => after[unit] - before[unit];
    return {
      reply,
      text: `${bytes}`,
      cost: { bytes: bytes.length, rows: added("rowsRead"), calls: added("objectCalls") },
    };
  }

  /** `body` is JSON unless it is a form. `status` is the one expected, where a success is not. Gives the reply. */
  async function visit(method, path, who?, body?, { status = 0, headers = {}, ...bounds } = {}) {
    const request = `${method} ${path.slice(0, 120)}${who ? "" : " (anonymous)"}`;
    const credentials = who && { authorization: `Bearer ${who.token}`, cookie: `upwell=${who.token}` };
    const init = {
      method,
      redirect: "manual",
      headers: { origin: server.url, ...credentials, ...headers },
      body: body instanceof URLSearchParams ? body : JSON.stringify(body),
    };
    const measured = await measure(() => fetch(server.url + path, init)).catch(async (error) => {
      faults.push(`${request}: the server died (${/heap|memory/i.test(server.log) ? "out of memory" : error.message})`);
      await server.restart();
    });
    if (!measured) return { text: "" };

    const { reply, text, cost } = measured;
    const json = reply.headers.get("content-type")?.includes("json") ? JSON.parse(text) : undefined;
    const isRefused =
      reply.status >= 400 || json?.json?.errors.length || reply.headers.get("location")?.includes("/login");
    if (status ? reply.status !== status : isRefused)
      faults.push(`${request}: ${reply.status} ${json ? text.slice(0, 200) : ""}`);
    else for (const [[, route]] of app.router.match(method, path.split("?")[0])[0]) unwalked.delete(nameOf(route));
    for (const [unit, most] of Object.entries({ ...BOUNDS, ...bounds })) {
      if (cost[unit] > most) faults.push(`${request}: ${cost[unit]} ${unit}, over ${most}`);
    }
    // WALK_LOG=1 prints every request's bytes, rows and calls.
    if (process.env.WALK_LOG) console.log(`${cost.bytes}\t${cost.rows}\t${cost.calls}\t${reply.status}\t${request}`);
    return { text, json, location: reply.headers.get("location") };
  }

  /** Reads the first page as anyone, and the next as `reader`, so that neither is served from the other's cache. */
  async function read(address, bounds?, first = null) {
    const path = `${address}${address.includes("?") ? "&" : "?"}${MOST}`;
    const reply = await visit("GET", path, first, undefined, bounds);
    await visit("GET", nextOf(path, reply) || path, first ?? reader, undefined, bounds);
    return reply;
  }

  const api = (method, path, ...rest) => visit(method, `/api/v1${path}`, ...rest);
  const operate = (method, path, body?, bounds?) => api(method, `/admin${path}`, site.admin, body, bounds);
  const drained = () => until(async () => (await site.ok("GET", "/admin/status", site.admin)).outbox_depth === 0);
  return { server, site, visit, read, api, operate, drained, faults };
}
