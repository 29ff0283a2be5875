import { type Context, Hono } from "hono";
import { z } from "zod";
import { LIST_SIZES } from "../../services/paging.ts";
import { listSubscriptions, setSubscribed } from "../../services/accounts/profiles.ts";
import { createSubreddit } from "../../services/subreddits/create.ts";
import { listSubreddits, readSubreddit } from "../../services/subreddits/read.ts";
import { Description, SubredditName } from "../inputs.ts";
import { Paging } from "./listings.ts";
import { action, form, send } from "./replies.ts";
import { blankable, CommaList, fieldsOf, readerOf, writerOf } from "./request.ts";
import { listing, subredditThing } from "./things.ts";

const NewSubreddit = z.object({
  name: SubredditName,
  public_description: blankable(Description),
  // Taking `private` and ignoring it would publish what its founder meant to hide.
  type: blankable(z.literal("public", "must be public: Upwell has no private or restricted subreddits")),
});

const Subscription = z.object({
  action: z.enum(["sub", "unsub"]),
  sr_name: CommaList.pipe(z.array(z.string()).min(1).max(LIST_SIZES.most)),
});

async function create(c: Context): Promise<void> {
  const caller = writerOf(c);
  const { name, public_description } = await fieldsOf(c, NewSubreddit);
  const description =
    public_description ?? (await fieldsOf(c, z.object({ description: Description.default("") }))).description;
  await createSubreddit(caller, name, description);
}

async function subscribe(c: Context): Promise<void> {
  const caller = writerOf(c);
  const { action: change, sr_name } = await fieldsOf(c, Subscription);
  for (const name of sr_name) await setSubscribed(caller, name, change === "sub");
}

export const subredditRoutes = new Hono()
  .post("/api/site_admin", form(create))
  .post("/api/subscribe", action(subscribe))
  .get("/r/:name/about", async (c) => {
    const subreddit = await readSubreddit(readerOf(c), c.req.param("name"));
    return send(c, subredditThing(subreddit, subreddit.subscribed));
  })
  .get("/subreddits/mine/subscriber", async (c) => {
    const { limit, after: cursor } = await fieldsOf(c, Paging);
    const { subscriptions, next_cursor } = await listSubscriptions(writerOf(c), { limit, cursor });
    const things = subscriptions.map((joined) => subredditThing(joined, true));
    return send(c, listing(things, next_cursor));
  })
  .get("/subreddits/popular", async (c) => {
    const { limit, after: cursor } = await fieldsOf(c, Paging);
    const { subreddits, next_cursor } = await listSubreddits(readerOf(c), { limit, cursor });
    const things = subreddits.map((subreddit) => subredditThing(subreddit, null));
    return send(c, listing(things, next_cursor));
  });
