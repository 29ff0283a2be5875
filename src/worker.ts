import type { JobMessage } from "./domain/jobs.ts";
import type { Env } from "./env.ts";
import { runCron } from "./jobs/cron.ts";
import { consumeQueue } from "./jobs/queue.ts";
import { serve } from "./routes/serve.ts";

export { AccountShard } from "./durable-objects/account-shard/object.ts";
export { Post } from "./durable-objects/post/object.ts";
export { Ranking } from "./durable-objects/ranking/object.ts";

export default { fetch: serve, queue: consumeQueue, scheduled: runCron } satisfies ExportedHandler<Env, JobMessage>;
