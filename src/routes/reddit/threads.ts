import { type Context, Hono } from "hono";
import { z } from "zod";
import { unwrap, noSuchItem, Refusal } from "../../domain/errors.ts";
import { formatRef, parseRef, THE_POST } from "../../domain/ids.ts";
import { COMMENT_SORTS } from "../../domain/ranking.ts";
import { formatRange, MAX_LISTED, MAX_RANGES, parseRange } from "../../domain/reply-ranges.ts";
import type { Hidden } from "../../durable-objects/post/messages.ts";
import { resolveLink } from "../../services/import/resolve.ts";
import { type ExpandedThread, expandThread } from "../../services/reddit/expand.ts";
import { TREE_SIZES } from "../../services/paging.ts";
import { form, send } from "./replies.ts";
import { anyLimit, blankable, CommaList, fieldsOf, readerOf, siteOf } from "./request.ts";
import { commentThing, listing, postThing, type Thing } from "./things.ts";

/** Reddit's `confidence` is our best, and so are the sorts that we lack. */
const Sort = z.enum([...COMMENT_SORTS, "old"]).catch("best");
const ThreadQuery = z.object({ sort: Sort, limit: anyLimit(TREE_SIZES), comment: blankable(z.string()) });
const MoreQuery = z.object({ sort: Sort, link_id: z.string(), children: CommaList });

/** Reddit's "continue this thread" stub is never used, since snoowrap loses the comments behind it. */
function moreThing(post: number, parent: number, { items, ranges }: Hidden): Thing {
  const children = [...items.map((item) => formatRef({ post, item })), ...ranges.map(formatRange)];
  const parent_id = `t${parent === THE_POST ? 3 : 1}_${formatRef({ post, item: parent })}`;
  return {
    kind: "more",
    data: { count: children.length, id: children[0], name: `t1_${children[0]}`, parent_id, children },
  };
}

/** Parents come before their replies, and each stub after its siblings. */
function flatThings({ post, comments, hidden }: ExpandedThread): Thing[] {
  const stubs = [...hidden].map(([parent, replies]) => moreThing(Number(post.post_id), parent, replies));
  return [...comments.map((comment) => commentThing(comment, post)), ...stubs];
}

function nest(things: Thing[]): Thing[] {
  const byParent = Map.groupBy(things, ({ data }) => data.parent_id);
  for (const { kind, data } of things) {
    const replies = kind === "t1" && byParent.get(data.name);
    if (replies) data.replies = listing(replies);
  }
  return byParent.get(things[0]?.data.parent_id) ?? [];
}

async function sendThread(c: Context): Promise<Response> {
  const { sort, limit, comment = c.req.param("comment") } = await fieldsOf(c, ThreadQuery);
  const { post, item } = await resolveLink(readerOf(c), c.req.param("id") ?? "", comment);
  const wanted = comment === undefined ? null : { items: [item], ranges: [] };
  const thread = await expandThread(readerOf(c), post, { sort, limit, wanted });
  if (wanted && thread.comments.length === 0) unwrap(noSuchItem("comment"));
  return send(c, [listing([postThing(thread.post, siteOf(c))]), listing(nest(flatThings(thread)))]);
}

/** Serves a page of the ids, and names the rest again in new stubs. Ids that name nothing here are left out. */
async function moreChildren(c: Context): Promise<object> {
  const { sort, link_id, children } = await fieldsOf(c, MoreQuery);
  const { post } = await resolveLink(readerOf(c), link_id.replace(/^t3_/, ""));
  const names = [...new Set(children)];
  const items = names.map(parseRef).flatMap((ref) => (ref?.post === post ? ref.item : []));
  const wanted = { items, ranges: names.flatMap((name) => parseRange(name) ?? []) };
  if (items.length > MAX_LISTED || wanted.ranges.length > MAX_RANGES) {
    const message = `children takes at most ${MAX_LISTED} ids and ${MAX_RANGES} ranges`;
    throw new Refusal("too_many", message, { field: "children" });
  }
  return { things: flatThings(await expandThread(readerOf(c), post, { sort, limit: TREE_SIZES.usual, wanted })) };
}

export const threadRoutes = new Hono()
  .on("GET", ["/comments/:id", "/comments/:id/:slug", "/comments/:id/:slug/:comment"], sendThread)
  .on(["GET", "POST"], "/api/morechildren", form(moreChildren));
