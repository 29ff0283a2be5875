import { createRoute, z } from "@hono/zod-openapi";
import { setSubscribed } from "../../services/accounts/profiles.ts";
import { createSubreddit } from "../../services/subreddits/create.ts";
import { listSubreddits, readSubreddit } from "../../services/subreddits/read.ts";
import { updateSubreddit } from "../../services/subreddits/settings.ts";
import { callerOf } from "../caller.ts";
import { ACCEPTED, ANYONE, ERRORS, json, jsonBody, MODERATOR, router, SIGNED_IN } from "../contract.ts";
import { Description, IdParam, PageQuery, Rules, SubredditName } from "../inputs.ts";
import { NextCursor, Packs, Posting, Subreddit, SubredditSummary } from "../outputs.ts";
import { sendRead } from "../replies.ts";

const tags = ["Subreddits"];

const create = createRoute({
  method: "post",
  path: "/subreddits",
  summary: "Create a subreddit",
  description: "You become its first member and moderator.",
  tags,
  ...SIGNED_IN,
  request: { body: jsonBody(z.object({ name: SubredditName, description: Description.nullish() })) },
  responses: { 201: json(Subreddit, "The subreddit"), ...ERRORS },
});

const list = createRoute({
  method: "get",
  path: "/subreddits",
  summary: "List subreddits, largest first",
  tags,
  ...ANYONE,
  request: { query: PageQuery },
  responses: {
    200: json(z.object({ subreddits: z.array(SubredditSummary), next_cursor: NextCursor }), "A page of subreddits"),
    ...ERRORS,
  },
});

const read = createRoute({
  method: "get",
  path: "/subreddits/{id}",
  summary: "Read a subreddit",
  tags,
  ...ANYONE,
  request: { params: IdParam },
  responses: { 200: json(Subreddit, "The subreddit"), ...ERRORS },
});

const Changes = z.object({
  description: Description.nullish(),
  rules: Rules.nullish(),
  posting: Posting.nullish(),
  packs: Packs.nullish(),
});

const update = createRoute({
  method: "patch",
  path: "/subreddits/{id}",
  summary: "Change a subreddit's settings",
  description: "Moderators only. A field that is null or left out stays as it is.",
  tags,
  ...MODERATOR,
  request: { params: IdParam, body: jsonBody(Changes) },
  responses: read.responses,
});

const subscription = {
  path: "/subreddits/{id}/subscribe" as const,
  tags,
  ...SIGNED_IN,
  request: { params: IdParam },
  responses: ACCEPTED,
};

export const subredditRoutes = router()
  .openapi(create, async (c) => {
    const { name, description } = c.req.valid("json");
    return c.json(await createSubreddit(callerOf(c), name, description ?? ""), 201);
  })
  .openapi(list, async (c) => sendRead(c, await listSubreddits(callerOf(c), c.req.valid("query"))))
  .openapi(read, async (c) => sendRead(c, await readSubreddit(callerOf(c), c.req.valid("param").id)))
  .openapi(update, async (c) => {
    const changes = Object.fromEntries(Object.entries(c.req.valid("json")).filter(([, value]) => value !== null));
    return c.json(await updateSubreddit(callerOf(c), c.req.valid("param").id, changes), 200);
  })
  .openapi(createRoute({ ...subscription, method: "post", summary: "Subscribe" }), async (c) => {
    await setSubscribed(callerOf(c), c.req.valid("param").id, true);
    return c.json({}, 202);
  })
  .openapi(createRoute({ ...subscription, method: "delete", summary: "Unsubscribe" }), async (c) => {
    await setSubscribed(callerOf(c), c.req.valid("param").id, false);
    return c.json({}, 202);
  });
