import { setTimeout as sleep } from "node:timers/promises";

/** How many seconds from now a site may stay silent, and how many it may go on saying that it cannot serve. */
export interface Timeouts {
  toAnswer: number;
  toRecover: number;
}

/** Resolves once the site says that it can serve. Otherwise it throws, with the last thing it heard. */
export async function awaitHealth(
  origin: string,
  { toAnswer, toRecover }: Timeouts,
  path = "/api/v1/health",
): Promise<void> {
  const url = new URL(path, origin).href;
  const start = Date.now();
  for (let pause = 100; ; pause = Math.min(pause * 1.2, 3000)) {
    const problem = await fetch(url, { redirect: "manual", signal: AbortSignal.timeout(30_000) }).then(
      async (response) => {
        const text = await response.text();
        return response.ok ? null : { seconds: toRecover, what: `answered ${response.status}: ${text.slice(0, 500)}` };
      },
      (error: Error) => ({ seconds: toAnswer, what: `gave no answer: ${error.message}` }),
    );
    if (!problem) return;
    if (Date.now() - start >= problem.seconds * 1000) throw new Error(`${url} ${problem.what}`);
    await sleep(pause);
  }
}
