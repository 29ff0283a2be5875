import { listWatched, unwatchObject, type WatchedObject } from "../../db/watched.ts";
import type { Backlog } from "../../domain/backlog.ts";
import { MINUTE } from "../../domain/time.ts";
import { postObject } from "../../durable-objects/post/client.ts";
import { rankingObject } from "../../durable-objects/ranking/client.ts";
import { mapBounded } from "../../platform/concurrency.ts";

const OBJECTS_PER_RUN = 1000;

export const backlogOf = ({ kind, name }: WatchedObject): Promise<Backlog> =>
  (kind === "post" ? postObject(Number(name)) : rankingObject(name)).backlog();

/** Asking an object for its backlog sets its alarm again, if the platform has dropped it. */
export async function wakeWatchedObjects(): Promise<void> {
  await mapBounded(await listWatched(OBJECTS_PER_RUN), 8, async (object) => {
    const backlog = await backlogOf(object).catch(() => null);
    // An object asks at most twice a minute, so a newer row may stand for work that it has yet to store.
    if (backlog?.pending === 0 && object.at < Date.now() - MINUTE) await unwatchObject(object);
  });
}
