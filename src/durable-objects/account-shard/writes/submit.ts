import { HELD, type Writing } from "../../../domain/content.ts";
import { refuse, type Refused } from "../../../domain/errors.ts";
import { type ItemRef, THE_POST, timeOf } from "../../../domain/ids.ts";
import type { LinkVerdict } from "../../../domain/links.ts";
import type { PostMessage } from "../../../domain/messages.ts";
import { authorize } from "../../../domain/permissions.ts";
import { feedScope, LATE_WRITE, threadScope } from "../../../domain/scopes.ts";
import type { Handlers } from "../../shared/dispatch.ts";
import type { Account } from "../accounts/accounts.ts";
import { isRegularMember } from "../accounts/memberships.ts";
import type { ShardEvent } from "../events.ts";
import type { Draft, Submission, Submitted } from "../messages.ts";
import { judgeLinks } from "./links.ts";
import { type Participant, participate, type Steps } from "./participate.ts";
import { snapshotVoter } from "./standing.ts";
import type { ShardStore } from "../store.ts";

/** In milliseconds. A lookup that takes longer has crossed the network. */
const SLOW_LOOKUP = 50;

/** What an earlier request with the same idempotency key created, or null if there was none. */
function repeatOf(
  store: ShardStore,
  { idempotency }: Submission,
  account: Account,
  now: number,
): Submitted | Refused | null {
  const query = "SELECT post, item, fingerprint FROM idempotency_keys WHERE account = ? AND key = ? AND expires > ?";
  const first =
    idempotency && store.sql.first<ItemRef & { fingerprint: string }>(query, account.id, idempotency.key, now);
  if (!first) return null;
  if (first.fingerprint === idempotency.fingerprint) return { post: first.post, item: first.item, content: null };
  return refuse("conflict", "this Idempotency-Key was used for a different request", { field: "Idempotency-Key" });
}

function compose(store: ShardStore, draft: Draft, { account, target, now }: Participant, held: boolean): Submitted {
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
    return {
      post: id,
      item: THE_POST,
      content: { ...writing, id, subreddit: target.community.name, title, kind, url, ...(held && HELD) },
    };
  }
  const depth = "post" in target && target.comment ? target.comment.depth + 1 : 0;
  return { post: draft.parent.post, item: id, content: { ...writing, item: id, parent: draft.parent.item, depth } };
}

/** The posts of one batch that have links: those that were admitted, and then the verdict on each. */
interface Linked {
  admitted: [Submission, Account][];
  verdicts: Map<Submission, LinkVerdict>;
}

const stepsFor = (linked: Linked): Steps<Submission, Submitted> => ({
  admit(store, submission, account, now) {
    const { draft } = submission;
    const answer =
      repeatOf(store, submission, account, now) ??
      store.refuseBacklog(draft.type === "post" ? null : draft.parent.post) ??
      store.limits.charge(draft.type === "post" ? "POSTS" : "COMMENTS", account, now);
    if (!answer && submission.links.length > 0) linked.admitted.push([submission, account]);
    return answer;
  },

  targetOf: ({ draft }) => (draft.type === "post" ? draft.subreddit : draft.parent),

  write(store, submission, participant) {
    const { account, actor, membership, target, subreddit, events, now } = participant;
    const links = submission.links.length === 0 ? "allowed" : (linked.verdicts.get(submission) ?? "unknown");
    const regular = isRegularMember(membership);
    // The key is checked again because a duplicate may have come in during the lookup.
    const answer =
      repeatOf(store, submission, account, now) ??
      ("post" in target
        ? authorize(actor, "reply", target)
        : authorize({ ...actor, regular }, "post", { ...target, joined: membership.since !== null, links }));
    if (answer) return answer;

    const { draft, idempotency } = submission;
    // No rule reads where an author's own vote came from.
    const voter = snapshotVoter(store, participant, { network: null, asn: null, device: null });
    // Taking part brings the membership up to date, so its author may be a regular as of this post.
    const held = links === "repeated" && !isRegularMember(store.memberships.find(account.id, subreddit));
    const { post, item, content } = compose(store, draft, participant, held);
    const { vote } = store.votes.record(account, { post, item, subreddit, value: 1, voter }, now);
    store.writings.add(account.id, { post, item }, subreddit);
    if (idempotency) {
      const row = [account.id, idempotency.key, idempotency.fingerprint, post, item, now + idempotency.lifetime];
      store.sql.run("INSERT OR REPLACE INTO idempotency_keys VALUES (?, ?, ?, ?, ?, ?)", ...row);
    }
    events.push({ kind: draft.type, post, subreddit, content, vote } as PostMessage);
    store.recentWrites.note(account.id, [threadScope(post), ...(item === THE_POST ? [feedScope(subreddit)] : [])], now);
    return { post, item, content };
  },
});

/**
 * Creates posts and comments. Each is durable once it is in the outbox, which delivers it whatever happens next. It is
 * also delivered here and now, so that its author can read it back. A comment that has already waited for a distant
 * post is acknowledged while that delivery is under way, and its author's next call waits instead.
 */
export async function submit(
  store: ShardStore,
  handlers: Handlers<ShardEvent>,
  submissions: Submission[],
): Promise<(Submitted | Refused)[]> {
  const startedAt = Date.now();
  let created: ShardEvent[] = [];
  const linked: Linked = { admitted: [], verdicts: new Map() };
  const outcomes = await participate(store, submissions, stepsFor(linked), async (work) => {
    if (linked.admitted.length > 0) linked.verdicts = await judgeLinks(store, linked.admitted);
    return store.write((events, now) => work((created = events), now));
  });
  // A new post goes on to the feeds at once. A comment is read from its post, so the rest can follow by the alarm.
  const canWait = (next: ShardEvent): boolean => !("newItems" in next && next.newItems.includes(THE_POST));
  const items = created.filter((event) => "content" in event);
  const delivery = store.outbox.deliverEarly(handlers, items, canWait);
  if (Date.now() - startedAt < SLOW_LOOKUP || items.some(({ kind }) => kind === "post")) await delivery;
  else {
    const authors = items.map(({ vote }) => vote.account);
    store.write((_, now) => authors.forEach((author) => store.recentWrites.note(author, [LATE_WRITE], now)));
    store.recentWrites.holdUntil(delivery, authors);
  }
  return outcomes;
}
