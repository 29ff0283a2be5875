import { Hono } from "hono";
import { z } from "zod";
import { ALL, nameKey } from "../../domain/community.ts";
import { isoTime } from "../../domain/content.ts";
import { formatRef, type ItemRef, kindOf, parseId, parseRef, THE_POST } from "../../domain/ids.ts";
import { COMMENT_SORTS } from "../../domain/ranking.ts";
import { htmlLimit } from "../../domain/sizes.ts";
import type { CommentView } from "../../domain/views/items.ts";
import { directoryPage } from "../../pages/directory.tsx";
import { communityPage, siteFeedPage } from "../../pages/feed.tsx";
import { htmlOf } from "../../pages/layout.tsx";
import { commentPath } from "../../pages/paths.ts";
import { profilePage } from "../../pages/profile.tsx";
import { looseComments, threadPage } from "../../pages/thread.tsx";
import { readCommentHistory, readPostHistory } from "../../services/accounts/histories.ts";
import { listSubscriptions, readUser } from "../../services/accounts/profiles.ts";
import { type Caller, viewerOf } from "../../services/caller.ts";
import { readFeed, readFront } from "../../services/feeds/read.ts";
import { resolveLink } from "../../services/import/resolve.ts";
import { readArrivals, readDiscussion } from "../../services/items/discussion.ts";
import { readPost } from "../../services/items/read.ts";
import { refOf } from "../../services/items/refs.ts";
import { LIST_SIZES, TREE_SIZES } from "../../services/paging.ts";
import { listSubreddits, popularSubreddits, readSubreddit } from "../../services/subreddits/read.ts";
import { Cursor, FeedQuery, FrontQuery, PageQuery } from "../inputs.ts";
import { page, valid } from "./handlers.ts";
import { HTML, seeOther } from "./replies.ts";
import { visitorOf } from "./session.ts";

const MAX_ARRIVALS = 20;

const ThreadQuery = z.object({ sort: z.enum(COMMENT_SORTS).optional(), cursor: Cursor });

/** The most that a comment takes on a page, with its title, links and controls. */
const htmlSizeOf = ({ body }: CommentView): number => 20_000 + htmlLimit(body ?? "");

/** Where an item's own page is. */
export async function permalinkOf(caller: Caller, ref: ItemRef): Promise<string> {
  const { permalink, subreddit_id, post_id } = await readPost({ ...caller, token: null }, ref.post);
  return kindOf(ref) === "post" ? permalink : commentPath(subreddit_id, { post_id, comment_id: formatRef(ref) });
}

const front = page(async ({ c, caller }) => {
  const request = valid(FrontQuery, c.req.query());
  const [viewed, popular] = await Promise.all([readFront(caller, request), popularSubreddits()]);
  return { ...siteFeedPage({ path: "/", request, viewed }, popular), member: viewed.viewer };
});

const feed = page(async ({ c, caller }) => {
  const [name, request] = [c.req.param("name") ?? "", valid(FeedQuery, c.req.query())];
  const [community, viewed] = await Promise.all([
    nameKey(name) === ALL ? null : readSubreddit(caller, name),
    readFeed(caller, [name], request),
  ]);
  const shown = community
    ? communityPage(community, request, viewed)
    : siteFeedPage({ path: "/r/all", request, viewed }, await popularSubreddits());
  return { ...shown, member: viewed.viewer };
});

const thread = page(async ({ c, caller }) => {
  const { name = "", id = "", comment } = c.req.param();
  const ref = await resolveLink(caller, id, comment);
  // An address from the site that the post was imported from.
  if (parseId(id) === null || (comment !== undefined && comment !== formatRef(ref))) {
    return seeOther(c, await permalinkOf(caller, ref), 301);
  }
  const { sort, cursor } = valid(ThreadQuery, c.req.query());
  const discussion = await readDiscussion(caller, name, ref, { sort, cursor, limit: TREE_SIZES.usual });
  return { ...threadPage(discussion, sort), member: discussion.replies.viewer };
});

const profile = page(async ({ c, caller }) => {
  const [name, request] = [c.req.param("name") ?? "", valid(PageQuery, { cursor: c.req.query("cursor") })];
  const history =
    c.req.query("show") === "comments"
      ? readCommentHistory(caller, name, request, htmlSizeOf)
      : readPostHistory(caller, name, request);
  return profilePage(...(await Promise.all([readUser(caller, name), history])));
});

const directory = page(async ({ c, caller }) => {
  const request = valid(PageQuery, c.req.query());
  const show = c.req.query("show") === "joined" ? "joined" : undefined;
  const member = await viewerOf(caller, { subscriptionsVersion: 0 });
  const list = await (show ? listSubscriptions : listSubreddits)(caller, request);
  const communities = "subscriptions" in list ? list.subscriptions : list.subreddits;
  const joined = member && (member.subscriptions?.names ?? []);
  return { ...directoryPage({ communities, cursor: list.next_cursor, joined, show }), member };
});

export const readingRoutes = new Hono()
  .get("/", front)
  .get("/r/:name", feed)
  .get("/r/:name/comments/:id", thread)
  .get("/r/:name/comments/:id/:slug", thread)
  .get("/r/:name/comments/:id/:slug/:comment", thread)
  .get("/u/:name", profile)
  .get("/app/communities", directory)
  .get("/app/arrivals/:id", async (c) => {
    const { post } = refOf(c.req.param("id"), "post");
    const refs = (c.req.queries("id") ?? []).slice(0, MAX_ARRIVALS).map(parseRef);
    const items = refs.flatMap((ref) => (ref?.post === post && ref.item !== THE_POST ? ref.item : []));
    const arrivals = await readArrivals(visitorOf(c), post, items);
    return c.body(htmlOf(looseComments(arrivals, arrivals.comments, arrivals.viewer)), 200, HTML);
  })
  .get("/r/:name/feed.xml", async (c) => {
    const [name, anyone] = [c.req.param("name"), { ...visitorOf(c), token: null }];
    const { page: newest } = await readFeed(anyone, [name], { sort: "new", limit: LIST_SIZES.usual });
    const about = nameKey(name) === ALL ? { name: ALL, created_at: isoTime(0) } : await readSubreddit(anyone, name);
    // Loaded on first use, to keep it out of the Worker's start-up.
    const { atomFeed } = await import("../../pages/atom.ts");
    return c.body(atomFeed(new URL(c.req.url).origin, about.name, about.created_at, newest.parse().posts), 200, {
      ...HTML,
      "content-type": "application/atom+xml; charset=utf-8",
      "cache-control": "public, max-age=1",
      "access-control-allow-origin": "*",
    });
  });
