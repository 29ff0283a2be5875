import { type Community, nameKey } from "../../domain/community.ts";
import type { CommentContent, PostContent, Writing } from "../../domain/content.ts";
import { asRefused, BAD_TOKEN, isRefused, type Refused } from "../../domain/errors.ts";
import { type ItemRef, THE_POST, timeOf } from "../../domain/ids.ts";
import type { Origin } from "../../domain/integrity/standing.ts";
import type { PostMessage } from "../../domain/messages.ts";
import { actorIn, authorize } from "../../domain/permissions.ts";
import { withTimeout, LOOKUP_TIMEOUT_MS } from "../../platform/concurrency.ts";
import { communityOf, siteState } from "../shared/communities.ts";
import type { Handlers } from "../shared/dispatch.ts";
import type { Account } from "./accounts.ts";
import { findByKey, type IdempotencyKey, saveKey } from "./idempotency.ts";
import { feedScope, threadScope } from "./recent-writes.ts";
import { takePart } from "./standing.ts";
import type { ShardStore } from "./store.ts";
import { findTargets, type Target } from "./targets.ts";
import type { ShardEvent } from "./events.ts";

export type Draft =
  | ({ type: "post" } & Pick<PostContent, "subreddit" | "title" | "kind" | "body" | "url">)
  | { type: "comment"; parent: ItemRef; body: string };

export interface Submission {
  token: string;
  draft: Draft;
  origin: Origin;
  idempotency: IdempotencyKey | null;
}

/** A repeat has no content: its caller reads the item as it is now. */
export interface Submitted extends ItemRef {
  content: PostContent | CommentContent | null;
}

type Aim = Target | { community: Community };

function repeatOf(
  store: ShardStore,
  account: Account,
  { idempotency }: Submission,
  now: number,
): Submitted | Refused | null {
  const first = idempotency && findByKey(store.sql, account.id, idempotency, now);
  return first && (isRefused(first) ? first : { ...first, content: null });
}

/** Answers what can be answered before any other object is called. */
function admit(store: ShardStore, submission: Submission, now: number): Submitted | Refused | null {
  const account = store.accounts.authenticate(submission.token);
  if (!account) return BAD_TOKEN;
  const { draft } = submission;
  const [limit, post] = draft.type === "post" ? (["POSTS", null] as const) : (["COMMENTS", draft.parent.post] as const);
  return (
    repeatOf(store, account, submission, now) ?? store.refuseBacklog(post) ?? store.accounts.charge(account, limit, now)
  );
}

async function findAims(drafts: Draft[]): Promise<(Aim | Refused)[]> {
  const targets = await findTargets(drafts.flatMap((draft) => (draft.type === "comment" ? [draft.parent] : [])));
  const aimOf = async (draft: Draft): Promise<Aim | Refused> =>
    draft.type === "comment"
      ? targets(draft.parent)
      : {
          community: await withTimeout(
            Promise.resolve(communityOf(draft.subreddit)),
            "the subreddit",
            LOOKUP_TIMEOUT_MS,
          ),
        };
  return Promise.all(drafts.map((draft) => aimOf(draft).catch(asRefused)));
}

function compose(store: ShardStore, account: Account, draft: Draft, aim: Aim, now: number): Submitted {
  const id = store.mint(draft.type, now);
  const writing: Writing = {
    authorId: account.id,
    authorName: account.username,
    body: draft.body,
    // Feeds take a post's age from its id.
    createdAt: draft.type === "post" ? timeOf(id) : now,
    editedAt: null,
    state: "live",
    locked: false,
  };
  if (draft.type === "post") {
    const { title, kind, url } = draft;
    return { post: id, item: THE_POST, content: { ...writing, id, subreddit: aim.community.name, title, kind, url } };
  }
  const depth = "comment" in aim && aim.comment ? aim.comment.depth + 1 : 0;
  return { post: draft.parent.post, item: id, content: { ...writing, item: id, parent: draft.parent.item, depth } };
}

interface Batch {
  siteSince: number | null;
  events: ShardEvent[];
  now: number;
}

function create(
  store: ShardStore,
  submission: Submission,
  aim: Aim,
  { siteSince, events, now }: Batch,
): Submitted | Refused {
  const account = store.accounts.authenticate(submission.token);
  if (!account) return BAD_TOKEN;
  const { community } = aim;
  const subreddit = nameKey(community.name);
  const membership = store.memberships.find(account.id, subreddit);
  const actor = actorIn(community, account.id, membership.banned);
  // The key is checked again because a twin may have come in while the targets were being found.
  const answer =
    repeatOf(store, account, submission, now) ??
    ("post" in aim
      ? authorize(actor, "reply", aim)
      : authorize(actor, "post", { community, joined: membership.since !== null }));
  if (answer) return answer;

  const submitted = compose(store, account, submission.draft, aim, now);
  const { post, item, content } = submitted;
  const voter = takePart(store, { account, membership, community, siteSince, origin: submission.origin }, now);
  const { vote } = store.votes.record(account, { post, item, subreddit }, { value: 1, lastSeq: 0, voter }, now);
  store.writings.add(account.id, submitted, subreddit);
  if (submission.idempotency) saveKey(store.sql, account.id, submission.idempotency, submitted, now);
  events.push({ kind: submission.draft.type, post, subreddit, content, vote } as PostMessage);
  store.recentWrites.note(
    account.id,
    item === THE_POST ? [threadScope(post), feedScope(subreddit)] : [threadScope(post)],
    now,
  );
  return submitted;
}

/**
 * Creates posts and comments. Each is durable once it is in the outbox, which delivers it whatever happens next. It is
 * also delivered here and now, so that its author can read it back.
 */
export async function submit(
  store: ShardStore,
  handlers: Handlers<ShardEvent>,
  submissions: Submission[],
): Promise<(Submitted | Refused)[]> {
  const admittedAt = Date.now();
  const answers = submissions.map((submission) => admit(store, submission, admittedAt));
  const admitted = submissions.filter((_, i) => answers[i] === null);
  if (admitted.length === 0) return answers as (Submitted | Refused)[];
  const [aims, { since: siteSince }] = await Promise.all([findAims(admitted.map(({ draft }) => draft)), siteState()]);
  const { outcomes, events } = store.write((events, now) => ({
    outcomes: admitted.map((submission, i) => {
      const aim = aims[i] as Aim | Refused;
      return isRefused(aim) ? aim : create(store, submission, aim, { siteSince, events, now });
    }),
    events,
  }));
  // A new post goes on to the feeds at once. A comment is read from its post, so the rest can follow by the alarm.
  const created = events.filter((event) => "content" in event);
  await store.outbox.deliverEarly(
    handlers,
    created,
    (next) => !("newItems" in next && next.newItems.includes(THE_POST)),
  );
  return answers.map((answer) => answer ?? (outcomes.shift() as Submitted | Refused));
}
