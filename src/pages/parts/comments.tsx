import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { type Actor, authorize, type ItemStatus } from "../../domain/permissions.ts";
import type { CommentSort } from "../../domain/ranking.ts";
import { LEVELS_PER_PAGE } from "../../domain/tree.ts";
import type { CommentView, Tree } from "../../domain/views/items.ts";
import type { Member } from "../page.ts";
import { commentPath, threadPath, withQuery } from "../paths.ts";
import type { PlaceControls } from "../shared-html.ts";
import { Author, More, Prose } from "./basics.tsx";
import { AuthorTools, Dates, FormLink, ModeratorTools, revisionOf, Votes } from "./controls.tsx";
import { Gone } from "./posts.tsx";

/** What a comment's HTML depends on, besides the comment. */
export interface ThreadContext {
  subreddit: string;
  postId: string;
  postAuthor: string | null;
  post: ItemStatus;
  moderates: boolean;
  sort: CommentSort | undefined;
}

/** Whether to offer it. Pages are shared, so this asks for a member who is not banned. */
export function isOpenTo(verb: "vote" | "reply", context: ThreadContext, comment: CommentView | null): boolean {
  const actor: Actor = { role: context.moderates ? "moderator" : "member", id: 0, banned: false };
  return !authorize(actor, verb, { community: { name: context.subreddit }, post: context.post, comment });
}

/** Fills in one comment's controls at once, for HTML that is not shared. */
export const placeFor =
  (comment: CommentView, member: Member | null): PlaceControls =>
  (authorId, controls) =>
    controls(comment.your_vote, authorId === `${member?.id}`);

interface Props {
  comment: CommentView;
  context: ThreadContext;
  place: PlaceControls;
  /** Its replies. */
  children?: Child;
}

/** The summary is the collapse control and the line beside the replies, so collapsing needs no script. */
export function Comment({ comment, context, place, children }: Props): JSX.Element {
  const { comment_id: id, author, body, state } = comment;
  const controls = place(author?.id, (vote, isAuthor) => (
    <>
      <Votes id={id} score={comment.score} vote={vote} closed={!isOpenTo("vote", context, comment)} />
      {isOpenTo("reply", context, comment) && <FormLink verb="reply" id={id} label="Reply" />}
      {isAuthor && <AuthorTools id={id} item={comment} editable />}
    </>
  ));
  return (
    <article class="comment" id={`item-${id}`} data-item={id} data-revision={revisionOf(comment)}>
      <p class="byline">
        <Author author={author} />
        {author?.id && author.id === context.postAuthor && (
          <abbr class="badge" title="Wrote the post">
            OP
          </abbr>
        )}
        <Dates item={comment} />
      </p>
      <details open>
        <summary aria-label="Comment and replies" />
        {body === null ? <Gone state={state} /> : <Prose text={body} />}
        <div class="actions">
          {controls}
          <a href={commentPath(context.subreddit, comment)}>Link</a>
          {context.moderates && <ModeratorTools id={id} item={comment} />}
        </div>
        <div class="replies">{children}</div>
      </details>
    </article>
  );
}

function Rest(props: { parent: string | null; cursor: string; context: ThreadContext; level: number }): JSX.Element {
  const { parent, cursor, context, level } = props;
  const { subreddit, postId, sort } = context;
  if (parent === null) {
    return <More href={withQuery(threadPath(subreddit, postId), { sort, cursor })} label="Load more comments" />;
  }
  const path = commentPath(subreddit, { post_id: postId, comment_id: parent });
  // Deeper replies get a page of their own, where the indentation starts again.
  return level > LEVELS_PER_PAGE ? (
    <a class="more onward" href={withQuery(path, { sort })}>
      Continue this thread
    </a>
  ) : (
    <More href={withQuery(path, { sort, cursor })} label="Load more replies" />
  );
}

/** The recursion is bounded by the levels that a page holds. */
export function branchOf(
  tree: Tree,
  parent: string | null,
  context: ThreadContext,
  place: PlaceControls,
  level = 1,
): Child {
  const Replies = ({ to }: { to: CommentView }): JSX.Element => (
    <>
      {branchOf({ comments: to.replies, next_cursor: to.more_replies_token }, to.comment_id, context, place, level + 1)}
    </>
  );
  return [
    ...tree.comments.map((comment) => (
      <Comment comment={comment} context={context} place={place}>
        <Replies to={comment} />
      </Comment>
    )),
    tree.next_cursor && <Rest parent={parent} cursor={tree.next_cursor} context={context} level={level} />,
  ];
}
