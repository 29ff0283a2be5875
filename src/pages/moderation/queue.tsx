import { previewOf } from "../../domain/content.ts";
import { MAX_COUNTED_LINKS, USES_PER_WINDOW } from "../../domain/links.ts";
import type { HeldPosts } from "../../services/subreddits/queue.ts";
import type { Page } from "../page.ts";
import { Empty, More } from "../parts/basics.tsx";
import { ModeratorTools } from "../parts/controls.tsx";
import { PostCard, PostVotes } from "../parts/posts.tsx";
import { moderationPath, withQuery } from "../paths.ts";
import { moderationPage } from "./frame.tsx";

export function queuePage({ subreddit, posts, next_cursor: cursor }: HeldPosts): Page {
  return moderationPage(subreddit, "queue", [
    <p class="notice">
      A post waits here if it has a link that was already posted {USES_PER_WINDOW} times in a day, or more than{" "}
      {MAX_COUNTED_LINKS} links, and its author is not a regular. Only its author and moderators can read it.
    </p>,
    <div class="card" data-list>
      {posts.map((post) => (
        <PostCard post={previewOf(post)} withCommunity={false} votes={<PostVotes post={post} vote={post.your_vote} />}>
          <ModeratorTools id={post.post_id} item={post} />
        </PostCard>
      ))}
      {cursor && <More href={withQuery(moderationPath(subreddit, "queue"), { cursor })} />}
      {posts.length === 0 && !cursor && <Empty title="Nothing is waiting" />}
    </div>,
  ]);
}
