// Runs inside the runtime, around the production bundle. The benchmark drives it through POST /edge-control.
import { env } from "cloudflare:workers";
import { MINUTE } from "../../../src/domain/time.ts";
import type { Counts } from "../counts.ts";
import { DataCentreCaches } from "./caches.ts";
import { jumpTo, pause } from "./clock.ts";
import { Activity, meterDatabases, meterTimers, network, used } from "./meter.ts";
import { alarms, hostObjects, type ObjectClass } from "./objects.ts";
import { hostQueue, messages, takeBatches } from "./queues.ts";

export interface Layout {
  /** Requests take turns among this many, and objects are spread over as many more. */
  isolates: number;
  objects: { name: string; class_name: string }[];
  queues: { binding: string; queue: string }[];
}

export interface Passing {
  /** By the site's clock. */
  until: number;
  /** Whether the clock jumps over the stretches in which nothing runs. */
  skip: boolean;
  cronEvery?: number;
}

export interface Reading {
  now: number;
  used: Counts;
  /** Alarms and messages that are still to come. */
  owed: number;
  roundTrips: number;
}

export interface Control {
  roundTripMs?: number;
  pass?: Passing;
}

type Handler = Required<ExportedHandler<unknown>>;
/** The bundle's exports. Evaluating it again gives module state of its own, as a new isolate has. */
type Isolate = { default: Handler } & Record<string, ObjectClass>;

let lastCron = Date.now();
let running = 0;

/** Rings alarms, delivers messages and runs cron, each at its time. Outside this, none of them happens. */
async function pass(passing: Passing, worker: () => Handler, context: ExecutionContext): Promise<void> {
  const { until, skip, cronEvery = MINUTE } = passing;
  const start = (work: unknown): Promise<unknown> => {
    running++;
    const done = Promise.resolve(work).finally(() => running--);
    context.waitUntil(done);
    return done;
  };
  network.delaysWorkers = !skip;
  while (Date.now() < until) {
    for (const [key, alarm] of alarms) {
      if (alarm.isRinging) continue;
      if (alarm.dueAt === Infinity) alarms.delete(key);
      if (alarm.dueAt > Date.now()) continue;
      Object.assign(alarm, { dueAt: Infinity, isRinging: true });
      void start(alarm.ring().finally(() => (alarm.isRinging = false)));
    }
    for (const batch of takeBatches()) void start(worker().queue(batch, env, context));
    if (Date.now() >= lastCron + cronEvery) {
      lastCron = Date.now();
      used.cronRuns++;
      const controller = { scheduledTime: lastCron, cron: "* * * * *", noRetry: () => {} };
      const run = start(worker().scheduled(controller, env, context));
      // A reading then holds whole runs, whose usual cost can be taken off.
      if (skip) await run;
    }
    if (!skip || running + Activity.awake > 0) await pause(skip ? 1 : 5);
    else {
      const times = [...alarms.values(), ...messages].map(({ dueAt }) => dueAt);
      jumpTo(times.reduce((a, b) => Math.min(a, b), Math.min(until, lastCron + cronEvery)));
    }
  }
  network.delaysWorkers = true;
}

function read(): Reading {
  const owed = messages.size + [...alarms.values()].filter(({ dueAt }) => dueAt < Infinity).length;
  const roundTrips = Math.floor(network.longestChain / 2);
  network.longestChain = 0;
  return { now: Date.now(), used, owed, roundTrips };
}

/** Returns the entry module's exports. A request with `X-New-Isolate` gets an isolate that has seen nothing. */
export function hostBundle(boot: (caches: DataCentreCaches) => Isolate, layout: Layout): Record<string, unknown> {
  const bindings = env as unknown as Record<string, unknown>;
  meterTimers();
  meterDatabases(bindings.DB as D1Database);
  for (const { binding, queue } of layout.queues) hostQueue(bindings[binding] as Queue, queue);

  const dataCentres = [new DataCentreCaches(), new DataCentreCaches()];
  const isolates = Array.from({ length: 2 * layout.isolates }, (_, i) => boot(dataCentres[i % dataCentres.length]!));
  let turn = 0;
  const worker = (): Handler => isolates[turn++ % layout.isolates]!.default;
  const classes = layout.objects.map(({ name, class_name }) => {
    const classFor = (hash: number): ObjectClass => isolates[layout.isolates + (hash % layout.isolates)]![class_name]!;
    return [class_name, hostObjects(bindings[name] as DurableObjectNamespace, classFor)] as const;
  });

  const fetch: Handler["fetch"] = async (request, _, context) => {
    if (!request.url.endsWith("/edge-control"))
      return (request.headers.has("x-new-isolate") ? boot(new DataCentreCaches()).default : worker()).fetch(
        request,
        env,
        context,
      );
    const control = await request.json<Control>();
    network.roundTripMs = control.roundTripMs ?? network.roundTripMs;
    if (control.pass) await pass(control.pass, worker, context);
    return Response.json(read());
  };
  return { ...Object.fromEntries(classes), default: { fetch } };
}
