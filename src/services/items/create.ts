import { type CommentContent, commentView, type PostContent, postView } from "../../domain/content.ts";
import { unwrap, asRefused, isRefused, Refusal, type Refused, unavailable } from "../../domain/errors.ts";
import { type ItemRef, parseRef, THE_POST } from "../../domain/ids.ts";
import { linksOf } from "../../domain/links.ts";
import { DAY } from "../../domain/time.ts";
import type { CommentView, PostView } from "../../domain/views/items.ts";
import { sendSubmission } from "../../durable-objects/account-shard/client.ts";
import type { Draft, Submitted } from "../../durable-objects/account-shard/messages.ts";
import { digest } from "../../platform/hashes.ts";
import { type Caller, tokenOf } from "../caller.ts";
import { readComment, readPost } from "./read.ts";
import { refOf } from "./refs.ts";

/** A request that repeats an earlier one's key gets that one's item, for `lifetime` milliseconds. */
export interface Idempotency {
  key: string;
  lifetime?: number;
}

export interface NewPost {
  subreddit: string;
  title: string;
  kind: "text" | "link";
  /** The body or the URL. */
  content: string;
}

export interface NewComment {
  postId: string;
  parentId: string | null;
  body: string;
}

function submit(caller: Caller, draft: Draft, idempotency: Idempotency | null): Promise<Submitted | Refused> {
  const key = idempotency && {
    key: idempotency.key,
    lifetime: idempotency.lifetime ?? DAY,
    fingerprint: digest(JSON.stringify(draft)),
  };
  const [token, links] = [tokenOf(caller), draft.type === "post" ? linksOf(draft) : []];
  return sendSubmission({ token, draft, links, idempotency: key });
}

/** A repeat's item exists, though it may still be in its shard's outbox. A 404 would tell the client that it does not. */
function notYetDelivered(error: unknown): never {
  throw asRefused(error).refused === "not_found" ? unavailable("the post") : error;
}

export async function createPost(
  caller: Caller,
  wanted: NewPost,
  idempotency: Idempotency | null = null,
): Promise<PostView> {
  const { subreddit, title, kind } = wanted;
  const [body, url] = kind === "text" ? [wanted.content, null] : [null, wanted.content];
  const { post, content } = unwrap(
    await submit(caller, { type: "post", subreddit, title, kind, body, url }, idempotency),
  );
  return content
    ? { ...postView(content as PostContent, 1, 0, true), your_vote: 1 }
    : readPost(caller, post).catch(notYetDelivered);
}

const badParent = (): Refusal =>
  new Refusal("invalid", "the parent is not a comment on this post", { field: "parent_id" });

function parentOf({ postId, parentId }: NewComment): ItemRef {
  const post = refOf(postId, "post");
  if (parentId === null) return post;
  const parent = parseRef(parentId);
  if (parent?.post !== post.post || parent.item === THE_POST) throw badParent();
  return parent;
}

export async function createComment(
  caller: Caller,
  wanted: NewComment,
  idempotency: Idempotency | null = null,
): Promise<CommentView> {
  const outcome = await submit(caller, { type: "comment", parent: parentOf(wanted), body: wanted.body }, idempotency);
  if (isRefused(outcome) && outcome.refused === "not_found" && wanted.parentId !== null) throw badParent();
  const { content, ...ref } = unwrap(outcome);
  return content
    ? { ...commentView(ref.post, content as CommentContent, 1), your_vote: 1 }
    : readComment(caller, ref).catch(notYetDelivered);
}
