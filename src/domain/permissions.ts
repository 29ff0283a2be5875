import type { Charter, Community } from "./community.ts";
import type { ItemState } from "./content.ts";
import { refuse, type Refused } from "./errors.ts";
import { MAX_DEPTH } from "./text.ts";

/** Who is acting, and as what in one subreddit. An author is an actor whose `id` is the item's. */
export interface Actor {
  role: "anonymous" | "member" | "moderator" | "operator";
  /** The account. The operator has none. */
  id: number | null;
  banned: boolean;
}

export const ANONYMOUS: Actor = { role: "anonymous", id: null, banned: false };
export const OPERATOR: Actor = { role: "operator", id: null, banned: false };

/** An account as it stands in a subreddit. A ban hides nothing, so a read need not look it up. */
export function actorIn({ moderators }: Pick<Charter, "moderators">, id: number, banned = false): Actor {
  return { role: moderators.some((moderator) => moderator.id === id) ? "moderator" : "member", id, banned };
}

const moderates = ({ role }: Actor): boolean => role === "moderator" || role === "operator";

/** Whether the actor is shown what a removed item said. */
export const maySeeRemoved = (actor: Actor, authorId: number | null): boolean =>
  moderates(actor) || (actor.id !== null && actor.id === authorId);

export interface ItemHead {
  state: ItemState;
  locked: boolean;
}

export interface CommentHead extends ItemHead {
  depth: number;
}

/** What a vote or a reply is aimed at. */
export interface Target {
  community: Community;
  post: ItemHead;
  comment: CommentHead | null;
}

interface Member {
  since: number | null;
  banned: boolean;
}

function refuseBanned(community: Community, member: Member): Refused | null {
  return member.banned ? refuse("banned", `you are banned from r/${community.name}`) : null;
}

export function refuseGone(kind: "post" | "comment", state: ItemState): Refused | null {
  return state === "live" ? null : refuse("item_gone", `the ${kind} was ${state}`, { field: kind });
}

export function refuseVote({ community, post, comment }: Target, member: Member): Refused | null {
  return (
    refuseBanned(community, member) ??
    (comment ? refuseGone("comment", comment.state) : refuseGone("post", post.state)) ??
    (post.locked || comment?.locked ? refuse("locked", `the ${post.locked ? "post" : "comment"} is locked`) : null)
  );
}

export function refuseReply(target: Target, member: Member): Refused | null {
  const tooDeep = target.comment !== null && target.comment.depth >= MAX_DEPTH;
  return (
    refuseVote(target, member) ??
    refuseGone("post", target.post.state) ??
    (tooDeep ? refuse("too_deep", `replies nest at most ${MAX_DEPTH} deep`, { field: "parent_id" }) : null)
  );
}

export function refusePost(community: Community, member: Member): Refused | null {
  const outsider = community.posting === "members" && member.since === null;
  return (
    refuseBanned(community, member) ??
    (outsider ? refuse("not_a_member", `subscribe to r/${community.name} before posting there`) : null)
  );
}
