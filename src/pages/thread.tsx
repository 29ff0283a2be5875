import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { MAX_REPLY_BYTES, previewOf } from "../domain/content.ts";
import { COMMENT_SORTS, type CommentSort } from "../domain/ranking.ts";
import { htmlLimit } from "../domain/sizes.ts";
import type { CommentView, PostView } from "../domain/views/items.ts";
import type { SubredditView } from "../domain/views/subreddits.ts";
import type { Discussion } from "../services/items/discussion.ts";
import { ReplyForm } from "./forms/writing.tsx";
import { SHARED_SLOT } from "./layout.tsx";
import { BLANK, type Member, type Page } from "./page.ts";
import { Empty, Tabs } from "./parts/basics.tsx";
import { branchOf, Comment, isOpenTo, placeFor, type ThreadContext } from "./parts/comments.tsx";
import { About, moderates } from "./parts/community.tsx";
import { FullPost, previewText, titleOf } from "./parts/posts.tsx";
import { commentPath, logInPath, withQuery } from "./paths.ts";
import { sharedHtml } from "./shared-html.ts";
import { counted } from "./words.ts";

function contextOf(post: PostView, community: SubredditView, member: Member | null, sort?: CommentSort): ThreadContext {
  return {
    subreddit: post.subreddit_id,
    postId: post.post_id,
    postAuthor: post.author_id,
    post: { state: post.state, locked: post.locked },
    moderates: moderates(community, member),
    sort,
  };
}

function Composer({
  post,
  member,
  context,
}: {
  post: PostView;
  member: Member | null;
  context: ThreadContext;
}): JSX.Element {
  if (member && isOpenTo("reply", context, null))
    return <ReplyForm id={post.post_id} draft={BLANK} label="Add a comment" button="Comment" />;
  if (post.held) return <p class="notice">This post takes no comments until it is released.</p>;
  if (post.state !== "live") return <p class="notice">This post was {post.state}, so it takes no new comments.</p>;
  if (post.locked) return <p class="notice">A moderator has locked this post, so it takes no new comments or votes.</p>;
  return (
    <p class="notice">
      <a href={logInPath(post.permalink)}>Log in</a> or{" "}
      <a href={withQuery("/app/signup", { next: post.permalink })}>sign up</a> to join the conversation.
    </p>
  );
}

function FocusNotice({ post, focus }: { post: PostView; focus: CommentView }): JSX.Element {
  const { post_id, parent_id } = focus;
  return (
    <p class="notice context">
      <span>This is one part of the conversation.</span>
      {parent_id && <a href={commentPath(post.subreddit_id, { post_id, comment_id: parent_id })}>Show the parent</a>}
      <a href={post.permalink}>Show all comments</a>
    </p>
  );
}

function previewFor(post: PostView, focus: CommentView | null, path: string): Page["preview"] {
  if ((focus ?? post).state !== "live") return undefined;
  const text = previewText(previewOf({ body: (focus ?? post).body }));
  const summary = `${counted(post.score, "point")} and ${counted(post.num_comments, "comment")} in r/${post.subreddit_id}`;
  return { path, title: titleOf(post), description: text || summary };
}

/** A post with its comments, or with one comment and its replies. */
export function threadPage(discussion: Discussion, sort: CommentSort | undefined): Page {
  const { post, community, focus, replies } = discussion;
  const member = replies.viewer;
  const context = contextOf(post, community, member, sort);
  const parent = focus?.comment_id ?? null;
  const path = focus ? commentPath(post.subreddit_id, focus) : post.permalink;
  const sortPath = (other: string): string => `${withQuery(path, { sort: other === "best" ? null : other })}#comments`;
  const main = (
    <>
      {post.held && post.title !== null && (
        <p class="notice">
          This post waits for a moderator, because it has a link that has been posted often today, or very many links.
          Until it is released, only its author and moderators can read it.
        </p>
      )}
      <FullPost post={post} isAuthor={post.author_id === `${member?.id}`} moderates={context.moderates} />
      <section
        id="comments"
        class="card discussion"
        aria-label="Comments"
        data-post={post.post_id}
        data-sort={sort}
        data-focus={parent ?? undefined}
        data-since={new Date().toISOString()}
      >
        {focus ? <FocusNotice post={post} focus={focus} /> : <Composer post={post} member={member} context={context} />}
        <div class="toolbar">
          <Tabs label="Sort comments" values={COMMENT_SORTS} current={sort ?? "best"} hrefOf={sortPath} minor />
          <span class="live" />
        </div>
        <div class="replies" data-list>
          {focus ? (
            <Comment comment={focus} context={context} place={placeFor(focus, member)}>
              {SHARED_SLOT}
            </Comment>
          ) : (
            SHARED_SLOT
          )}
        </div>
        {!focus && replies.page.ids.length === 0 && <Empty title="No comments yet" />}
      </section>
    </>
  );
  return {
    title: `${focus ? "A comment on " : ""}${titleOf(post)} · r/${post.subreddit_id}`,
    main,
    aside: <About community={community} />,
    shared: sharedHtml(replies, JSON.stringify([parent, context]), (tree, place) =>
      branchOf(tree, parent, context, place),
    ),
    subreddit: post.subreddit_id,
    preview: previewFor(post, focus, path),
  };
}

/** Comments without their replies, for the script to put into a page that is already open. Those that do not fit are left out. */
export function looseComments(
  { post, community }: Pick<Discussion, "post" | "community">,
  comments: CommentView[],
  member: Member | null,
): Child {
  const context = contextOf(post, community, member);
  let bytes = 0;
  const fitting = comments.filter(({ body }) => (bytes += htmlLimit(body ?? "")) <= 0.75 * MAX_REPLY_BYTES);
  return fitting.map((comment) => <Comment comment={comment} context={context} place={placeFor(comment, member)} />);
}
