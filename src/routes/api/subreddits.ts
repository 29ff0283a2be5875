import { z } from "zod";
import { Directory, Packs, Posting, SubredditView } from "../../domain/views/subreddits.ts";
import { createSubreddit } from "../../services/subreddits/create.ts";
import { listSubreddits, readSubreddit } from "../../services/subreddits/read.ts";
import { updateSubreddit } from "../../services/subreddits/settings.ts";
import { setSubscribed } from "../../services/accounts/profiles.ts";
import { Description, PageQuery, Rules, SubredditName } from "../inputs.ts";
import { ACCEPTED, json, Router } from "../router.ts";

const Changes = z.object({
  description: Description.nullish(),
  rules: Rules.nullish(),
  posting: Posting.nullish(),
  packs: Packs.nullish(),
});

const reply = json(200, SubredditView, "The subreddit");

export const subredditRoutes = new Router("Subreddits", "account")
  .on(
    "POST /subreddits",
    {
      summary: "Create a subreddit",
      description: "You become its first member and moderator.",
      body: z.object({ name: SubredditName, description: Description.nullish() }),
      reply: json(201, SubredditView, "The subreddit"),
    },
    ({ caller, body }) => createSubreddit(caller, body.name, body.description ?? ""),
  )
  .on(
    "GET /subreddits",
    {
      summary: "List subreddits, largest first",
      access: "anyone",
      query: PageQuery,
      reply: json(200, Directory, "A page of subreddits"),
    },
    ({ caller, query }) => listSubreddits(caller, query),
  )
  .on("GET /subreddits/:id", { summary: "Read a subreddit", access: "anyone", reply }, ({ caller, params }) =>
    readSubreddit(caller, params.id),
  )
  .on(
    "PATCH /subreddits/:id",
    {
      summary: "Change a subreddit's settings",
      description: "Moderators only. A field that is null or left out stays as it is.",
      access: "moderator",
      body: Changes,
      reply,
    },
    ({ caller, params, body }) => {
      const changes = Object.fromEntries(Object.entries(body).filter(([, value]) => value !== null));
      return updateSubreddit(caller, params.id, changes);
    },
  )
  .on("POST /subreddits/:id/subscribe", { summary: "Subscribe", reply: ACCEPTED }, ({ caller, params }) =>
    setSubscribed(caller, params.id, true),
  )
  .on("DELETE /subreddits/:id/subscribe", { summary: "Unsubscribe", reply: ACCEPTED }, ({ caller, params }) =>
    setSubscribed(caller, params.id, false),
  );
