export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const dayOf = (time: number): number => Math.floor(time / DAY);

/** Feeds change their order once a second, on the tick. */
export const tickOf = (time: number): number => Math.floor(time / SECOND);

/** Counts events in this second and the one before. */
export class PerTick {
  previous = 0;
  #count = 0;
  #tick = 0;

  /** Returns this second's count. */
  add(now: number): number {
    const tick = tickOf(now);
    if (tick !== this.#tick) [this.previous, this.#count] = [tick === this.#tick + 1 ? this.#count : 0, 0];
    this.#tick = tick;
    return ++this.#count;
  }
}
