import { Listing } from "../../domain/views/items.ts";
import { readFeed, readFront } from "../../services/feeds/read.ts";
import { FeedQuery, FrontQuery } from "../inputs.ts";
import { json, Router } from "../router.ts";

const reply = json(200, Listing, "A page of posts");

export const feedRoutes = new Router("Feeds", "anyone")
  .on(
    "GET /r/:name",
    {
      summary: "Read a subreddit's feed",
      description:
        "For ten minutes, cursors keep the order of the first page. `all` is site-wide, and 1,000 posts deep.",
      query: FeedQuery,
      reply,
    },
    ({ caller, params, query }) => readFeed(caller, [params.name], query),
  )
  .on(
    "GET /front",
    {
      summary: "Read your subscriptions together",
      description: "With no subscriptions this is `/r/all`. `balanced` takes a post from each subreddit in turn.",
      query: FrontQuery,
      reply,
    },
    ({ caller, query }) => readFront(caller, query),
  );
