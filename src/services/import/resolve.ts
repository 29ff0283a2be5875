import { findImports } from "../../db/imports.ts";
import { unwrap, noSuchItem } from "../../domain/errors.ts";
import { type ItemRef, parseId, parseRef, THE_POST } from "../../domain/ids.ts";
import { IMPORT_LIMITS } from "../../domain/text.ts";
import type { FoundImport } from "../../domain/views/operator.ts";
import { postObject } from "../../durable-objects/post/client.ts";
import type { Caller } from "../caller.ts";
import { limitingMisses } from "../lookups.ts";

export async function findImported(sourceIds: string[]): Promise<FoundImport[]> {
  return [...(await findImports(sourceIds)).values()].map(({ sourceId, postId, subreddit }) => ({
    source_id: sourceId,
    post_id: `${postId}`,
    subreddit_id: subreddit,
  }));
}

/** The posts that these ids name, each either ours or the one a post had before it was imported. */
export async function resolvePosts(caller: Caller, ids: string[]): Promise<(number | null)[]> {
  const old = ids.filter((id) => parseId(id) === null && id.length <= IMPORT_LIMITS.label);
  const hasMisses = (found: Map<string, unknown>): boolean => old.some((id) => !found.has(id));
  // Our own ids need no lookup, so they work while D1 is down.
  const imported = old.length > 0 ? await limitingMisses(caller, () => findImports(old), hasMisses) : null;
  return ids.map((id) => parseId(id) ?? imported?.get(id)?.postId ?? null);
}

/**
 * What a permalink's ids name, whether they are ours or Reddit's. It refuses a post that was never imported. A comment
 * that is not known gives its post.
 */
export async function resolveLink(caller: Caller, postId: string, commentId?: string): Promise<ItemRef> {
  const post = unwrap((await resolvePosts(caller, [postId]))[0] ?? noSuchItem("post"));
  if (commentId === undefined) return { post, item: THE_POST };
  const ours = parseRef(commentId);
  return ours?.post === post ? ours : { post, item: (await postObject(post).importedComment(commentId)) ?? THE_POST };
}
