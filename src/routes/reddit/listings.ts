import { type Context, Hono } from "hono";
import { z } from "zod";
import type { Anchor } from "../../domain/anchors.ts";
import { Refusal } from "../../domain/errors.ts";
import { formatRef, type ItemRef, kindOf } from "../../domain/ids.ts";
import { FEED_SORTS, WINDOWS } from "../../domain/ranking.ts";
import { type AnchoredFeedRequest, readAnchoredFeed, type Subreddits } from "../../services/reddit/feeds.ts";
import { type HistoryRequest, readAnchoredHistory } from "../../services/reddit/histories.ts";
import type { Slice, SliceRequest } from "../../services/reddit/slice.ts";
import { readCommentStream } from "../../services/reddit/streams.ts";
import { subredditsNamed } from "../../services/feeds/read.ts";
import { LIST_SIZES } from "../../services/paging.ts";
import { Cursor } from "../inputs.ts";
import { send } from "./replies.ts";
import { anyLimit, blankable, fieldsOf, isFullname, readerOf, refsNamed, siteOf } from "./request.ts";
import { itemThing, listing, thingsThatFit } from "./things.ts";

const MOST_JOINED = 100;

export const Paging = z.object({ limit: anyLimit(LIST_SIZES), after: Cursor, before: Cursor });
const Window = blankable(z.enum(WINDOWS));
const HistoryOrder = z.object({ sort: blankable(z.enum(FEED_SORTS)), t: Window });

async function anchorOf(c: Context, side: Anchor["side"], fullname: string): Promise<Anchor> {
  const [ref] = await refsNamed(c, [fullname]);
  if (ref) return { ...ref, side };
  throw new Refusal("invalid", `${side} must be the fullname of a post or a comment`, { field: side });
}

/** `after` is a fullname or, where the listing gives them out, a cursor. */
async function sliceRequest(c: Context, hasCursors = false): Promise<SliceRequest & { cursor?: string }> {
  const { limit, after, before } = await fieldsOf(c, Paging);
  if (after === undefined)
    return { limit, anchor: before === undefined ? undefined : await anchorOf(c, "before", before) };
  return hasCursors && !isFullname(after)
    ? { limit, cursor: after }
    : { limit, anchor: await anchorOf(c, "after", after) };
}

const fullnameOf = (ref: ItemRef): string => `t${kindOf(ref) === "post" ? 3 : 1}_${formatRef(ref)}`;

function sendSlice(c: Context, { items, next }: Slice): Response {
  const site = siteOf(c);
  // A page that must be cut keeps the items nearest its anchor.
  const isBefore = Boolean(c.req.query("before")) && !c.req.query("after");
  const things = thingsThatFit(isBefore ? items.toReversed() : items, (item) => itemThing(item, site));
  if (isBefore) things.reverse();
  const nameAt = (index: number): string | null => (things.at(index)?.data.name as string | undefined) ?? null;
  const after = next && ("cursor" in next ? next.cursor : fullnameOf(next.after));
  const isCut = things.length < items.length && !isBefore;
  const isFirstPage = !c.req.query("after") && !isBefore;
  return send(c, listing(things, isCut ? nameAt(-1) : after, isFirstPage ? null : nameAt(0)));
}

/** `a+b` is both together. */
function subredditsOf(c: Context): string[] {
  const names = subredditsNamed((c.req.param("name") ?? "").split("+"));
  if (names.length > MOST_JOINED) throw new Refusal("too_many", `a listing joins at most ${MOST_JOINED} subreddits`);
  return names;
}

async function sendFeed(c: Context, subreddits: Subreddits, sort: AnchoredFeedRequest["sort"]): Promise<Response> {
  const { t } = await fieldsOf(c, z.object({ t: Window }));
  const request = { ...(await sliceRequest(c, sort !== "rising")), sort, t };
  return sendSlice(c, await readAnchoredFeed(readerOf(c), subreddits, request));
}

async function sendHistory(c: Context, kinds: HistoryRequest["kinds"]): Promise<Response> {
  const { sort = "new", t = "all" } = await fieldsOf(c, HistoryOrder);
  const request = { ...(await sliceRequest(c)), kinds, sort, t };
  return sendSlice(c, await readAnchoredHistory(readerOf(c), c.req.param("name") ?? "", request));
}

export const listingRoutes = new Hono()
  .get("/best", (c) => sendFeed(c, null, "balanced"))
  .get("/r/:name/comments", async (c) =>
    sendSlice(c, await readCommentStream(readerOf(c), subredditsOf(c), await sliceRequest(c))),
  )
  .on("GET", ["/user/:name", "/user/:name/overview"], (c) => sendHistory(c, ["post", "comment"]))
  .get("/user/:name/submitted", (c) => sendHistory(c, ["post"]))
  .get("/user/:name/comments", (c) => sendHistory(c, ["comment"]));

for (const sort of [...FEED_SORTS, "rising"] as const) {
  listingRoutes.get(`/${sort}`, (c) => sendFeed(c, null, sort));
  listingRoutes.get(`/r/:name/${sort}`, (c) => sendFeed(c, subredditsOf(c), sort));
}
