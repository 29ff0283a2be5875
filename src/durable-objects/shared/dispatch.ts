import { withTimeout, mapBounded, SHORT_TIMEOUT_MS } from "../../platform/concurrency.ts";
import { logFailure } from "../../platform/log.ts";

const CALLS_AT_ONCE = 64;

export interface Typed {
  kind: string;
}

/** How one kind of event is delivered. Several kinds may share a handler, and then share its calls. */
export interface Handler<Event, Next = never> {
  /** Names the receiver. Events for one receiver go in one call, in order, and fail together. */
  to(event: Event): string;
  /** Returns the events that follow from these. It may be given the same events twice. */
  send(events: [Event, ...Event[]]): Promise<Next[] | void>;
  /** Of the events with one key, only that of the highest `version` is kept, so an outage does not pile them up. */
  key?(event: Event): string | number;
  /** Moves what is still needed from an event that is dropped to the one that is kept. */
  absorb?(kept: Event, dropped: Event): void;
}

export type Handlers<Event extends Typed> = {
  [Kind in Event["kind"]]: Handler<Extract<Event, { kind: Kind }>, Event>;
};

export interface Batch<Event> {
  events: Event[];
  /** When the oldest of them, or the event that it followed from, was due. */
  since: number;
}

export interface DispatchOptions<Event> {
  /** Whether an event that follows from another is left for later. */
  defers?: (event: Event) => boolean;
  /** Whether a receiver is not to be called. */
  skips?: (receiver: string) => boolean;
  timeoutMs?: number;
}

export interface Dispatched<Event> {
  /** The receivers that answered. */
  delivered: string[];
  /** What failed or was skipped, by receiver. */
  failed: Map<string, Batch<Event>>;
  deferred: Event[];
}

const versionOf = (event: Typed): number => ("version" in event ? Number(event.version) : 0);

function compact<Event extends Typed>(handler: Handler<Event, Event>, events: Event[]): Event[] {
  if (!handler.key) return events;
  const kept = new Map<string | number, Event>();
  for (const event of events.toSorted((a, b) => versionOf(b) - versionOf(a))) {
    const newer = kept.get(handler.key(event));
    if (newer) handler.absorb?.(newer, event);
    else kept.set(handler.key(event), event);
  }
  return [...kept.values()];
}

function addTo<Event>(batches: Map<string, Batch<Event>>, receiver: string, event: Event, since: number): void {
  const batch = batches.get(receiver) ?? { events: [], since };
  batch.events.push(event);
  batch.since = Math.min(batch.since, since);
  batches.set(receiver, batch);
}

/** Delivers events in one call to each receiver, then those that follow from them, and so on. It stores nothing. */
export async function dispatch<Event extends Typed>(
  handlers: Handlers<Event>,
  batches: Batch<Event>[],
  { defers, skips, timeoutMs = SHORT_TIMEOUT_MS }: DispatchOptions<Event> = {},
): Promise<Dispatched<Event>> {
  const { delivered, failed, deferred }: Dispatched<Event> = { delivered: [], failed: new Map(), deferred: [] };
  const handlerOf = (event: Event): Handler<Event, Event> => handlers[event.kind as Event["kind"]];
  let next = new Map<string, Batch<Event>>();
  const route = (event: Event, since: number): void => addTo(next, handlerOf(event).to(event), event, since);

  async function call([receiver, { events: all, since }]: [string, Batch<Event>]): Promise<void> {
    const handler = handlerOf(all[0] as Event);
    const events = compact(handler, all) as [Event];
    const fail = (): void => events.forEach((event) => addTo(failed, receiver, event, since));
    if (failed.has(receiver) || skips?.(receiver)) return fail();
    try {
      for (const event of (await withTimeout(handler.send(events), receiver, timeoutMs + events.length)) ?? []) {
        if (defers?.(event)) deferred.push(event);
        else route(event, since);
      }
      delivered.push(receiver);
    } catch (error) {
      logFailure("delivery_failed", error, { receiver });
      fail();
    }
  }

  for (const { events, since } of batches) for (const event of events) route(event, since);
  for (let hop = next; hop.size > 0; hop = next) {
    next = new Map();
    await mapBounded(hop, CALLS_AT_ONCE, call);
  }
  return { delivered, failed, deferred };
}
