import { Refusal, unavailable } from "../../domain/errors.ts";
import { siteState } from "../../durable-objects/shared/communities.ts";

/** Keeps a name or an id from being taken before the backup has claimed it. */
export async function refuseWhileRestoring(): Promise<void> {
  const { restoring, isPartial } = await siteState();
  if (isPartial) throw unavailable("the site-wide ranking");
  if (restoring && !restoring.loaded)
    throw new Refusal("unavailable", "the site is being restored from a backup", { retryAfter: 5 });
}
