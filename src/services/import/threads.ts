import { findImports, type ImportRow, reserveImports } from "../../db/imports.ts";
import { listPostsAcross } from "../../db/posts.ts";
import { insertMissingSubreddits, readManySettings } from "../../db/subreddits.ts";
import { type SubredditSettings, nameKey } from "../../domain/community.ts";
import type { PostContent } from "../../domain/content.ts";
import { unwrap, asRefused, isRefused, Refusal } from "../../domain/errors.ts";
import { formatRef } from "../../domain/ids.ts";
import type { ImportedThread } from "../../domain/views/operator.ts";
import type { ArchivedThread } from "../../durable-objects/post/messages.ts";
import { postObject, POSTS_AT_ONCE } from "../../durable-objects/post/client.ts";
import { rankingObject, RANKINGS_AT_ONCE } from "../../durable-objects/ranking/client.ts";
import { publish } from "../../durable-objects/shared/copy-handlers.ts";
import { mapBounded } from "../../platform/concurrency.ts";
import { refuseWhileRestoring } from "../operations/restore.ts";

export interface IncomingThread extends Omit<ArchivedThread, "content"> {
  sourceId: string;
  content: Omit<PostContent, "id">;
}

/** Gives each ranking its settings. One that had to ask D1 for it would spend two of this request's 1,000 queries. */
async function prepareSubreddits(names: string[]): Promise<Map<string, SubredditSettings>> {
  const settings = await readManySettings(names);
  await mapBounded(settings, RANKINGS_AT_ONCE, ([key, settings]) => rankingObject(key).copySettings(settings));
  return settings;
}

/** A stand-in must not reserve an id, which would fix the real post's time and subreddit for good. */
async function requireImported(standIns: string[]): Promise<void> {
  if (standIns.length === 0) return;
  const known = await findImports(standIns);
  const unknown = standIns.find((sourceId) => !known.has(sourceId));
  if (unknown) throw new Refusal("invalid", `the post ${unknown} must be imported before its comments`);
}

/** Every step is idempotent, so a request that fails part-way is simply sent again. */
export async function importThreads(threads: IncomingThread[]): Promise<ImportedThread[]> {
  if (threads.length === 0) return [];
  await refuseWhileRestoring();
  // The parts of one thread go in order, so that a reply can follow its parent.
  const bySource = Map.groupBy(threads, ({ sourceId }) => sourceId);
  await requireImported([...bySource].flatMap(([sourceId, [first]]) => (first?.missing ? sourceId : [])));
  const named = threads.flatMap(({ content, missing }) => (missing ? [] : content.subreddit));
  await insertMissingSubreddits(named);
  const reserved = await reserveImports(
    [...bySource].map(([sourceId, parts]) => {
      const { subreddit, createdAt } = (parts[0] as IncomingThread).content;
      return { sourceId, subreddit: nameKey(subreddit), createdAt };
    }),
  );
  // A post that was imported before stays in the subreddit that it was first given.
  const settings = await prepareSubreddits([...named, ...[...reserved.values()].map(({ subreddit }) => subreddit)]);
  const homeOf = (subreddit: string): SubredditSettings => settings.get(nameKey(subreddit)) as SubredditSettings;
  const results = new Map<IncomingThread, ImportedThread>();
  const stored = await mapBounded(bySource, POSTS_AT_ONCE, async ([sourceId, parts]) => {
    const { postId: id, subreddit } = reserved.get(sourceId) as ImportRow;
    const { name } = homeOf(subreddit);
    const outcomes = [];
    for (const part of parts) {
      const outcome = await postObject(id)
        .import({ ...part, content: { ...part.content, id, subreddit: name } })
        .catch(asRefused);
      outcomes.push(outcome);
      if (isRefused(outcome)) break;
      const ids = part.comments.map((comment, i) => [
        comment.sourceId,
        formatRef({ post: id, item: outcome.items[i] as number }),
      ]);
      const comments = Object.fromEntries(ids) as Record<string, string>;
      results.set(part, {
        source_id: sourceId,
        post_id: `${id}`,
        created: outcome.created,
        new_comments: outcome.newComments,
        comments,
      });
    }
    return outcomes;
  });
  // What was stored is listed and published even if another thread was refused.
  const snapshots = stored.flatMap((outcomes) =>
    outcomes.flatMap((outcome) => (isRefused(outcome) ? [] : outcome.snapshot)).slice(-1),
  );
  await listPostsAcross(snapshots.map(({ id, subreddit }) => ({ id, home: homeOf(subreddit) })));
  await publish(snapshots);
  unwrap(stored.flat().find(isRefused));
  return threads.map((thread) => results.get(thread) as ImportedThread);
}
