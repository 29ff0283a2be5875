import { type Context, Hono } from "hono";
import { z } from "zod";
import { formatRef, THE_POST } from "../../domain/ids.ts";
import { SECOND } from "../../domain/time.ts";
import type { CommentView, PostView } from "../../domain/views/items.ts";
import type { VoteValue } from "../../domain/vote.ts";
import { digest } from "../../platform/hashes.ts";
import { deleteItem, editItem } from "../../services/items/change.ts";
import { createComment, createPost, type Idempotency } from "../../services/items/create.ts";
import { type Item, readMany, readPageOfItems } from "../../services/items/read-many.ts";
import { sharedItem } from "../../services/items/read.ts";
import { LIST_SIZES } from "../../services/paging.ts";
import { readSubreddits } from "../../services/subreddits/read.ts";
import { castVote } from "../../services/votes/cast.ts";
import { CommentBody, Link, PostBody, Title } from "../inputs.ts";
import { action, form, FormError, send } from "./replies.ts";
import {
  blankable,
  CommaList,
  fieldsOf,
  readerOf,
  refNamed,
  refsNamed,
  siteOf,
  targetOf,
  writerOf,
} from "./request.ts";
import { commentThing, itemThing, listing, subredditOfId, subredditThing, thingsThatFit } from "./things.ts";

/** PRAW tries three times, and waits up to 16 seconds for each. */
const RETRY_WINDOW = 90 * SECOND;

const Submission = z.object({
  sr: z.string().transform((name) => name.replace(/^\/?r\//, "")),
  title: Title,
  kind: z.enum(["self", "link"]),
  text: PostBody.default(""),
  url: z.string().default(""),
});

/**
 * Reddit's clients repeat a POST with no idempotency key, so the request is its own key. An item that has since been
 * deleted or edited was seen by its author, who now means to write another.
 */
async function once<View extends PostView | CommentView>(
  request: object,
  create: (idempotency: Idempotency) => Promise<View>,
): Promise<View> {
  for (let key = digest(JSON.stringify(request)); ; key = digest(key)) {
    const view = await create({ key: `reddit:${key}`, lifetime: RETRY_WINDOW });
    if (view.state !== "deleted" && view.edited_at === null) return view;
  }
}

async function submit(c: Context): Promise<object> {
  const caller = writerOf(c);
  const { sr: subreddit, title, kind, text, url } = await fieldsOf(c, Submission);
  if (kind === "link" && url === "") throw new FormError("NO_URL", "a link post needs a url", "url");
  if ((kind === "link" ? text : url) !== "")
    throw new FormError("INVALID_OPTION", "a post has a url or text, not both", "kind");
  const content = kind === "link" ? (await fieldsOf(c, z.object({ url: Link }))).url : text;
  const wanted = { subreddit, title, kind: kind === "link" ? "link" : "text", content } as const;
  const { post_id: id, permalink } = await once(wanted, (key) => createPost(caller, wanted, key));
  return { id, name: `t3_${id}`, url: siteOf(c) + permalink };
}

async function reply(c: Context): Promise<object> {
  const caller = writerOf(c);
  const { thing_id, text: body } = await fieldsOf(c, z.object({ thing_id: z.string(), text: CommentBody }));
  const parent = await refNamed(c, thing_id);
  const wanted = { postId: `${parent.post}`, parentId: parent.item === THE_POST ? null : formatRef(parent), body };
  const comment = await once(wanted, (key) => createComment(caller, wanted, key));
  const { view } = await sharedItem({ post: parent.post, item: THE_POST });
  return { things: [commentThing(comment, view as PostView)] };
}

async function edit(c: Context): Promise<object> {
  const caller = writerOf(c);
  const ref = await refNamed(c, (await fieldsOf(c, z.object({ thing_id: z.string() }))).thing_id);
  const { text } = await fieldsOf(c, z.object({ text: ref.item === THE_POST ? PostBody : CommentBody }));
  await editItem(caller, ref, text);
  return { things: (await readMany(caller, [ref])).map((item) => itemThing(item, siteOf(c))) };
}

async function vote(c: Context): Promise<void> {
  const { dir } = await fieldsOf(c, z.object({ dir: z.enum(["1", "0", "-1"]) }));
  await castVote(writerOf(c), await targetOf(c), Number(dir) as VoteValue);
}

const Wanted = CommaList.pipe(z.array(z.string()).max(LIST_SIZES.most)).default([]);
const InfoQuery = z.object({
  id: Wanted,
  sr_name: Wanted,
  after: blankable(z.string().regex(/^\d{1,3}$/, "must be the `after` of the page before")),
  url: z.never("is not supported").optional(),
});

/** In the order asked, without what does not exist. If they do not all fit, `after` says how many ids are done. */
async function info(c: Context): Promise<Response> {
  const [caller, { id, sr_name, after = 0 }] = [readerOf(c), await fieldsOf(c, InfoQuery)];
  const wanted = [...id, ...sr_name.map((name) => `t5_${Buffer.from(name).toString("hex")}`)].slice(Number(after));
  const names = wanted.map((fullname) => (fullname.startsWith("t5_") ? subredditOfId(fullname.slice(3)) : null));
  const refs = (await refsNamed(c, wanted)).flatMap((ref, index) => (ref ? { ...ref, index } : []));
  const [{ kept, used }, subreddits] = await Promise.all([
    readPageOfItems(caller, refs, { keep: (item, ref) => [(ref as (typeof refs)[0]).index, item] as const }),
    readSubreddits(caller, names),
  ]);
  const [items, read] = [new Map(kept), refs[used]?.index ?? wanted.length];
  const found = [...wanted.keys()].filter((index) => index < read && (items.has(index) || subreddits[index]));
  const things = thingsThatFit(found, (index) => {
    const subreddit = subreddits[index];
    return subreddit ? subredditThing(subreddit, subreddit.subscribed) : itemThing(items.get(index) as Item, siteOf(c));
  });
  const done = found[things.length] ?? read;
  return send(c, listing(things, done < wanted.length ? `${Number(after) + done}` : null));
}

export const itemRoutes = new Hono()
  .post("/api/submit", form(submit))
  .post("/api/comment", form(reply))
  .post("/api/editusertext", form(edit))
  .post(
    "/api/del",
    action(async (c) => deleteItem(writerOf(c), await targetOf(c))),
  )
  .post("/api/vote", action(vote))
  .get("/api/info", info);
