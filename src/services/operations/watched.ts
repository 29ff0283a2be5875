import { listWatched, unwatchObject, type WatchedObject } from "../../db/watched.ts";
import type { Backlog } from "../../domain/backlog.ts";
import { MINUTE } from "../../domain/time.ts";
import { postObject } from "../../durable-objects/post/client.ts";
import { rankingObject } from "../../durable-objects/ranking/client.ts";
import { mapBounded } from "../../platform/concurrency.ts";

const OBJECTS_PER_RUN = 1000;
/** Longer than any event of a post or a ranking is scheduled ahead, so that it is pending by then. */
const WATCHED_FOR = 3 * MINUTE;

export const backlogOf = ({ kind, name }: Pick<WatchedObject, "kind" | "name">): Promise<Backlog> =>
  (kind === "post" ? postObject(Number(name)) : rankingObject(name)).backlog();

/** Asking an object for its backlog sets its alarm again, if the platform has dropped it. */
export async function wakeWatchedObjects(): Promise<void> {
  await mapBounded(await listWatched(OBJECTS_PER_RUN), 8, async (object) => {
    const backlog = await backlogOf(object).catch(() => null);
    if (backlog?.pending === 0 && object.at < Date.now() - WATCHED_FOR) await unwatchObject(object);
  });
}
