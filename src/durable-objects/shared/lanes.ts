import { SECOND } from "../../domain/time.ts";
import type { Batch } from "./dispatch.ts";

/** With the calls' own time and a second of caching, this keeps a vote within five seconds of its readers. */
const LONGEST_HOLD = 2.5 * SECOND;
/** The hold grows with the events that are waiting, so a quiet object hardly holds them at all. */
const HOLD_PER_EVENT = 100;
/** Events that follow from another lane's have waited once already, and get this share of the hold. */
const FOLLOW_UP_SHARE = 0.2;
const LANES_AT_ONCE = 32;

export interface Lane<Event> {
  name: string;
  batches: Batch<Event>[];
  /** The serial number of the oldest outbox row that its events came from. */
  firstRow: number;
  due: number;
  isFollowUp: boolean;
}

/** A fixed point in [0, 1) for each name. Multiplying by the golden ratio spreads names that differ only at the end. */
const phaseOf = (name: string): number =>
  Array.from(name).reduce((sum, char) => (31 * sum + 0.618_034 * char.charCodeAt(0)) % 1, 0);

/**
 * Events that have been taken from an outbox, in lanes that are delivered independently. Under load each lane runs once
 * in a period, at a phase of its own, so calls carry many events and still leave in a steady stream.
 */
export class Lanes<Event> {
  readonly #waiting = new Map<string, Lane<Event>>();
  readonly #running = new Map<string, Lane<Event>>();

  get isIdle(): boolean {
    return this.#waiting.size + this.#running.size === 0;
  }

  /** Rows before this one are done with. */
  get firstRow(): number {
    return Math.min(...[...this.#waiting.values(), ...this.#running.values()].map(({ firstRow }) => firstRow));
  }

  /** When the next lane that is free to start is due. */
  get nextDue(): number {
    return Math.min(...this.#free().map(({ due }) => due));
  }

  /** `load` is how many events are waiting in all. With 0 the lane is due at once. */
  add(
    name: string,
    batch: Batch<Event>,
    from: Pick<Lane<Event>, "firstRow" | "isFollowUp">,
    load: number,
    now: number,
  ): void {
    let lane = this.#waiting.get(name);
    if (!lane) {
      const period = Math.min(load * HOLD_PER_EVENT, LONGEST_HOLD) * (from.isFollowUp ? FOLLOW_UP_SHARE : 1);
      const due = period === 0 ? now : Math.ceil(now + period - ((now + phaseOf(name) * period) % period));
      this.#waiting.set(name, (lane = { name, batches: [], due, ...from }));
    }
    lane.batches.push(batch);
    lane.firstRow = Math.min(lane.firstRow, from.firstRow);
  }

  /** Marks the lanes that are due as running. Follow-ups do not wait once nothing is left to add to them. */
  start(now: number): Lane<Event>[] {
    const isDraining = this.#running.size === 0 && this.#waiting.values().every(({ isFollowUp }) => isFollowUp);
    const due = this.#free().filter((lane) => isDraining || lane.due <= now);
    const started = due.slice(0, LANES_AT_ONCE - this.#running.size);
    for (const lane of started) {
      this.#waiting.delete(lane.name);
      this.#running.set(lane.name, lane);
    }
    return started;
  }

  end({ name }: Lane<Event>): void {
    this.#running.delete(name);
  }

  #free(): Lane<Event>[] {
    if (this.#running.size >= LANES_AT_ONCE) return [];
    return [...this.#waiting.values()].filter(({ name }) => !this.#running.has(name));
  }
}
