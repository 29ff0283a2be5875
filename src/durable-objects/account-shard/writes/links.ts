import { countLinks } from "../../../db/links.ts";
import { nameKey } from "../../../domain/community.ts";
import { type LinkVerdict, MAX_COUNTED_LINKS } from "../../../domain/links.ts";
import { actorIn, authorize } from "../../../domain/permissions.ts";
import { MINUTE } from "../../../domain/time.ts";
import { peekCommunity } from "../../shared/communities.ts";
import type { Account } from "../accounts/accounts.ts";
import type { Submission } from "../messages.ts";
import type { ShardStore } from "../store.ts";

/** A post that will be refused must not use up its links. Its subreddit has just been looked up. */
function mayPost(store: ShardStore, { draft }: Submission, { id }: Account): boolean {
  const community = draft.type === "post" && peekCommunity(draft.subreddit, MINUTE);
  if (!community) return false;
  const { banned, since } = store.memberships.find(id, nameKey(community.name));
  return !authorize(actorIn(community, id, banned), "post", { community, joined: since !== null, links: "allowed" });
}

/** Retries share an id. A key that has expired makes another post, and by then it gives another id. */
function useId({ idempotency }: Submission, { id }: Account): string {
  if (!idempotency) return crypto.randomUUID();
  return [id, idempotency.fingerprint, Math.floor(Date.now() / idempotency.lifetime), idempotency.key].join(" ");
}

/** Counts the links of posts that are about to be written. */
export async function judgeLinks(
  store: ShardStore,
  admitted: [Submission, Account][],
): Promise<Map<Submission, LinkVerdict>> {
  const posts = admitted.filter((post) => mayPost(store, ...post));
  if (posts.length === 0) return new Map();
  const verdicts = await countLinks(
    posts.map(([submission, account]) => ({ id: useId(submission, account), links: submission.links, kind: "post" })),
  );
  return new Map(
    posts.map(([post], i) => [post, post.links.length > MAX_COUNTED_LINKS ? "repeated" : (verdicts[i] ?? "unknown")]),
  );
}
