import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { plainText } from "../../domain/markdown.ts";
import type { CardView, PostView } from "../../domain/views/items.ts";
import type { VoteValue } from "../../domain/vote.ts";
import { counted } from "../words.ts";
import { Author, CommunityLink, Prose } from "./basics.tsx";
import { AuthorTools, Dates, ModeratorTools, revisionOf, Votes } from "./controls.tsx";

export const titleOf = (post: PostView): string => post.title ?? `[${post.held ? "held" : post.state}]`;

export const previewText = (card: Pick<CardView, "body" | "body_truncated">): string =>
  plainText(card.body ?? "") + (card.body_truncated ? "…" : "");

export function PostVotes({ post, vote }: { post: PostView; vote: VoteValue }): JSX.Element {
  return <Votes id={post.post_id} score={post.score} vote={vote} closed={post.locked || post.state !== "live"} />;
}

function Byline({ post, withCommunity }: { post: PostView; withCommunity: boolean }): JSX.Element {
  return (
    <p class="byline">
      {withCommunity && <CommunityLink name={post.subreddit_id} />}
      <Author author={post.author} />
      <Dates item={post} />
    </p>
  );
}

/** More than a line holds. */
const SHOWN_PATH_LENGTH = 200;

/** The host comes from the parsed address, so that one with a user name in front cannot pass for another site. */
function Outbound({ url }: { url: string }): JSX.Element {
  const parsed = URL.parse(url);
  return (
    <a class="outbound" href={url} rel="nofollow ugc noopener">
      <b>{parsed?.host.replace(/^www\./, "")}</b>
      <span>{parsed?.pathname.replace(/^\/$/, "").slice(0, SHOWN_PATH_LENGTH)}</span>
    </a>
  );
}

export function PostCard(props: {
  post: CardView;
  withCommunity: boolean;
  votes: Child;
  children?: Child;
}): JSX.Element {
  const { post } = props;
  return (
    <article class="post" id={`item-${post.post_id}`}>
      <div class="post-text">
        <Byline post={post} withCommunity={props.withCommunity} />
        <h2 dir="auto">
          <a href={post.permalink}>{titleOf(post)}</a>
        </h2>
        {post.url && <Outbound url={post.url} />}
        {post.body && (
          <p class="preview" dir="auto">
            {previewText(post)}
          </p>
        )}
        <div class="actions">
          <a class="discuss" href={`${post.permalink}#comments`}>
            {counted(post.num_comments, "comment")}
          </a>
          {props.children}
        </div>
      </div>
      {props.votes}
    </article>
  );
}

export function Gone({ state, held }: Pick<PostView, "state" | "held">): JSX.Element {
  if (held) return <p class="prose gone">Waiting for a moderator.</p>;
  return <p class="prose gone">{state === "deleted" ? "Deleted by its author." : "Removed by a moderator."}</p>;
}

export function FullPost(props: { post: PostView; isAuthor: boolean; moderates: boolean }): JSX.Element {
  const { post } = props;
  const id = post.post_id;
  return (
    <article class="post full card" id={`item-${id}`} data-item={id} data-revision={revisionOf(post)}>
      <div class="post-text">
        <Byline post={post} withCommunity />
        <h1 dir="auto">{titleOf(post)}</h1>
        {post.url && <Outbound url={post.url} />}
        {post.title === null ? <Gone state={post.state} held={post.held} /> : post.body && <Prose text={post.body} />}
        <div class="actions">
          <a class="discuss" href={`${post.permalink}#comments`} data-comment-count>
            {counted(post.num_comments, "comment")}
          </a>
          {props.isAuthor && (
            <AuthorTools id={id} item={post} editable={post.kind === "text" && (!post.locked || props.moderates)} />
          )}
          {props.moderates && <ModeratorTools id={id} item={post} />}
        </div>
      </div>
      <PostVotes post={post} vote={post.your_vote} />
    </article>
  );
}
