import type { PostView } from "../../domain/content.ts";
import { accepted, noSuchItem } from "../../domain/errors.ts";
import { SECOND } from "../../domain/time.ts";
import { threadScope, wroteTo } from "../../durable-objects/account-shard/recent-writes.ts";
import { postObject } from "../../durable-objects/post/client.ts";
import type { ExpandQuery, Expansion } from "../../durable-objects/post/expand.ts";
import { BriefCache } from "../../platform/brief-cache.ts";
import { digest } from "../../platform/hashes.ts";
import type { Caller } from "../caller.ts";
import { viewerOf, withVotesOn } from "../viewer.ts";
import { personaliser } from "../votes/own-votes.ts";
import { readPost } from "./read.ts";

export interface ExpandedThread extends Omit<Expansion, "items"> {
  post: PostView;
}

function sizeOf({ comments, hidden }: Expansion): number {
  const text = comments.reduce((sum, { body }) => sum + 600 + 2 * (body?.length ?? 0), 0);
  return hidden.values().reduce((sum, { items, ranges }) => sum + 100 + 8 * items.length + 400 * ranges.length, text);
}

const expansions = new BriefCache<Expansion>({ expiry: (loadedAt) => loadedAt + SECOND, maxSize: 3_000_000, sizeOf });

/** A post with a page of its comments, and the ids of the replies that the page leaves out. */
export async function expandThread(caller: Caller, id: number, query: ExpandQuery): Promise<ExpandedThread> {
  const key = `${id} ${digest(JSON.stringify(query))}`;
  const load = async (): Promise<Expansion> => accepted((await postObject(id).expand(query)) ?? noSuchItem("post"));
  const [post, viewer] = await Promise.all([readPost(caller, id), viewerOf(caller, { thread: id })]);
  const isFresh = viewer && wroteTo(viewer.recent, threadScope(id));
  const { comments, items, hidden } = await (isFresh ? expansions.reload(key, load) : expansions.get(key, load));
  const personalise = await personaliser(await withVotesOn(caller, viewer, id, items), items);
  return { post, comments: comments.map((comment, i) => personalise(items[i] as number, comment)), hidden };
}
