import { Hono } from "hono";
import { z } from "zod";
import { Refusal } from "../../domain/errors.ts";
import { formatRef, type ItemRef, kindOf } from "../../domain/ids.ts";
import type { VoteValue } from "../../domain/vote.ts";
import {
  deletePage,
  editPage,
  newCommunityPage,
  replyPage,
  type Subject,
  submitPage,
} from "../../pages/forms/writing.tsx";
import type { Draft } from "../../pages/page.ts";
import { digest } from "../../platform/hashes.ts";
import { setSubscribed } from "../../services/accounts/profiles.ts";
import { viewerOf } from "../../services/caller.ts";
import { deleteItem, editItem } from "../../services/items/change.ts";
import { createComment, createPost, type Idempotency } from "../../services/items/create.ts";
import { readItem } from "../../services/items/read.ts";
import { refOf } from "../../services/items/refs.ts";
import { createSubreddit } from "../../services/subreddits/create.ts";
import { popularSubreddits, readSubreddit } from "../../services/subreddits/read.ts";
import { voteForScore } from "../../services/votes/new-score.ts";
import { CommentBody, Description, Link, PostBody, SubredditName, Title } from "../inputs.ts";
import { BOTH, button, form, valid, type Visit } from "./handlers.ts";
import { permalinkOf } from "./reading.ts";
import { cameFrom } from "./session.ts";

const NewPost = z.discriminatedUnion("kind", [
  z.object({ community: SubredditName, title: Title, kind: z.literal("text"), body: PostBody }),
  z.object({ community: SubredditName, title: Title, kind: z.literal("link"), url: Link }),
]);
const NewCommunity = z.object({ name: SubredditName, description: Description });
const Bodies = { post: z.object({ body: PostBody }), comment: z.object({ body: CommentBody }) };
const Vote = z.object({ vote: z.enum(["1", "0", "-1"]) });

/** The key covers the text, so a form that is changed and sent again is a new one. */
const idempotencyOfForm = (fields: Draft["fields"]): Idempotency | null =>
  fields.once ? { key: digest(JSON.stringify(fields)) } : null;

/** People type a community's name with its "r/" as often as without. */
const bareName = (typed = ""): string => typed.trim().replace(/^\/?r\//i, "");
const blankToEmpty = (typed = ""): string => (typed.trim() === "" ? "" : typed);

const refIn = ({ c }: Visit): ItemRef => refOf(c.req.param("id") ?? "");

async function subjectOf(visit: Visit): Promise<Subject> {
  const ref = refIn(visit);
  const [item, path] = await Promise.all([readItem(visit.caller, ref), permalinkOf(visit.caller, ref)]);
  return { id: formatRef(ref), kind: kindOf(ref), item, path };
}

const submit = form({
  async show({ c, caller }, draft) {
    const name = bareName(draft.fields.community ?? c.req.query("r"));
    const [community, viewer, popular] = await Promise.all([
      name ? readSubreddit(caller, name).catch(() => null) : null,
      viewerOf(caller, { subscriptionsVersion: 0 }),
      popularSubreddits(),
    ]);
    const known = new Map(popular.map((one) => [one.name.toLowerCase(), one.name]));
    const joined = (viewer?.subscriptions?.names ?? []).map((key) => known.get(key) ?? key);
    return submitPage(community, [...new Set([...joined, ...known.values()])], draft);
  },
  async submit({ caller }, fields) {
    const [community, body, url] = [bareName(fields.community), blankToEmpty(fields.body), fields.url?.trim()];
    const post = valid(NewPost, { ...fields, community, body, url });
    if (post.kind === "link" ? body : url) {
      const [other, field] = post.kind === "link" ? ["Text", "body"] : ["Link", "url"];
      throw new Refusal("invalid", `a post is text or a link, not both; empty what is under ${other}, or choose it`, {
        field,
      });
    }
    if (fields.join?.toLowerCase() === community.toLowerCase()) await setSubscribed(caller, community, true);
    const content = post.kind === "text" ? post.body : post.url;
    const wanted = { subreddit: community, title: post.title, kind: post.kind, content };
    return (await createPost(caller, wanted, idempotencyOfForm(fields))).permalink;
  },
});

const newCommunity = form({
  show: (_visit, draft) => newCommunityPage(draft),
  async submit({ caller }, fields) {
    const typed = { name: bareName(fields.name), description: blankToEmpty(fields.description) };
    const { name, description } = valid(NewCommunity, typed);
    return `/r/${(await createSubreddit(caller, name, description)).name}`;
  },
});

const reply = form({
  show: async (visit, draft) => replyPage(await subjectOf(visit), draft),
  async submit(visit, fields) {
    const [ref, { body }] = [refIn(visit), valid(Bodies.comment, fields)];
    const wanted = { postId: `${ref.post}`, parentId: kindOf(ref) === "post" ? null : formatRef(ref), body };
    const { comment_id } = await createComment(visit.caller, wanted, idempotencyOfForm(fields));
    return permalinkOf(visit.caller, refOf(comment_id));
  },
});

const edit = form({
  show: async (visit, draft) => editPage(await subjectOf(visit), draft),
  async submit(visit, fields) {
    const ref = refIn(visit);
    await editItem(visit.caller, ref, valid(Bodies[kindOf(ref)], fields).body);
    return permalinkOf(visit.caller, ref);
  },
});

const remove = form({
  show: async (visit, draft) => deletePage(await subjectOf(visit), draft),
  async submit(visit) {
    await deleteItem(visit.caller, refIn(visit));
    // Read as its author, who sees the deletion at once, so that the address has lost its slug.
    const item = await readItem(visit.caller, refIn(visit));
    return "permalink" in item ? item.permalink : permalinkOf(visit.caller, refIn(visit));
  },
});

/** The form's one field is named after the item, and holds the vote. */
const vote = button(async ({ c, caller }, fields) => {
  const [id = "", typed] = Object.entries(fields)[0] ?? [];
  const [ref, value] = [refOf(id), Number(valid(Vote, { vote: typed }).vote) as VoteValue];
  return { score: await voteForScore(caller, ref, value), to: `${cameFrom(c)}#item-${formatRef(ref)}` };
});

const subscribing = (joins: boolean): ReturnType<typeof button> =>
  button(({ c, caller }) => setSubscribed(caller, c.req.param("name") ?? "", joins));

export const writingRoutes = new Hono()
  .on(BOTH, "/submit", submit)
  .on(BOTH, "/communities/new", newCommunity)
  .on(BOTH, "/reply/:id", reply)
  .on(BOTH, "/edit/:id", edit)
  .on(BOTH, "/delete/:id", remove)
  .post("/vote", vote)
  .post("/r/:name/join", subscribing(true))
  .post("/r/:name/leave", subscribing(false));
