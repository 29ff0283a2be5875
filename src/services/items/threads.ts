import type { CommentView, Tree } from "../../domain/content.ts";
import { accepted, noSuchItem } from "../../domain/errors.ts";
import type { CommentSort } from "../../domain/ranking.ts";
import { SECOND } from "../../domain/time.ts";
import { threadScope, wroteTo } from "../../durable-objects/account-shard/recent-writes.ts";
import { postObject } from "../../durable-objects/post/client.ts";
import type { ThreadQuery } from "../../durable-objects/post/object.ts";
import { openPlace } from "../../durable-objects/post/tree-cursors.ts";
import { BriefCache } from "../../platform/brief-cache.ts";
import type { Caller } from "../caller.ts";
import type { PageRequest } from "../paging.ts";
import { SharedPage, type Viewed } from "../shared-page.ts";
import { viewerOf, withVotesOn } from "../viewer.ts";
import { viewPage } from "../votes/own-votes.ts";

export interface ThreadRequest extends PageRequest {
  sort?: CommentSort | undefined;
}

export interface FlatThread {
  comments: (Omit<CommentView, "replies" | "more_replies_token"> & { parent_comment_id: string | null })[];
  next_cursor: string | null;
}

interface Held {
  version: number;
  page: SharedPage<unknown>;
}

const pages = new BriefCache<Held>({
  expiry: (loadedAt) => loadedAt + SECOND,
  maxSize: 8_000_000,
  sizeOf: ({ page }) => page.size,
});

async function readThread(
  caller: Caller,
  post: number,
  shape: ThreadQuery["shape"],
  request: ThreadRequest,
): Promise<Viewed<unknown>> {
  const { sort, limit, cursor } = request;
  const key = `${shape} ${post} ${sort} ${limit} ${cursor ?? ""}`;
  // An expired page is kept if the post has not changed since.
  const load = async (expired: Held | undefined): Promise<Held> => {
    const query = { shape, place: openPlace(shape, post, sort, cursor), limit };
    const { version, page } = accepted(
      (await postObject(post).thread(query, expired?.version ?? 0)) ?? noSuchItem("post"),
    );
    return page ? { version, page: new SharedPage(page.json, page.items) } : (expired as Held);
  };
  const viewer = caller.token === null ? null : await viewerOf(caller, { thread: post });
  const { page } = await (viewer && wroteTo(viewer.recent, threadScope(post))
    ? pages.reload(key, load)
    : pages.get(key, load));
  return viewPage(page, await withVotesOn(caller, viewer, post, page.ids));
}

export const readTree = (caller: Caller, post: number, request: ThreadRequest): Promise<Viewed<Tree>> =>
  readThread(caller, post, "tree", request) as Promise<Viewed<Tree>>;

export const readFlatThread = (caller: Caller, post: number, request: ThreadRequest): Promise<Viewed<FlatThread>> =>
  readThread(caller, post, "flat", request) as Promise<Viewed<FlatThread>>;
