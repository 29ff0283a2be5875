import { noSuchItem, Refusal, unwrap } from "../../domain/errors.ts";
import type { CommentSort } from "../../domain/ranking.ts";
import { threadScope } from "../../domain/scopes.ts";
import type { FlatThread, Tree } from "../../domain/views/items.ts";
import { openSocket, postObject } from "../../durable-objects/post/client.ts";
import type { ThreadQuery } from "../../durable-objects/post/messages.ts";
import { peekCached } from "../../platform/cache.ts";
import { openThreadCursor } from "../../platform/thread-cursors.ts";
import { addressOf, type Caller } from "../caller.ts";
import type { PageRequest } from "../paging.ts";
import { Reader } from "../read-cache.ts";
import { SharedPage, type Viewed } from "../shared-page.ts";
import { viewPage } from "../votes/own-votes.ts";

export interface ThreadRequest extends PageRequest {
  sort?: CommentSort | undefined;
}

async function readThread(
  caller: Caller,
  post: number,
  shape: ThreadQuery["shape"],
  request: ThreadRequest,
  given?: Reader,
): Promise<Viewed<unknown>> {
  const { sort, limit, cursor } = request;
  const key = `${shape} ${post} ${sort} ${limit} ${cursor ?? ""}`;
  const cached = caller.token === null && peekCached<SharedPage<unknown>>(key);
  if (cached) return { page: cached, votes: [], viewer: null };
  const reader = given ?? new Reader(caller, { thread: post });
  // An expired page is kept if the post has not changed since.
  const load = async (expired: SharedPage<unknown> | undefined): Promise<SharedPage<unknown>> => {
    const query = { shape, cursor: openThreadCursor(shape, post, sort, cursor), limit };
    const { version, page } = unwrap(
      (await postObject(post).thread(query, expired?.version ?? 0)) ?? noSuchItem("post"),
    );
    return page ? new SharedPage(page.json, page.items, version) : expired!;
  };
  const codec = cursor === undefined ? SharedPage : undefined;
  return viewPage(reader, await reader.read({ key, scope: threadScope(post), codec, load }));
}

export const readTree = (
  caller: Caller,
  post: number,
  request: ThreadRequest,
  reader?: Reader,
): Promise<Viewed<Tree>> => readThread(caller, post, "tree", request, reader) as Promise<Viewed<Tree>>;

export const readFlatThread = (caller: Caller, post: number, request: ThreadRequest): Promise<Viewed<FlatThread>> =>
  readThread(caller, post, "flat", request) as Promise<Viewed<FlatThread>>;

/** The reply that completes a WebSocket handshake. It needs no account, since frames hold only what is public. */
export async function followPost(caller: Caller, post: number): Promise<Response> {
  const reply = await openSocket(post, addressOf(caller));
  if (reply.status === 429) {
    const message = "this post has all the live readers it can take, in all or from your address; poll instead";
    throw new Refusal("rate_limited", message, { retryAfter: 30 });
  }
  return unwrap(reply.status === 101 ? reply : noSuchItem("post"));
}
