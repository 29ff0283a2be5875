import { unwrap, noSuchItem } from "../../domain/errors.ts";
import { threadScope } from "../../domain/scopes.ts";
import type { PostView } from "../../domain/views/items.ts";
import { postObject } from "../../durable-objects/post/client.ts";
import type { ExpandQuery, Expansion } from "../../durable-objects/post/messages.ts";
import { digest } from "../../platform/hashes.ts";
import type { Caller } from "../caller.ts";
import { Reader } from "../read-cache.ts";
import { personaliser } from "../votes/own-votes.ts";
import { readPost } from "../items/read.ts";

export interface ExpandedThread extends Omit<Expansion, "items"> {
  post: PostView;
}

/** A post with a page of its comments, and the ids of the replies that the page leaves out. */
export async function expandThread(caller: Caller, id: number, query: ExpandQuery): Promise<ExpandedThread> {
  const key = `expansion ${id} ${digest(JSON.stringify(query))}`;
  const load = async (): Promise<Expansion> => unwrap((await postObject(id).expand(query)) ?? noSuchItem("post"));
  const reader = new Reader(caller, { thread: id });
  const [post, { comments, items, hidden }] = await Promise.all([
    readPost(caller, id, reader),
    reader.read({ key, scope: threadScope(id), load }),
  ]);
  const personalise = await personaliser(await reader.viewerFor(items), items);
  return { post, comments: comments.map((comment, i) => personalise(items[i] as number, comment)), hidden };
}
