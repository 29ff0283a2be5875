import type { JSX } from "hono/jsx/jsx-runtime";
import { plainText } from "../domain/markdown.ts";
import { FEED_SORTS, type Window, WINDOWS } from "../domain/ranking.ts";
import type { Listing } from "../domain/views/items.ts";
import type { SubredditSummary, SubredditView } from "../domain/views/subreddits.ts";
import { type FeedRequest, FRONT_SORTS, hasWindows } from "../services/feeds/pages.ts";
import type { Viewed } from "../services/shared-page.ts";
import { SHARED_SLOT } from "./layout.tsx";
import type { Page } from "./page.ts";
import { Banner, Empty, More, Tabs } from "./parts/basics.tsx";
import { About, CommunityBanner, Popular } from "./parts/community.tsx";
import { PostCard, PostVotes } from "./parts/posts.tsx";
import { withQuery } from "./paths.ts";
import { sharedHtml } from "./shared-html.ts";

const windowName = (window: Window): string => (window === "all" ? "All time" : `Past ${window}`);

interface Feed {
  path: string;
  request: FeedRequest;
  viewed: Viewed<Listing>;
  /** Left out when the posts come from several. */
  subreddit?: string;
}

function NoPosts({ path, request: { sort = "hot", t }, subreddit }: Feed): JSX.Element {
  const isWindowed = hasWindows(sort) && t !== "all";
  return (
    <Empty title={isWindowed ? `No posts from the ${windowName(t ?? "day").toLowerCase()}` : "No posts here yet"}>
      <p>{isWindowed ? "There may be older ones." : "A question or a good link is all it takes to start."}</p>
      <a
        class="button"
        href={isWindowed ? withQuery(path, { sort, t: "all" }) : withQuery("/app/submit", { r: subreddit })}
      >
        {isWindowed ? "Show all time" : "Write the first post"}
      </a>
    </Empty>
  );
}

function listing(feed: Feed): Pick<Page, "main" | "shared"> {
  const { path, request, viewed, subreddit } = feed;
  const { sort = "hot", t } = request;
  const sorts = path === "/" && viewed.viewer ? FRONT_SORTS : FEED_SORTS;
  const sortPath = (other: string): string => withQuery(path, { sort: other === "hot" ? null : other });
  const windowPath = (window: Window): string => withQuery(path, { sort, t: window });
  const shared = sharedHtml(viewed, path, ({ posts, next_cursor: cursor }, place) => [
    ...posts.map((post) => (
      <PostCard
        post={post}
        withCommunity={!subreddit}
        votes={place(null, (vote) => (
          <PostVotes post={post} vote={vote} />
        ))}
      />
    )),
    cursor && <More href={withQuery(path, { sort: request.sort, t, cursor })} />,
  ]);
  const main = (
    <>
      <Tabs label="Sort" values={sorts} current={sort} hrefOf={sortPath} />
      {hasWindows(sort) && (
        <Tabs label="Period" values={WINDOWS} current={t ?? "day"} hrefOf={windowPath} nameOf={windowName} minor />
      )}
      <div class="card" data-list>
        {SHARED_SLOT}
        {viewed.page.ids.length === 0 && <NoPosts {...feed} />}
      </div>
    </>
  );
  return { main, shared };
}

/** The front page, or r/all. */
export function siteFeedPage(feed: Feed, popular: SubredditSummary[]): Page {
  const isHome = feed.path === "/";
  const title = isHome ? "Home" : "All communities";
  const isOwn = isHome && feed.viewed.viewer !== null;
  const description = isOwn
    ? "Posts from the communities you have joined, or from all of them until you join one."
    : "What people are talking about, in every community.";
  const banner = <Banner title={title} lead={description} />;
  const aside = <Popular communities={popular} />;
  return { ...listing(feed), title, banner, aside, subreddit: "all", preview: { path: feed.path, description } };
}

export function communityPage(community: SubredditView, request: FeedRequest, viewed: Viewed<Listing>): Page {
  const { name: subreddit, description } = community;
  const path = `/r/${subreddit}`;
  return {
    ...listing({ path, request, viewed, subreddit }),
    title: `r/${subreddit}`,
    banner: <CommunityBanner community={community} member={viewed.viewer} />,
    aside: <About community={community} />,
    subreddit,
    preview: { path, description: plainText(description) || `Posts in r/${subreddit}` },
  };
}
