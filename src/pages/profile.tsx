import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import type { UserView } from "../domain/views/accounts.ts";
import type { CommentHistory, Listing } from "../domain/views/items.ts";
import type { Page } from "./page.ts";
import { Ago, Banner, CommunityLink, Empty, Figures, More, Prose, Tabs } from "./parts/basics.tsx";
import { AuthorTools, Dates, Votes } from "./parts/controls.tsx";
import { PostCard, PostVotes } from "./parts/posts.tsx";
import { commentPath, withQuery } from "./paths.ts";
import { figure } from "./words.ts";

/** A history lists a removed comment only to its author. */
function CommentCard({ comment }: { comment: CommentHistory["comments"][number] }): JSX.Element {
  return (
    <article class="post" id={`item-${comment.comment_id}`}>
      <div class="post-text">
        <p class="byline">
          <CommunityLink name={comment.subreddit_id} />
          <Dates item={comment} />
        </p>
        <h2 class="on-post" dir="auto">
          <a href={comment.post_permalink}>{comment.post_title ?? "[deleted]"}</a>
        </h2>
        <Prose text={comment.body ?? ""} />
        <div class="actions">
          <a class="discuss" href={commentPath(comment.subreddit_id, comment)}>
            Show in the thread
          </a>
          {comment.state === "removed" && <AuthorTools id={comment.comment_id} item={comment} editable={false} />}
        </div>
      </div>
      <Votes
        id={comment.comment_id}
        score={comment.score}
        vote={comment.your_vote}
        closed={comment.locked || comment.state !== "live"}
      />
    </article>
  );
}

export function profilePage(user: UserView, history: Listing | CommentHistory): Page {
  const { username } = user;
  const path = `/u/${username}`;
  const show = "comments" in history ? "comments" : null;
  const cards: Child[] =
    "comments" in history
      ? history.comments.map((comment) => <CommentCard comment={comment} />)
      : history.posts.map((post) => (
          <PostCard post={post} withCommunity votes={<PostVotes post={post} vote={post.your_vote} />} />
        ));
  const cursor = history.next_cursor;
  const hrefOf = (tab: string): string => (tab === "comments" ? `${path}?show=comments` : path);
  return {
    title: `u/${username}`,
    preview: { path, description: `Posts and comments by ${username}` },
    banner: <Banner title={`u/${username}`} avatar={username} lead={["Joined ", <Ago time={user.created_at} />]} />,
    main: (
      <>
        <Tabs label="History" values={["posts", "comments"]} current={show ?? "posts"} hrefOf={hrefOf} />
        <div class="card" data-list>
          {cards}
          {cursor && <More href={withQuery(path, { show, cursor })} />}
          {cards.length === 0 && !cursor && <Empty title={`No ${show ?? "posts"} yet`} />}
        </div>
      </>
    ),
    aside: (
      <div class="card panel">
        <section>
          <h2>Karma</h2>
          <Figures
            figures={{
              Total: figure(user.karma),
              Posts: figure(user.post_karma),
              Comments: figure(user.comment_karma),
            }}
          />
        </section>
      </div>
    ),
  };
}
