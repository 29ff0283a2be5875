import type { SubredditSettings } from "./community.ts";
import type { ItemState } from "./content.ts";
import { BAD_TOKEN, refuse, type Refused, unavailable } from "./errors.ts";
import { type LinkVerdict, USES_PER_WINDOW } from "./links.ts";
import { MAX_DEPTH } from "./text.ts";

// Who may do what. The owner of the data calls `authorize` in the transaction that writes it.

export const MAX_MODERATORS = 100;

/** Who is acting, and as what in one subreddit. An author is an actor whose `id` is the item's. */
export interface Actor {
  role: "anonymous" | "member" | "moderator" | "operator";
  /** The account. The operator has none. */
  id: number | null;
  banned: boolean;
  /** A regular of the subreddit, or a member whom the operator vouched for. Only the rules on links ask. */
  regular?: boolean;
}

export type AccountActor = Actor & { id: number };

export const ANONYMOUS: Actor = { role: "anonymous", id: null, banned: false };
export const OPERATOR: Actor = { role: "operator", id: null, banned: false };

type Team = Pick<SubredditSettings, "moderators">;

/** A place among the moderators, from 0 for the longest-serving, or -1. */
export const seniorityOf = ({ moderators }: Team, id: number | null): number =>
  moderators.findIndex((moderator) => moderator.id === id);

/** An account as it stands in a subreddit, or in none. A ban hides nothing, so a read need not look it up. */
export function actorIn(team: Team | null, id: number, banned = false): AccountActor {
  return { role: team && seniorityOf(team, id) >= 0 ? "moderator" : "member", id, banned };
}

const moderates = ({ role }: Actor): boolean => role === "moderator" || role === "operator";

/** Whether the actor is shown what a removed item said. */
export const maySeeRemoved = (actor: Actor, authorId: number | null): boolean =>
  moderates(actor) || (actor.id !== null && actor.id === authorId);

/** Anyone can found a subreddit, so its moderators are not told who voted. */
export const maySeeVoters = ({ role }: Actor): boolean => role === "operator";

/** Whether the actor may show a link however often it has been posted. Being a moderator is not enough. */
export const isTrusted = ({ role, regular }: Actor): boolean => role === "operator" || regular === true;

export interface ItemStatus {
  state: ItemState;
  locked: boolean;
}

export interface CommentStatus extends ItemStatus {
  depth: number;
}

interface InSubreddit {
  community: Pick<SubredditSettings, "name">;
}

/** A post, or one of its comments. */
export interface OnItem extends InSubreddit {
  post: ItemStatus;
  comment: CommentStatus | null;
}

/** The verdict on the links that the action would put before readers. */
type WithLinks = { links: LinkVerdict };

/** An item as its post knows it. `takenDown` says that the operator removed it. */
type OnOwnedItem = OnItem & WithLinks & { authorId: number | null; takenDown: boolean };

interface OnAccount {
  community: SubredditSettings;
  account: { id: number; username: string; banned?: boolean };
}

/** What the rules of each verb need to know. */
interface Subjects extends Record<"edit" | "delete" | "remove" | "restore" | "lock" | "unlock", OnOwnedItem> {
  manageAccount: object;
  subscribe: object;
  createSubreddit: object;
  post: WithLinks & { community: SubredditSettings; joined: boolean };
  vote: OnItem;
  reply: OnItem;
  /** Read cases and bans, lift a ban, or change the settings. */
  moderate: InSubreddit;
  /** Give a verdict or an approval. */
  judge: object;
  appoint: OnAccount;
  dismiss: OnAccount;
  ban: OnAccount;
}

export type Verb = keyof Subjects;

/** Gives a refusal, or false to leave the matter to the next rule. */
type Rule<Subject> = (actor: Actor, subject: Subject) => Refused | false;

const kindOf = ({ comment }: OnItem): string => (comment ? "comment" : "post");

const hasAccount: Rule<object> = ({ id }) => id === null && BAD_TOKEN;

const isModerator: Rule<Partial<InSubreddit>> = (actor, { community }) =>
  !moderates(actor) && refuse("forbidden", `only a moderator${community ? ` of r/${community.name}` : ""} can do that`);

const isAuthor: Rule<OnOwnedItem> = ({ id }, item) =>
  id !== item.authorId && refuse("forbidden", `only its author can change this ${kindOf(item)}`);

const notBanned: Rule<InSubreddit> = ({ banned }, { community }) =>
  banned && refuse("banned", `you are banned from r/${community.name}`);

const mayPostThere: Rule<Subjects["post"]> = (_, { community, joined }) =>
  community.posting === "members" &&
  !joined &&
  refuse("not_a_member", `subscribe to r/${community.name} before posting there`);

const gone = (kind: string, { state }: ItemStatus): Refused | false =>
  state !== "live" && refuse("item_gone", `the ${kind} was ${state}`, { field: kind });

const isLive: Rule<OnItem> = (_, item) => gone(kindOf(item), item.comment ?? item.post);

const notLocked: Rule<OnItem> = (_, { post, comment }) =>
  (post.locked || comment?.locked === true) && refuse("locked", `the ${post.locked ? "post" : "comment"} is locked`);

const openToActor: Rule<OnItem> = (actor, item) => !moderates(actor) && notLocked(actor, item);

/** A moderator may answer what was removed, to say why. */
const takesReplies: Rule<OnItem> = (actor, { post, comment }) => {
  const closed = (kind: string, status: ItemStatus | null): Refused | false =>
    status !== null && !(status.state === "removed" && moderates(actor)) && gone(kind, status);
  return closed("comment", comment) || closed("post", post);
};

const notTooDeep: Rule<OnItem> = (_, { comment }) =>
  (comment?.depth ?? 0) >= MAX_DEPTH &&
  refuse("too_deep", `replies nest at most ${MAX_DEPTH} deep`, { field: "parent_id" });

const notDeleted: Rule<OnItem> = (_, item) =>
  (item.comment ?? item.post).state === "deleted" &&
  refuse("conflict", `its author deleted this ${kindOf(item)}, so it cannot be restored`);

const notTakenDown: Rule<OnOwnedItem> = ({ role }, item) =>
  item.takenDown &&
  role !== "operator" &&
  refuse("forbidden", `the site's operator removed this ${kindOf(item)}, and nobody else can restore it`);

/** Letting them through would open the site to a flood, and holding them would bury honest posts in the queue. */
const linksCounted: Rule<WithLinks> = (actor, { links }) =>
  links === "unknown" && !isTrusted(actor) && unavailable("the count of links").value;

/** Anyone can found a subreddit, so without this a spammer would release every copy. */
const hasReleasesLeft: Rule<WithLinks> = (actor, { links }) =>
  links === "repeated" &&
  !isTrusted(actor) &&
  refuse(
    "forbidden",
    `${USES_PER_WINDOW} posts with links like these have been released in a day; try tomorrow, or ask the site's operator or a moderator who is a regular here`,
  );

const targetNotBanned: Rule<OnAccount> = (_, { account: { username, banned = false } }) =>
  banned && refuse("forbidden", `${username} is banned here, and the ban must be lifted first`);

const targetNotModerator: Rule<OnAccount> = (_, { community, account }) =>
  seniorityOf(community, account.id) >= 0 &&
  refuse("forbidden", `${account.username} is a moderator, and must be removed as one first`);

const teamHasRoom: Rule<OnAccount> = (_, { community }) =>
  community.moderators.length >= MAX_MODERATORS &&
  refuse("too_many", `a subreddit has at most ${MAX_MODERATORS} moderators`);

/** Stops a new moderator from taking the subreddit over. The operator, at -1, comes before them all. */
const targetNotSenior: Rule<OnAccount> = ({ id }, { community, account }) =>
  seniorityOf(community, account.id) < seniorityOf(community, id) &&
  refuse("forbidden", `${account.username} has been a moderator longer than you`);

const notLastModerator: Rule<OnAccount> = ({ id }, { community, account }) =>
  id === account.id &&
  community.moderators.length === 1 &&
  refuse("conflict", `you are the last moderator of r/${community.name}; appoint another before you step down`);

/** The first rule that refuses gives the answer. db/moderation.ts holds the last three verbs to theirs as it writes. */
const RULES: { [Name in Verb]: Rule<Subjects[Name]>[] } = {
  manageAccount: [hasAccount],
  subscribe: [hasAccount],
  createSubreddit: [hasAccount],
  post: [hasAccount, notBanned, mayPostThere, linksCounted],
  vote: [hasAccount, notBanned, isLive, notLocked],
  reply: [hasAccount, notBanned, takesReplies, openToActor, notTooDeep],
  edit: [hasAccount, isAuthor, notBanned, isLive, openToActor, linksCounted],
  delete: [hasAccount, isAuthor],
  remove: [isModerator],
  restore: [isModerator, notDeleted, notTakenDown, linksCounted, hasReleasesLeft],
  lock: [isModerator],
  unlock: [isModerator],
  moderate: [isModerator],
  judge: [isModerator],
  appoint: [isModerator, targetNotBanned, teamHasRoom],
  dismiss: [isModerator, targetNotSenior, notLastModerator],
  ban: [isModerator, targetNotModerator],
};

/** Null if the actor may do it. */
export function authorize<Name extends Verb>(actor: Actor, verb: Name, subject: Subjects[Name]): Refused | null {
  for (const rule of RULES[verb]) {
    const refused = rule(actor, subject);
    if (refused) return refused;
  }
  return null;
}
