// The shipped Worker and objects, on a network, a clock and alarms that a test drives through POST /rig.
import { clock, moveClockTo, until } from "./clock.ts";
import { env } from "../../../src/env.ts";
import worker from "../../../src/worker.ts";
import { seeded } from "../../../bench/random.ts";
import { stubOf } from "./bindings.ts";
import { actors, network, RESTART, type Rule, takeAtRandom } from "./network.ts";
import { alarms, awake } from "./objects.ts";
import { consumeDue, waiting } from "./queue.ts";

export { AccountShard, Post, Ranking } from "./objects.ts";

const logged: string[] = [];
console.log = console.error = (line) => void logged.push(line);

const ringing = new Set<string>();

/** Resolves when the alarm has finished or is paused. */
function ring(object: string, context: ExecutionContext): Promise<void> {
  const note = (next: number | null): void => {
    ringing.delete(object);
    if (next !== null) alarms.set(object, Math.min(next, alarms.get(object) ?? Infinity));
  };
  alarms.delete(object);
  const rung = stubOf(object)
    .ring()
    .then(note, () => note(clock.now + 2000));
  const { pauses } = network;
  ringing.add(object);
  context.waitUntil(rung);
  return Promise.race([rung, until(() => network.pauses > pauses || !ringing.has(object))]);
}

const idleAlarms = () => [...alarms].filter(([object]) => !ringing.has(object));
const nextEvent = () => Math.min(...idleAlarms().map(([, at]) => at), ...waiting.map(({ due }) => due));

const commands = (context: ExecutionContext) => ({
  seed(seed: number) {
    Math.random = seeded(seed);
    network.trace.length = 0;
  },

  inject(rules: Rule[]) {
    for (const { hop } of rules) network.unused.add(hop);
    network.rules = rules.map((rule) => ({ ...rule, pattern: new RegExp(rule.hop) }));
  },

  /** Lets time pass, with every alarm and queue message at its due time. Returns the time. */
  async advance(span: number) {
    const end = clock.now + span;
    while (nextEvent() <= end) {
      moveClockTo(nextEvent());
      const due = idleAlarms().filter(([, at]) => at <= clock.now);
      while (due.length > 0) await ring(takeAtRandom(due)[0], context);
      await consumeDue(context);
      // An alarm that is due again at once must not stop the clock.
      moveClockTo(clock.now + 1);
    }
    moveClockTo(end);
    return clock.now;
  },

  /** Delayed and repeated calls arrive, in any order, and paused alarms run to their end. */
  async release() {
    const { delayed, rules } = network;
    while (delayed.length > 0) await Promise.resolve(takeAtRandom(delayed)()).catch(() => {});
    network.rules = rules.filter(({ faults }) => !faults.some((fault) => fault.startsWith("pause")));
    network.releases++;
    await until(() => ringing.size === 0);
    network.rules = rules;
  },

  /** Each of the named objects, or else a share of those that are awake, loses its memory and its calls in flight. */
  async crash(which: string[] | number, downtime = RESTART) {
    for (const object of Array.isArray(which) ? which : [...awake].filter(() => Math.random() < which)) {
      awake.delete(object);
      await Promise.resolve(stubOf(object).crash()).catch(() => {});
    }
    moveClockTo(clock.now + downtime);
  },

  /** What the platform does after six starts have failed. */
  async dropAlarm(object: string) {
    await stubOf(object).dropAlarm();
    alarms.delete(object);
    await this.crash([object], 0);
  },

  cron: () => actors.run({ name: "cron" }, () => worker.scheduled({ scheduledTime: clock.now }, env, context)),

  /** Forgets the objects used so far, so that `crash` leaves them asleep. */
  retire: () => awake.clear(),

  async sql(where: string, query: string, ...bindings: unknown[]) {
    if (where !== "D1") return stubOf(where).inspect(query, bindings);
    const statement = env.DB.prepare(query).bind(...bindings);
    return (await statement.all()).results;
  },

  unusedRules() {
    const hops = [...network.unused];
    network.unused.clear();
    return hops;
  },

  trace: () => network.trace.splice(0),
  logs: () => logged.splice(0),
  objects: () => ({ awake: [...awake], alarms: [...alarms.keys()] }),
  wake: (objects: string[]) => Promise.all(objects.map((object) => stubOf(object).wake())),
});

export type Commands = ReturnType<typeof commands>;

export default {
  async fetch(request: Request, _env, context: ExecutionContext) {
    if (request.url.endsWith("/rig")) {
      const [command, ...args] = await request.json();
      return Response.json((await commands(context)[command](...args)) ?? null);
    }
    return actors.run({ name: "worker" }, () => worker.fetch(request, env, context));
  },
  // The tests say when cron runs.
  scheduled() {},
};
