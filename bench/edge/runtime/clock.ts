// The site's clock runs with the real one, and can also jump ahead.

const realNow = Date.now;
const realUptime = performance.now.bind(performance);
let skipped = 0;

Date.now = () => realNow() + skipped;
performance.now = () => realUptime() + skipped;

export function jumpTo(time: number): void {
  skipped += Math.max(0, Math.ceil(time - Date.now()));
}

/** Unlike `scheduler.wait`, this is never counted as the product's timer. */
export const pause: (delay: number) => Promise<void> = scheduler.wait.bind(scheduler);
